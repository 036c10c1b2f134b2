/** The stock recipe's indexing time, extrapolated from a sample, and the encoder's speed beside Transformers.js. */
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { passagesOfFile } from '../../src/documents/read.ts';
import { passageTokens } from '../../src/inference/embedding.ts';
import type { Settings } from '../../src/protocol/settings.ts';
import { formatNumber, table } from '../tables.ts';
import { timed } from '../timing.ts';
import { packageRoot } from './engines.ts';
import type { PeerJob } from './peerProcess.ts';
import { copyFiles, sampleOf, totalBytes, type Tree } from './trees.ts';
import { openModels } from './vectors.ts';

const textCount = 100;

export async function measurePeers(
  tree: Tree,
  scratch: string,
  settings: Settings,
  bytes: number,
  readyMs = NaN,
): Promise<string> {
  const sample = sampleOf(tree.files, bytes);
  // The stock recipe keeps vectors by path and text, and a new path keeps it from using an earlier run's.
  copyFiles(tree, sample, join(scratch, 'stock', randomUUID().slice(0, 6)));
  const sampleMs = runPeer({ folder: join(scratch, 'stock'), settings });
  const stockMs = (sampleMs * totalBytes(tree.files)) / totalBytes(sample);
  const indexing = table(
    ['Stock recipe', 'Value'],
    [
      [
        `indexing ${sample.length} files of ${formatNumber(totalBytes(sample) / 1000, ' KB')}`,
        formatNumber(sampleMs / 1000, ' s', 1),
      ],
      ['the whole tree, extrapolated by size', formatNumber(stockMs / 1000, ' s')],
      ["that, over Footnote's keyword index", formatNumber(stockMs / readyMs, 'x')],
    ],
  );
  return `${indexing}\n\n${await throughputTable({ ...tree, files: sample }, settings)}`;
}

/** The second row has the same layers on both sides but other weights, for when the first has no ONNX export at hand. */
async function throughputTable({ root, files }: Tree, settings: Settings): Promise<string> {
  const passages = [];
  for (const { path } of files) passages.push(...(await passagesOfFile(root, path)));
  const texts = passages.filter((_, at) => at % Math.ceil(passages.length / textCount) === 0).map(({ text }) => text);
  const { roles } = JSON.parse(readFileSync(join(packageRoot, 'models/manifest.json'), 'utf8')) as {
    roles: Record<string, string>;
  };
  const models = await openModels({ ...settings, device: 'cpu' }, 1);
  const pairs = [
    ['encoder', `onnx-community/${basename(roles.encoder!)}-ONNX`],
    ['reranker', 'Xenova/all-MiniLM-L6-v2'],
  ] as const;
  const rows: string[][] = [];
  for (const [role, model] of pairs) {
    const network = (await models.encoder(role))!;
    const inputs = () => texts.map((text) => passageTokens({ ...network, firstControlToken: 0 }, 'docs', text));
    await network.run(inputs()[0]!);
    const [tokens, ms] = await timed(async () => {
      let count = 0;
      for (const ids of inputs()) count += (await network.run(ids)).length / network.width;
      return count;
    });
    const [ours, theirs] = [(1000 * tokens) / ms, runPeer({ model, texts })];
    rows.push([
      `${basename(roles[role]!)}; ${model}`,
      formatNumber(ours),
      formatNumber(theirs),
      formatNumber(ours / theirs, 'x', 2),
    ]);
  }
  await models.close();
  return table(['Tokens a second on one thread', 'Footnote', 'Transformers.js q8', 'Ratio'], rows);
}

/** In a process of its own, since it brings another ONNX Runtime. */
function runPeer(job: PeerJob): number {
  const script = join(import.meta.dirname, 'peerProcess.ts');
  const output = execFileSync(process.execPath, [script], {
    input: JSON.stringify(job),
    encoding: 'utf8',
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  return Number(output.trim().split('\n').at(-1));
}
