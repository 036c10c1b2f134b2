/** Where indexes and vectors lie under Footnote's home, and when they are collected. */
import { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { removeIfUnused } from './database.ts';
import { indexFormat } from './schema.ts';

export const dayMs = 86_400_000;
export const keepUnusedDays = 30;
const vectorFormat = 1;
/** Its time is that of the folder's last use. An index's lists its roots. */
const useMarker = 'last-used';

/** In hex, since file systems may fold case. */
export function shortName(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

export function indexFolder(home: string, roots: string[]): string {
  return join(home, 'indexes', `v${indexFormat}-${shortName(JSON.stringify(roots.toSorted()))}`);
}

export function vectorFolder(home: string, fingerprint: string): string {
  return join(home, 'vectors', `v${vectorFormat}-${shortName(fingerprint)}`);
}

export function markUsed(folder: string, roots: string[] = []): void {
  const marker = join(folder, useMarker);
  if (existsSync(marker)) utimesSync(marker, new Date(), new Date());
  else writeFileSync(marker, roots.join('\n'));
}

/** Removes what no one has used for a month, and after a day the indexes of folders that no longer exist. */
export function collectAbandoned(home: string): void {
  for (const folder of [...foldersIn(home, 'indexes'), ...foldersIn(home, 'vectors')]) {
    const marker = join(folder, useMarker);
    const used = statSync(marker, { throwIfNoEntry: false }) ?? statSync(folder, { throwIfNoEntry: false });
    const idleDays = (Date.now() - (used?.mtimeMs ?? Date.now())) / dayMs;
    if (idleDays < 1) continue;
    const roots = existsSync(marker) ? readFileSync(marker, 'utf8') : '';
    if (idleDays > keepUnusedDays || (roots && !roots.split('\n').some(existsSync))) removeIfUnused(folder);
  }
}

/** Removes all vectors, unless the index of another workspace may be using them. */
export function clearUnsharedVectors(home: string, roots: string[]): void {
  if (foldersIn(home, 'indexes').some((folder) => folder !== indexFolder(home, roots))) return;
  for (const folder of foldersIn(home, 'vectors')) removeIfUnused(folder);
}

function foldersIn(home: string, kind: 'indexes' | 'vectors'): string[] {
  const parent = join(home, kind);
  return existsSync(parent)
    ? readdirSync(parent).flatMap((name) => (/^v\d+-/.test(name) ? join(parent, name) : []))
    : [];
}
