/** Finds quoted text again in a file that may have changed since it was quoted. */
import type { Quotation } from '../protocol/places.ts';

export type Lines = Pick<Quotation, 'startLine' | 'endLine'>;

/** Its lines if it still stands there, else the nearest place where it does. White space is ignored. */
export function locateQuotation(text: string, quotation: Lines & { text: string }): Lines | undefined {
  const { startLine, endLine } = quotation;
  const wanted = squeeze(quotation.text);
  const lines = text.split(/\r\n?|\n/).map(squeeze);
  const inPlace = lines.slice(startLine - 1, endLine).join('');
  if (inPlace.includes(wanted)) return { startLine, endLine };

  let length = 0;
  const lineEnds = lines.map((line) => (length += line.length));
  const whole = lines.join('');
  const expected = lineEnds[startLine - 2] ?? (startLine > 1 ? length : 0);
  const [nearest] = [whole.lastIndexOf(wanted, expected), whole.indexOf(wanted, expected)]
    .filter((offset) => offset >= 0)
    .sort((a, b) => Math.abs(a - expected) - Math.abs(b - expected));
  if (nearest === undefined) return undefined;
  const lineAt = (offset: number): number => lineEnds.findIndex((end) => end > offset) + 1;
  return { startLine: lineAt(nearest), endLine: lineAt(nearest + wanted.length - 1) };
}

function squeeze(text: string): string {
  return text.replace(/\s+/g, '');
}
