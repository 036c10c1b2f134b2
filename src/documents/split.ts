/** Splits a document into passages. */
import { classify } from './classify.ts';
import type { Document } from './document.ts';
import { pack } from './pack.ts';
import type { Passage } from './passage.ts';

/** `path` is relative to the root, with "/": it decides the class. */
export async function splitDocument(path: string, { lines, parts, extracted }: Document): Promise<Passage[]> {
  const passages: Passage[] = [];
  let lastHeadings: string[] = [];
  for (const [index, { start: offset, format, ...position }] of parts.entries()) {
    const partLines = lines.slice(offset, parts[index + 1]?.start);
    const { kind } = format;
    // A notebook's cell stands under the last heading of the cells before it.
    const inherited = lastHeadings;
    for (const piece of pack(partLines, await format.outline(partLines))) {
      const text = partLines.slice(piece.start, piece.end).join('\n');
      const trail = kind === 'prose' && piece.trail.length > 0 ? piece.trail : [...inherited, ...piece.trail];
      if (kind === 'prose') lastHeadings = trail;
      passages.push({
        startLine: offset + piece.start + 1,
        endLine: offset + piece.end,
        ...(extracted && { extracted }),
        ...position,
        text,
        trail,
        symbols: piece.symbols,
        kind,
        class: classify(path, { kind, trail, text }),
      });
    }
  }
  return passages;
}
