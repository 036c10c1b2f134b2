/** Opens indexes on the stand-in worker, and reads everything that one returns. */
import { join } from 'node:path';
import { after } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { embedInProcess, indexInProcess } from '../../src/indexing/inProcess.ts';
import {
  openWorkspaceIndex,
  type WorkspaceIndex,
  type WorkspaceIndexOptions,
} from '../../src/indexing/workspaceIndex.ts';
import type { Scope } from '../../src/protocol/places.ts';
import type { IndexStore } from '../../src/store/indexStore.ts';
import type { Hit, IndexReader } from '../../src/store/reader.ts';
import { folderOf } from './folders.ts';
import { wordVector } from './wordVectors.ts';

export const standInEncoder = { fingerprint: 'words', options: {} };

const opened: { close(): unknown }[] = [];
after(() => Promise.all(opened.map((index) => index.close())));

export function openIndex(
  root: string,
  home = folderOf(),
  options: Partial<WorkspaceIndexOptions> = {},
): WorkspaceIndex {
  const index = openWorkspaceIndex({
    roots: [root],
    home,
    settings: { exclude: [], includeFolders: [] },
    workerPath: join(import.meta.dirname, 'indexWorker.ts'),
    isOnBattery: async () => false,
    ...options,
  });
  index.useEncoder(standInEncoder);
  opened.push(index);
  return index;
}

/** Complete, and built in this process. */
export async function builtStore(roots: string | string[], home = folderOf()): Promise<IndexStore> {
  const store = await indexInProcess(home, [roots].flat());
  opened.push(store);
  await embedInProcess(store, standInEncoder.fingerprint, (passageClass, text) => wordVector(text, passageClass));
  return store;
}

export function pathsOf(reader: IndexReader, hits: Hit[]): string[] {
  return reader.passages(hits.map(({ id }) => id)).map(({ path }) => path);
}

export function pathsWith(reader: IndexReader, word: string, scope?: Scope): string[] {
  return pathsOf(reader, reader.searchWords([word], 50, scope));
}

/** What an index returns for these words, scores included, without the ids that its history decides. */
export async function answersOf(reader: IndexReader, words: string[]): Promise<unknown> {
  const described = (hits: Hit[]) =>
    hits.map(({ id, score }) => ({
      ...reader.passages([id])[0],
      id: 0,
      score: score.toFixed(5),
      vector: reader.vectorOf(id)?.[0],
    }));
  const vectors = await Promise.all(words.map((word) => wordVector(word)));
  return {
    passages: reader.passageCount(),
    packages: reader.packages(),
    words: words.map((word, at) => ({
      keywords: described(reader.searchWords([word], 20)),
      nearest: described(reader.searchVector(vectors[at]!, 5)),
      definitions: described(reader.definitions(word, 20).map((id) => ({ id, score: 0 }))),
      vocabulary: reader.vocabulary(word[0]!),
    })),
  };
}

export async function until(condition: () => boolean): Promise<void> {
  for (let tries = 0; !condition(); tries++) {
    if (tries > 6000) throw new Error(`Never became true: ${condition}`);
    await setTimeout(10);
  }
}

/** A Markdown file of this many distinct sections. */
export function sections(count: number, word = 'topic'): string {
  return Array.from(
    { length: count },
    (_, at) => `## Part ${at}\n\nAbout ${word} ${word}${at} and w${at % 7} w${at % 13}.\n`,
  ).join('\n');
}
