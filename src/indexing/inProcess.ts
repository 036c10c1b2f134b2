/** Builds an index in this process, with no worker and nothing in the background: for training and measuring. */
import type { PassageClass } from '../protocol/places.ts';
import { IndexStore } from '../store/indexStore.ts';
import { applyDifferences } from './applyDifferences.ts';
import { findDifferences, noDifferences } from './differences.ts';
import { EmbeddingQueue } from './embeddingQueue.ts';
import { runInSlices } from './pacing.ts';
import { prepareFile } from './prepare.ts';
import { Roots } from './roots.ts';

const never = new AbortController().signal;
const batchSize = 256;

/** Opens the index of these roots, and brings its keywords in step with the disk. The store is an `IndexReader`. */
export async function indexInProcess(home: string, rootPaths: string[]): Promise<IndexStore> {
  const roots = new Roots(rootPaths, home);
  const store = new IndexStore(home, roots.paths);
  const differences = noDifferences();
  for (const target of roots.everything()) {
    await runInSlices(findDifferences(store.catalog, roots.gates()(target.root)!, target, differences), never);
  }
  await applyDifferences(
    store.catalog,
    differences,
    { size: 1, prepare: (files) => Promise.all(files.map(prepareFile)) },
    never,
  );
  return store;
}

/** `embed` gets a passage's class, and its title and text as `embedPassage` takes them. It gives a unit vector. */
export async function embedInProcess(
  store: IndexStore,
  fingerprint: string,
  embed: (passageClass: PassageClass, text: string) => Float32Array | Promise<Float32Array>,
): Promise<void> {
  store.useEncoder(fingerprint);
  const { links, search } = store.vectors!;
  const queue = new EmbeddingQueue(store.catalog, links);
  await runInSlices(queue.discover(), never);
  while (queue.size > 0) {
    const embeddings = [];
    for (const { input, class: passageClass, text } of queue.take(batchSize)) {
      embeddings.push({ input, vector: links.store.get(input) ?? (await embed(passageClass, text)) });
    }
    links.add(embeddings);
  }
  await runInSlices(search.updateGraph(true), never);
}
