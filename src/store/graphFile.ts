/**
 * The HNSW graph on disk: a cache, described in the database. hnswlib reports no failed write, and crashes on a
 * damaged file or one of another width, so it is given only a file that has been read back and whose hash still holds.
 */
import { createHash, randomUUID } from 'node:crypto';
import { closeSync, fsyncSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { HierarchicalNSW } from 'hnswlib-node';
import { removeIfUnused, type Database } from './database.ts';
import { Graph, hnswlib } from './graph.ts';

interface Description {
  name: string;
  encoder: string;
  lastLabel: number;
  width: number;
  /** Of the fields above and the file's bytes. */
  checksum: string;
}

/** Undefined unless a sound graph of this encoder is stored. */
export function loadGraph(database: Database, encoder: string): Graph | undefined {
  const stored = database.meta('graph');
  try {
    const { checksum, ...description } = JSON.parse(stored ?? '') as Description;
    if (description.encoder !== encoder || checksum !== checksumOf(database.folder, description)) return undefined;
    return new Graph(description.width, {
      hnsw: readFresh(database.folder, description),
      lastLabel: description.lastLabel,
    });
  } catch {
    return undefined;
  }
}

/** False if it could not be written, which costs only the time to build it again. */
export function saveGraph(database: Database, encoder: string, { hnsw, width, lastLabel, size }: Graph): boolean {
  if (!hnsw) return false;
  const { folder } = database;
  const description = { name: `${randomUUID()}.hnsw`, encoder, lastLabel, width };
  try {
    // Synchronous, because a point added during an asynchronous write ruins the file.
    withNativePath(folder, description.name, (path) => hnsw.writeIndexSync(path));
    if (readFresh(folder, description).getCurrentCount() !== size) throw new Error('The graph was written in part.');
    database.setMeta('graph', JSON.stringify({ ...description, checksum: checksumOf(folder, description, true) }));
  } catch {
    removeIfUnused(join(folder, description.name));
    return false;
  }
  for (const file of graphFiles(database)) if (!file.endsWith(description.name)) removeIfUnused(file);
  return true;
}

export function graphBytes(database: Database): number {
  return graphFiles(database).reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
}

function graphFiles({ folder }: Database): string[] {
  return readdirSync(folder).flatMap((name) => (name.endsWith('.hnsw') ? join(folder, name) : []));
}

/** A failed read leaves an object that was in use with a dangling pointer. */
function readFresh(folder: string, { name, width }: Pick<Description, 'name' | 'width'>): HierarchicalNSW {
  const hnsw = new (hnswlib()!.HierarchicalNSW)('ip', width);
  withNativePath(folder, name, (path) => hnsw.readIndexSync(path));
  return hnsw;
}

/** On Windows hnswlib cannot open a path outside ASCII, but it can open a name in the current folder. */
function withNativePath(folder: string, name: string, use: (path: string) => void): void {
  if (/^[ -~]*$/.test(folder)) return use(join(folder, name));
  const previous = process.cwd();
  process.chdir(folder);
  try {
    use(name);
  } finally {
    process.chdir(previous);
  }
}

function checksumOf(folder: string, description: Omit<Description, 'checksum'>, flush = false): string {
  const hash = createHash('sha256').update(JSON.stringify(description));
  const descriptor = openSync(join(folder, description.name), flush ? 'r+' : 'r');
  try {
    if (flush) fsyncSync(descriptor);
    const chunk = Buffer.allocUnsafe(2 ** 20);
    for (let length; (length = readSync(descriptor, chunk)) > 0;) hash.update(chunk.subarray(0, length));
  } finally {
    closeSync(descriptor);
  }
  return hash.digest('hex');
}
