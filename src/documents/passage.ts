/** The unit of retrieval. */
import type { PassageClass, Place } from '../protocol/places.ts';

export interface Passage extends Omit<Place, 'root' | 'path'> {
  /** Exactly the lines `startLine..endLine`, joined by "\n". */
  text: string;
  /** The headings above it, or the symbols around it, outermost first. */
  trail: string[];
  /** The names that it defines: functions, classes, constants, keys, or an option named by its heading. */
  symbols: string[];
  kind: 'prose' | 'code' | 'data';
  class: PassageClass;
}

/**
 * What the encoder and the reranker read before a passage's text. It has the file's name but not its folders,
 * so that moving a folder embeds nothing again.
 */
export function passageTitle(path: string, trail: string[]): string {
  return [path.slice(path.lastIndexOf('/') + 1), ...trail].join(' > ');
}
