/** Answers, their checked sentences, and what streams while one is written. */
import type { Quotation } from './places.ts';
import type { Question, SearchResult, Understanding } from './search.ts';
import type { GenerationMode, GuardLevel } from './settings.ts';

/** The longest text that `verify` takes, in characters. */
export const maxVerifyLength = 20_000;

export interface AskRequest extends Question {
  /** Override the settings for this question. */
  guard?: GuardLevel;
  mode?: GenerationMode;
}

export type Verdict = 'supported' | 'unsupported' | 'contradicted';

/** One sentence or code block, as Markdown, with the lines that support or contradict it. */
export interface Claim {
  text: string;
  verdict: Verdict;
  /** The verifier's probability that the citations support the text. */
  support: number;
  citations: Quotation[];
  /** Why it is not supported, in words. */
  reason?: string;
}

/** Source text shown word for word beside an answer. */
export interface Note extends Quotation {
  /** A security or deprecation warning; a source that disagrees; the code behind the docs; a whole list; an example. */
  kind: 'warning' | 'disagreement' | 'definition' | 'list' | 'example';
  /** A short lead-in, such as "The code says". */
  label: string;
}

export interface Answer {
  outcome: 'answered' | 'abstained';
  /** The sentences joined; when abstained, what was not found. */
  answer: string;
  /** The answer is source text, not generated. */
  quoted: boolean;
  /** The calibrated probability that the answer is right. */
  confidence: number;
  /** The confidence in words, with its cause. */
  confidenceNote: string;
  sentences: Claim[];
  /** What the strict guard kept out of the answer. */
  withheld: Claim[];
  notes: Note[];
  /** Limits of this answer, each a sentence: it is incomplete, or what was not searched. */
  caveats: string[];
  /** Narrower questions to offer, when the one asked fits several distinct things. */
  choices: string[];
  /** The passages retrieved; when abstained, the nearest ones. */
  sources: SearchResult[];
  /** The lines of the sources that were selected for the prompt. */
  evidence?: Quotation[];
  understanding: Understanding;
  /** The mode really used: `base` when the generator has no trained unit. */
  mode: GenerationMode;
  /** Where the text was generated: a device, or the host or model of a remote generator. */
  device: string;
  ms: number;
  stats: AnswerStats;
}

export interface AnswerStats {
  retrieveMs: number;
  generateMs: number;
  checkMs: number;
  promptTokens: number;
  generatedTokens: number;
  /** Sentences written again after a fresh retrieval. */
  retries: number;
}

/** The returned `Answer` replaces whatever was streamed. */
export type AskEvent =
  | { type: 'sources'; sources: SearchResult[]; understanding: Understanding }
  /** The unchecked sentence so far. Never sent under the strict guard. */
  | { type: 'draft'; text: string }
  | { type: 'sentence'; claim: Claim };

export interface VerifyRequest {
  text: string;
  /** Checked against this when given, otherwise against the workspace. */
  source?: string;
  /** Where the text itself stands, so that it does not support itself. */
  origin?: Pick<Quotation, 'root' | 'path' | 'startLine' | 'endLine'>;
}

export interface Verification {
  sentences: Claim[];
}
