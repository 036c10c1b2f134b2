/** Finds where the index differs from the disk. */
import { reasonAgainstSize, sizeLimit } from '../documents/exclusions.ts';
import type { Gate } from '../documents/gate.ts';
import type { FileName } from '../protocol/engine.ts';
import type { Catalog, StoredFile } from '../store/catalog.ts';
import type { FileRecord } from '../store/records.ts';
import { compare, skippedRecord, stampOf } from './stamps.ts';

export interface FileToRead extends FileName {
  bytes: number;
  /** Of its outdated entry. */
  storedId?: number;
}

export interface Differences {
  toRead: FileToRead[];
  /** Newly left out, or for a new reason. */
  skipped: FileRecord[];
  /** Ids of the entries that are gone, or that `skipped` replaces. */
  removed: number[];
  touched: Pick<StoredFile, 'id' | 'stamp' | 'readAt'>[];
}

export function noDifferences(): Differences {
  return { toRead: [], skipped: [], removed: [], touched: [] };
}

/** Adds to `found` whatever differs at or under `target`. It writes nothing, and yields after each file. */
export function* findDifferences(catalog: Catalog, gate: Gate, target: FileName, found: Differences): Generator<void> {
  const { root } = target;
  const unseen = new Map(catalog.filesUnder(target).map((file) => [file.path, file]));
  for (const listed of gate.list(target.path)) {
    yield;
    const file = { root, path: listed.path };
    const readAt = Date.now();
    const now = listed.reason ? undefined : stampOf(file);
    if (!listed.reason && !now) continue;
    // A target inside a skipped folder is listed as that folder.
    const stored = unseen.get(file.path) ?? (target.path ? catalog.file(file) : undefined);
    unseen.delete(file.path);
    const reason = listed.reason ?? reasonAgainstSize(now!.bytes, sizeLimit(file.path));
    if (reason) {
      if (stored?.reason === reason) continue;
      found.skipped.push(skippedRecord(file, reason));
      if (stored) found.removed.push(stored.id);
      continue;
    }
    const verdict = stored ? compare(stored, now!) : 'changed';
    if (verdict === 'changed') found.toRead.push({ ...file, bytes: now!.bytes, storedId: stored?.id });
    if (verdict === 'touched') found.touched.push({ id: stored!.id, stamp: now!.stamp, readAt });
  }
  for (const { id } of unseen.values()) found.removed.push(id);
}
