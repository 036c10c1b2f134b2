import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Database } from '../../src/store/database.ts';
import { Graph } from '../../src/store/graph.ts';
import { loadGraph, saveGraph } from '../../src/store/graphFile.ts';
import { folderOf, writeFiles } from '../support/folders.ts';
import { builtStore, sections } from '../support/indexes.ts';
import { wordVector } from '../support/wordVectors.ts';

const vectors = await Promise.all(Array.from({ length: 1200 }, (_, at) => wordVector(`a${at} b${at} c${at} d${at}`)));

function graphOf(count: number): Graph {
  const graph = new Graph(32);
  vectors.slice(0, count).forEach((vector, at) => graph.add(at + 1, vector));
  return graph;
}

function saved(parent = folderOf()) {
  const database = Database.open(parent, '');
  assert.ok(saveGraph(database, 'e', graphOf(200)));
  const files = () => readdirSync(database.folder).filter((name) => name.endsWith('.hnsw'));
  return { database, files, file: join(database.folder, files()[0]!) };
}

test('a graph grows past its capacity, and gives no more than it holds', () => {
  assert.equal(graphOf(1200).nearest(vectors[1150]!, 1)[0]!.label, 1151);
  assert.equal(graphOf(3).nearest(vectors[0]!, 5000).length, 3);
  assert.deepEqual(graphOf(0).nearest(vectors[0]!, 5), []);
});

test('vectors and labels that would damage a graph are refused', () => {
  const graph = graphOf(5);
  for (const bad of [new Float32Array(32), new Float32Array(32).fill(NaN), Float32Array.of(1)]) {
    assert.throws(() => graph.add(6, bad), RangeError);
    assert.throws(() => graph.nearest(bad, 1), RangeError);
  }
  for (const label of [5, -1, 6.5, 2 ** 32 + 5]) assert.throws(() => graph.add(label, vectors[9]!), RangeError);
  assert.equal(graph.size, 5);
});

test('a saved graph comes back and searches as widely, also from a folder with accents', () => {
  const before = process.cwd();
  const graph = loadGraph(saved(join(folderOf(), 'Zoë 日本')).database, 'e')!;
  assert.deepEqual(graph.nearest(vectors[700]!, 10), graphOf(200).nearest(vectors[700]!, 10));
  assert.ok(graph.hnsw!.getEf() > 100);
  graph.add(201, vectors[200]!);
  assert.equal(process.cwd(), before);
});

test('a damaged file, another width or another encoder is never loaded', () => {
  const { database, file } = saved();
  assert.equal(loadGraph(database, 'other'), undefined);
  const bytes = readFileSync(file);
  const filled = (value: number, start: number, end: number) => Buffer.from(bytes).fill(value, start, end);
  for (const damage of [
    bytes.subarray(0, 0),
    bytes.subarray(0, 5000),
    filled(0, 0, bytes.length),
    filled(0, 2000, 9000),
    filled(0xa7, 2000, 9000),
  ]) {
    writeFileSync(file, damage);
    assert.equal(loadGraph(database, 'e'), undefined);
  }
  writeFileSync(file, bytes);
  assert.equal(loadGraph(database, 'e')?.size, 200);
  const description = database.meta('graph')!;
  database.setMeta('graph', description.replace('"width":32', '"width":768'));
  assert.equal(loadGraph(database, 'e'), undefined);
  database.setMeta('graph', description);
  rmSync(file);
  assert.equal(loadGraph(database, 'e'), undefined);
});

test('a write that fails silently is noticed, and the last good file stays', (context) => {
  const { database, files, file } = saved();
  const cutShort = (path: string) => writeFileSync(path, readFileSync(file).subarray(0, 9000));
  for (const write of [cutShort, () => {}]) {
    const graph = graphOf(300);
    Object.defineProperty(graph.hnsw, 'writeIndexSync', { value: context.mock.fn(write) });
    assert.equal(saveGraph(database, 'e', graph), false);
    assert.deepEqual([loadGraph(database, 'e')?.size, files().length], [200, 1]);
  }
});

test('passages with one vector share one point, and are all found', async () => {
  const copies = Object.fromEntries(
    Array.from({ length: 60 }, (_, at) => [`${at}/a.md`, `Same words${'!'.repeat(at)}`]),
  );
  const store = await builtStore(folderOf({ ...copies, 'b.md': 'Other text' }));
  assert.equal(store.vectors!.links.pointCount(), 2);
  assert.equal(store.searchVector(await wordVector('same words'), 100).length, 61);
});

test('the graph agrees with exact search after its texts have been replaced', async () => {
  const [root, home] = [folderOf(), folderOf()];
  for (const word of ['first', 'second', 'third']) {
    const store = await builtStore(writeFiles(root, { 'a.md': sections(200, word) }), home);
    const query = await wordVector('first w3 w5');
    assert.deepEqual(store.searchVector(query, 10), store.vectors!.search.searchExactly(query, 10));
  }
});
