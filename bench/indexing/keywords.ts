/** The keyword index of a tree and of a tenth of it, with no model: time, memory, restart, saving and searching. */
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import type { EngineClient } from '../../src/client/engineClient.ts';
import type { Settings } from '../../src/protocol/settings.ts';
import { IndexStore } from '../../src/store/indexStore.ts';
import { tellingWords } from '../../src/retrieval/words.ts';
import { median, quantile } from '../scoring.ts';
import { formatNumber, table } from '../tables.ts';
import { timed } from '../timing.ts';
import { measuredSync, withEngine } from './engines.ts';
import { copyFiles, totalBytes, type Tree } from './trees.ts';

const queryCount = 30;
const saveCount = 5;

export async function measureKeywords(tree: Tree, scratch: string, settings: Settings) {
  const home = join(scratch, 'keyword-home');
  const tenth = tree.files.slice(0, Math.ceil(tree.files.length / 10));
  const tenthRoot = copyFiles(tree, tenth, join(scratch, 'tenth'));
  const small = await withEngine(tenthRoot, home, settings, (engine) => measuredSync(engine, 'keywords'));
  const whole = await withEngine(tree.root, home, settings, (engine) => measuredSync(engine, 'keywords'));
  const saveMs = await withEngine(tenthRoot, home, settings, (engine) => timeSaves(engine, tenthRoot));

  const queries = queriesFrom(new IndexStore(home, [tree.root]), tree, queryCount);
  const { restartMs, searchMs } = await withEngine(tree.root, home, settings, async (engine) => {
    const { ms } = await measuredSync(engine, 'keywords');
    const searchMs: number[] = [];
    for (const question of queries)
      searchMs.push((await timed(() => engine.request('search', { question, depth: 'keywords' })))[1]);
    return { restartMs: ms, searchMs };
  });
  const ripgrepMs = queries.slice(0, 10).map((query) => timeRipgrep(query, tree.root));

  const row = (name: string, [a, b]: number[], unit = '', digits = 0) => [
    name,
    formatNumber(a!, unit, digits),
    formatNumber(b!, unit, digits),
    formatNumber(b! / a!, 'x', 1),
  ];
  const both = (value: (run: typeof small) => number) => [small, whole].map(value);
  const growth = table(
    ['Keyword index', 'A tenth', 'Whole tree', 'Growth'],
    [
      row(
        'files',
        both(({ files }) => files),
      ),
      row(
        'size of the files',
        [tenth, tree.files].map((files) => totalBytes(files) / 1e6),
        ' MB',
      ),
      row(
        'passages',
        both(({ passages }) => passages),
      ),
      row(
        'ready after',
        both(({ ms }) => ms / 1000),
        ' s',
        1,
      ),
      row(
        'processor time',
        both(({ cpuSeconds }) => cpuSeconds),
        ' s',
        1,
      ),
      row(
        'peak memory, all processes',
        both(({ peakBytes }) => peakBytes / 1e6),
        ' MB',
      ),
      row(
        'on disk',
        both(({ bytes }) => bytes / 1e6),
        ' MB',
      ),
    ],
  );
  const times = Object.entries({
    'unchanged restart, whole tree': restartMs,
    'save to searchable, first (starts a worker)': saveMs[0]!,
    [`save to searchable, median of ${saveCount}`]: median(saveMs),
    [`keyword search, median of ${searchMs.length}`]: median(searchMs),
    'keyword search, 95th percentile': quantile(searchMs, 0.95),
    [`ripgrep for the same words, warm, median of ${ripgrepMs.length}`]: median(ripgrepMs),
    "longest stall of the client's event loop": whole.clientStallMs,
  }).map(([name, ms]) => [name, formatNumber(ms, ' ms')]);
  return { report: `${growth}\n\n${table(['Step', 'Time'], times)}`, readyMs: whole.ms };
}

/** The longest line of a passage from each of the first files, cut to the length of a question. It closes the store. */
export function queriesFrom(store: IndexStore, { root, files }: Tree, count: number): string[] {
  const queries: string[] = [];
  for (const { path } of files) {
    const passages = store.passagesOfFile(root, path);
    const lines = passages[passages.length >> 1]?.text.split('\n').map((line) => line.match(/\p{L}{2,}/gu) ?? []);
    const words = lines?.sort((a, b) => b.length - a.length)[0] ?? [];
    if (words.length >= 4 && queries.push(words.slice(0, 10).join(' ')) >= count) break;
  }
  store.close();
  return queries;
}

async function timeSaves(engine: EngineClient, root: string): Promise<number[]> {
  await engine.request('syncIndex', { until: 'keywords' });
  const times: number[] = [];
  for (let save = 0; save < saveCount; save++) {
    const [file, question] = [join(root, 'saved.md'), `zq${save}marker`];
    const [, ms] = await timed(async () => {
      writeFileSync(file, `# Saved\n\nIt now holds ${question}.\n`);
      await engine.request('hintIndex', { changed: [file] });
      while (!(await engine.request('search', { question, depth: 'keywords' })).results[0]?.text.includes(question));
    });
    times.push(ms);
  }
  return times;
}

/** It only lists the files that hold any of the words, which is the least that it can be asked to do. */
function timeRipgrep(query: string, root: string): number {
  const started = performance.now();
  const patterns = tellingWords(query).flatMap((word) => ['-e', word]);
  spawnSync(rgPath, ['--no-config', '--files-with-matches', '-i', '-F', ...patterns, root], { maxBuffer: 2 ** 30 });
  return performance.now() - started;
}
