/** A file as text. */
import type { Format } from './formats.ts';

export interface Document {
  /** What places' lines count in, one entry a line. */
  lines: string[];
  /** The lines are not those of the file. */
  extracted?: true;
  /** Pages, cells, or else the whole text, in order. Each runs to the start of the next. */
  parts: DocumentPart[];
}

export interface DocumentPart {
  /** 0-based. */
  start: number;
  format: Format;
  page?: number;
  cell?: number;
}

/** Breaks where the editor does. */
export function linesOf(text: string, limit?: number): string[] {
  return text.split(/\r\n?|\n/, limit);
}

/** Extracted pages or cells, with a blank line after each. */
export function joinParts(texts: (Omit<DocumentPart, 'start'> & { text: string })[]): Document {
  const document: Document = { lines: [], parts: [], extracted: true };
  for (const { text, ...part } of texts.filter(({ text }) => text.trim())) {
    document.parts.push({ ...part, start: document.lines.length });
    for (const line of linesOf(`${text.replaceAll('\0', '').trimEnd()}\n`)) document.lines.push(line);
  }
  return document;
}
