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
export function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/);
}
