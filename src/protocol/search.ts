/** Searches and their results. */
import type { PassageClass, Place, Quotation, Scope } from './places.ts';

/** The longest question or query, in characters. A pasted stack trace fits. */
export const maxQuestionLength = 8000;

/** The active editor. Its text is used only if the file passes the exclusion gate. */
export interface EditorContext {
  root: string;
  path: string;
  /** The whole buffer, unsaved edits included. */
  text: string;
  cursorLine: number;
  selection?: { startLine: number; endLine: number };
}

export interface Question {
  question: string;
  /** Earlier questions of the thread, oldest first. */
  history?: string[];
  /** `auto` (the default) lets the classifier choose; `none` uses `[unk]`. */
  class?: PassageClass | 'auto' | 'none';
  scope?: Scope;
  editor?: EditorContext;
}

export interface SearchRequest extends Question {
  /** 10 by default. */
  top?: number;
  /** `keywords` loads no model; `fused` adds vectors; `reranked` is the default. */
  depth?: 'keywords' | 'fused' | 'reranked';
  /** The last word may be unfinished. */
  typing?: boolean;
}

export interface SearchResult extends Quotation {
  score: number;
  /** The heading trail, or the enclosing symbols. */
  trail: string[];
  class: PassageClass;
  package?: string;
  /** The words likeliest to answer, where a model has read the passage and found some. */
  gist?: string;
  /** Other files that hold nearly the same passage. */
  alsoIn: Place[];
  /** For a half-remembered description: which of its clues this result bears out. */
  clues?: { text: string; matched: boolean }[];
}

/** What a question was taken to mean. */
export interface Understanding {
  /** The question with the earlier turns that it leans on. */
  meaning: string;
  corrections: { typed: string; corrected: string }[];
  /** The control token used; null for `[unk]`. */
  class: PassageClass | null;
  /** The words to mark in results. */
  terms: string[];
}

export interface SearchResponse extends Understanding {
  results: SearchResult[];
  ms: number;
}
