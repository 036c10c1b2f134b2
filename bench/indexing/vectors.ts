/** A sample of the tree with the real encoder: what is embedded when, and the graph's recall before and after churn. */
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { defaultHome } from '../../src/client/home.ts';
import { ModelLibrary } from '../../src/inference/modelLibrary.ts';
import type { Settings } from '../../src/protocol/settings.ts';
import { embedQuestion } from '../../src/retrieval/routing.ts';
import { IndexStore } from '../../src/store/indexStore.ts';
import { formatNumber, table } from '../tables.ts';
import { measuredSync, packageRoot, withEngine } from './engines.ts';
import { queriesFrom } from './keywords.ts';
import { copyFiles, sampleOf, type Tree } from './trees.ts';

const queryCount = 100;

export async function openModels(settings: Settings, threads?: number): Promise<ModelLibrary> {
  const models = new ModelLibrary({
    home: defaultHome(),
    modelsFolder: join(packageRoot, 'models'),
    settings,
    threads,
  });
  await models.download(new AbortController().signal);
  return models;
}

export async function measureVectors(tree: Tree, scratch: string, settings: Settings, bytes: number): Promise<string> {
  const models = await openModels(settings);
  const encoder = (await models.encoder('encoder'))!;
  const home = homeWithModels(join(scratch, 'vector-home'));
  const sample = sampleOf(tree.files, bytes);
  const root = copyFiles(tree, sample, join(scratch, 'sample'));
  const sync = () => withEngine(root, home, settings, (engine) => measuredSync(engine, 'complete'));

  const first = await sync();
  const restart = await sync();
  const queries: Float32Array[] = [];
  for (const text of queriesFrom(new IndexStore(home, [root]), { root, files: sample }, queryCount)) {
    queries.push((await embedQuestion(encoder, null, [], text)).vector);
  }
  const recall = () => recallAt10(new IndexStore(home, [root]), models.encoderFingerprint(), queries);
  const freshRecall = recall();

  // The other branch edits every tenth file.
  const edited = sample.filter((_, at) => at % 10 === 0);
  for (const { path } of edited)
    writeFileSync(join(root, path), Buffer.concat([readFileSync(join(root, path)), Buffer.from('\nEdited.\n')]));
  const away = await sync();
  copyFiles(tree, edited, root);
  const back = await sync();

  // Churn replaces a third of the files with others from the tree, or deletes them if it has no others.
  const inSample = new Set(sample);
  for (const { path } of sample.slice(0, sample.length / 3)) rmSync(join(root, path));
  copyFiles(
    tree,
    sampleOf(
      tree.files.filter((file) => !inSample.has(file)),
      bytes / 3,
    ),
    root,
  );
  const churn = await sync();
  const churnedRecall = recall();
  await models.close();

  const runs = {
    'first index': first,
    'unchanged restart': restart,
    'switch of branch': away,
    'switch back': back,
    'a third replaced': churn,
  };
  const rows = Object.entries(runs).map(([name, { passages, embedded, ms, peakBytes }]) => [
    name,
    String(passages),
    String(embedded),
    formatNumber(ms / 1000, ' s', 1),
    formatNumber(peakBytes / 1e6, ' MB'),
  ]);
  const recalls = [
    ['fresh', formatNumber(freshRecall, '', 3)],
    ['after churn', formatNumber(churnedRecall, '', 3)],
  ];
  return [
    table(
      [`Vectors of ${sample.length} files, on ${encoder.device}`, 'Passages', 'Embedded', 'Time', 'Peak memory'],
      rows,
    ),
    table([`HNSW against exact search, ${queries.length} queries`, 'Recall@10'], recalls),
  ].join('\n\n');
}

/** It shares the usual home's models, and starts with no vectors. */
export function homeWithModels(home: string): string {
  mkdirSync(home);
  for (const name of ['models', 'graphs', 'gpu']) {
    if (existsSync(join(defaultHome(), name))) symlinkSync(join(defaultHome(), name), join(home, name), 'junction');
  }
  return home;
}

/** It closes the store. */
function recallAt10(store: IndexStore, fingerprint: string, queries: Float32Array[]): number {
  store.useEncoder(fingerprint);
  const { search } = store.vectors!;
  // Points outside the graph would be scanned exactly, and flatter it.
  Array.from(search.updateGraph(true));
  const found = queries.flatMap((query) => {
    const approximate = new Set(search.search(query, 10).map(({ id }) => id));
    return search.searchExactly(query, 10).map(({ id }) => approximate.has(id));
  });
  store.close();
  return found.filter(Boolean).length / found.length;
}
