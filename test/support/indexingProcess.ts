/** Indexes a folder in a process that a test can kill or starve of disk. Usage: indexingProcess.ts ROOT HOME [WORD] */
import { join } from 'node:path';
import { openWorkspaceIndex } from '../../src/indexing/workspaceIndex.ts';
import { hnswlib } from '../../src/store/graph.ts';
import { wordVector } from './wordVectors.ts';

const [root, home, word = ''] = process.argv.slice(2) as [string, string, string?];
const settings = { exclude: [], includeFolders: [] };
const index = openWorkspaceIndex({
  roots: [root],
  home,
  settings,
  workerPath: join(import.meta.dirname, 'indexWorker.ts'),
});
index.useEncoder({ fingerprint: 'words', options: {} });
const failure = await index.sync('complete').then(
  () => undefined,
  ({ code, message }) => ({ code, message }),
);
const reader = index.reader();
const [keywords, nearest] = [
  reader.searchWords([word], 3).length,
  reader.searchVector(await wordVector(word), 3).length,
];
console.log(
  JSON.stringify({ failure, phase: index.progress().phase, keywords, nearest, hasAddon: hnswlib() !== null }),
);
await index.close();
