/** Tells whether a file still holds what was read, mostly without reading it. */
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { FileName } from '../protocol/engine.ts';
import { digest, type FileRecord, type FileState } from '../store/records.ts';

export interface Stamp {
  stamp: string;
  bytes: number;
  changedAt: number;
}

/** File times can be this coarse, so a file read so soon after a change could change again and keep its stamp. */
const clockTickMs = 2000;

export function stampOf({ root, path }: FileName): Stamp | undefined {
  try {
    const { size, mtimeMs, ctimeMs } = statSync(join(root, path));
    return { stamp: `${size} ${mtimeMs} ${ctimeMs}`, bytes: size, changedAt: ctimeMs };
  } catch {
    return undefined;
  }
}

/** `touched`: the same bytes, under a stamp that is worth storing. */
export function compare(stored: FileState, now: Stamp): 'same' | 'touched' | 'changed' {
  if (stored.stamp === now.stamp && stored.readAt - now.changedAt > clockTickMs) return 'same';
  if (!stored.stamp.startsWith(`${now.bytes} `) || hashOf(stored) !== stored.hash) return 'changed';
  return Date.now() - now.changedAt > clockTickMs ? 'touched' : 'same';
}

export function hashOf({ root, path }: FileName): string | undefined {
  try {
    return digest(readFileSync(join(root, path)));
  } catch {
    return undefined;
  }
}

export function skippedRecord({ root, path }: FileName, reason: string): FileRecord {
  return { root, path, reason, stamp: '', hash: '', readAt: Date.now(), passages: [] };
}
