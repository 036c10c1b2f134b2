/** What is known of an answer before a word of it is written: its evidence, a guess, a quotation, and how sure that is. */
import type { Signals } from '../retrieval/linearModel.ts';
import { wholeQuestion, type Query } from '../retrieval/query.ts';
import type { Retrieval } from '../retrieval/retrieve.ts';
import { inSameFile } from '../retrieval/spans.ts';
import { evidenceConfidence, evidenceSignals, thresholds } from './confidence.ts';
import {
  promptBudget,
  readCandidates,
  selectEvidence,
  wholeEvidence,
  type Excerpt,
  type RankedUnit,
  type Source,
} from './evidence.ts';
import type { Asked } from './exactCheck.ts';
import { noHint } from './prompt.ts';
import { bestQuotation } from './quotation.ts';
import { likelyAnswers, rankUnits } from './selector.ts';

export interface Grounds {
  /** For the prompt. */
  excerpts: Excerpt[];
  hint?: string;
  /** What is shown if nothing better is written. */
  quotable?: Excerpt;
  /** That the quotation would be right. */
  confidence: number;
  /** Our small generator would hardly ever improve on the quotation. */
  isBestQuoted: boolean;
  /** Absent for a summary, which has no right words. */
  findings?: Findings;
}

export interface Findings {
  ranked: RankedUnit[];
  answers: Map<string, number>;
  signals: Signals;
}

/** In characters. */
const openingBudget = 320;

/** `sources` have their extractions, and there is at least one. */
export function questionGrounds(query: Query, sources: Source[], asked: Asked): Grounds {
  const ranked = rankUnits(sources, wholeQuestion(query));
  const answers = likelyAnswers(ranked);
  const quotable = bestQuotation(ranked);
  const signals = evidenceSignals(query, { ranked, answers }, quotable, asked);
  const confidence = evidenceConfidence(signals);
  const [guess = noHint] = answers.keys();
  return {
    excerpts: selectEvidence(ranked, promptBudget),
    hint: confidence >= thresholds.hint ? guess : noHint,
    quotable,
    confidence,
    isBestQuoted: confidence < thresholds.writing,
    findings: { ranked, answers, signals },
  };
}

/** A summary's subject is given, however unlike the question it reads. Code does not sum itself up. */
export function summaryGrounds({ candidates }: Retrieval): Grounds {
  const pinned = readCandidates(candidates).filter((candidate) => candidate.pinned);
  const subject = pinned
    .filter(({ passage }) => inSameFile(passage, pinned[0]!.passage))
    .sort((a, b) => a.passage.startLine - b.passage.startLine);
  const excerpts = wholeEvidence(subject, promptBudget * 1.5);
  const [opening = excerpts[0]] = wholeEvidence(subject, openingBudget);
  const quotable = opening?.passage.kind === 'prose' ? opening : undefined;
  // A README's introduction or a name's entry is a summary already. The editor's text, whose ids are negative, is not.
  return { excerpts, quotable, confidence: 1, isBestQuoted: quotable !== undefined && quotable.passage.id >= 0 };
}
