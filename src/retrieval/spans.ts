/** How places lie to one another. */
import type { FileName } from '../protocol/engine.ts';
import type { Place, Scope } from '../protocol/places.ts';

export function inSameFile(a: FileName, b: FileName): boolean {
  return a.root === b.root && a.path === b.path;
}

export function overlaps(a: Place, b: Place): boolean {
  return inSameFile(a, b) && a.startLine <= b.endLine && b.startLine <= a.endLine;
}

export function isWithin({ root, path, package: name }: Scope = {}, file: FileName & { package?: string }): boolean {
  return (
    (!root || root === file.root) &&
    (!name || name === file.package) &&
    (!path || `${file.path}/`.startsWith(`${path.replace(/\/$/, '')}/`))
  );
}

export function linesOf(passage: { text: string; startLine: number }, startLine: number, endLine: number): string {
  return passage.text
    .split('\n')
    .slice(startLine - passage.startLine, endLine - passage.startLine + 1)
    .join('\n');
}

export function placeOf({ root, path, startLine, endLine, extracted, page, cell }: Place): Place {
  return { root, path, startLine, endLine, extracted, page, cell };
}
