/** What retrieval sees of an index. */
import type { Passage } from '../documents/passage.ts';
import type { Place, Scope } from '../protocol/places.ts';

export interface StoredPassage extends Passage, Place {
  id: number;
  /** The name in the nearest manifest. */
  package?: string;
}

export interface Hit {
  id: number;
  /** Higher is better: BM25, or the cosine. */
  score: number;
}

export interface IndexReader {
  /**
   * BM25 over path, trail and text, for passages with any of the words. Each word is as typed (`bodyLimit`,
   * `--save-dev`, a CJK run) and matches whole and by its parts. Words too common to matter are pruned.
   */
  searchWords(words: string[], limit: number, scope?: Scope): Hit[];
  /** Passages that hold the words of `phrase` in a row. */
  searchPhrase(phrase: string, limit: number, scope?: Scope): Hit[];
  /** Nearest to a unit vector, among the passages embedded so far. */
  searchVector(vector: Float32Array, limit: number, scope?: Scope): Hit[];
  /** Passages whose `symbols` hold this name, in any case. */
  definitions(name: string, limit: number, scope?: Scope): number[];
  /** In the order asked, less those that no longer exist. */
  passages(ids: number[]): StoredPassage[];
  /** In order of lines. */
  passagesOfFile(root: string, path: string): StoredPassage[];
  /** The first passages of each README, shallowest first. */
  readmes(limit: number): StoredPassage[];
  /** Absent until the passage is embedded. */
  vectorOf(id: number): Float32Array | undefined;
  /** How many passages `searchWords` would match with this one word taken whole. */
  passageFrequency(word: string): number;
  /** Lower-case, unstemmed words of the workspace with this first letter, and the passages that hold each. */
  vocabulary(initial: string): { word: string; passages: number }[];
  passageCount(): number;
  packages(): string[];
  packageOf(root: string, path: string): string | undefined;
}
