/** Samples of the tree under test. */
import { cpSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { reasonAgainstSize, sizeLimit } from '../../src/documents/exclusions.ts';
import { openGate } from '../../src/documents/gate.ts';
import { digest } from '../../src/store/records.ts';

export interface TreeFile {
  path: string;
  bytes: number;
}

export interface Tree {
  root: string;
  /** Those whose path and size pass the gate, shuffled by the hash of their path, so that any slice is a fair sample. */
  files: TreeFile[];
}

export function listTree(root: string): Tree {
  const files = [...openGate(root).list()]
    .filter(({ reason }) => !reason)
    .map(({ path }) => ({ path, bytes: statSync(join(root, path)).size, order: digest(path) }))
    .filter(({ path, bytes }) => !reasonAgainstSize(bytes, sizeLimit(path)));
  return { root, files: files.sort((a, b) => (a.order < b.order ? -1 : 1)) };
}

export function totalBytes(files: TreeFile[]): number {
  return files.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** The first files that together fit in this size. No one of them takes more than a tenth of it. */
export function sampleOf(files: TreeFile[], bytes: number): TreeFile[] {
  let taken = 0;
  return files.filter((file) => file.bytes <= bytes / 10).filter((file) => (taken += file.bytes) <= bytes);
}

export function copyFiles({ root }: Tree, files: TreeFile[], folder: string): string {
  for (const { path } of files) cpSync(join(root, path), join(folder, path), { dereference: true });
  return folder;
}
