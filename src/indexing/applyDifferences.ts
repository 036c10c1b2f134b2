/** Writes differences into the index, in transactions short enough to leave the engine responsive. */
import { setImmediate } from 'node:timers/promises';
import { formatOf } from '../documents/formats.ts';
import type { Catalog } from '../store/catalog.ts';
import type { FileRecord } from '../store/records.ts';
import type { Differences, FileToRead } from './differences.ts';
import { allFinished, runInSlices } from './pacing.ts';
import type { Parsers } from './parsers.ts';

/** Larger transactions index faster, and hold the event loop longer. */
const batchBytes = 2 ** 20;
const batchFiles = 200;
const removalsAtOnce = 50;
/** Fewer batches than this are done before another worker has started. */
const batchesPerParser = 3;

export interface Pacing {
  onRead?: (files: FileToRead[]) => void;
  /** Awaited between steps. */
  wait?: () => Promise<void>;
}

export async function applyDifferences(
  catalog: Catalog,
  { toRead, skipped, removed, touched }: Differences,
  parsers: Pick<Parsers, 'size' | 'prepare'>,
  signal: AbortSignal,
  { onRead, wait }: Pacing = {},
): Promise<void> {
  function* writeKnown(): Generator<void> {
    for (const ids of chunks(removed, removalsAtOnce)) yield catalog.write([], ids);
    for (const records of chunks(skipped, 1000)) yield catalog.write(records);
    for (const files of chunks(touched, 1000)) yield catalog.restamp(files);
  }
  await runInSlices(writeKnown(), signal, wait);

  function write(files: FileToRead[], records: FileRecord[]): void {
    signal.throwIfAborted();
    // A hint or another process may have stored a later reading while this one was being parsed.
    const isLatest = (record: FileRecord, at: number): boolean => {
      const stored = catalog.file(record);
      return !stored || stored.id === files[at]!.storedId || stored.readAt <= record.readAt;
    };
    catalog.write(records.filter(isLatest));
    onRead?.(files);
  }

  const queue = batches(toRead);
  async function readAll(): Promise<void> {
    let previous: [FileToRead[], FileRecord[]] | undefined;
    try {
      for (let files; (files = queue.shift());) {
        await wait?.();
        const parsing = parsers.prepare(files, signal);
        // The last batch is written while the worker parses this one, once the request has left.
        const writing = setImmediate().then(() => previous && write(...previous));
        await allFinished([parsing, writing]);
        previous = [files, await parsing];
      }
      if (previous) write(...previous);
    } finally {
      queue.length = 0;
    }
  }
  await allFinished(
    Array.from({ length: Math.min(parsers.size, Math.ceil(queue.length / batchesPerParser)) }, readAll),
  );
}

/** Prose first, since most questions are answered there. */
function batches(files: FileToRead[]): FileToRead[][] {
  const { prose = [], other = [] } = Object.groupBy(files, ({ path }) =>
    formatOf(path, '').kind === 'prose' ? 'prose' : 'other',
  );
  const all: FileToRead[][] = [];
  let bytes = Infinity;
  for (const file of prose.concat(other)) {
    if (bytes + file.bytes > batchBytes || all.at(-1)!.length >= batchFiles) {
      all.push([]);
      bytes = 0;
    }
    all.at(-1)!.push(file);
    bytes += file.bytes;
  }
  return all;
}

function* chunks<Item>(items: Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
