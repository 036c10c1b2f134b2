/** How likely an answer is to be right, by logistic models fitted on the dev split. */
import calibration from '../../models/parts/calibration.json' with { type: 'json' };
import { logSumExp, sigmoid } from '../inference/heads.ts';
import { weigh, type Signals } from '../retrieval/linearModel.ts';
import type { Query } from '../retrieval/query.ts';
import { isIdentifier, roughStems, tellingWords } from '../retrieval/words.ts';
import { excerptText, type Excerpt } from './evidence.ts';
import type { Asked } from './exactCheck.ts';
import type { Findings } from './grounds.ts';
import type { Checked } from './guard.ts';
import { answerShare } from './selector.ts';
import type { Sentence } from './sentences.ts';

export const { thresholds } = calibration;
/** A longer question often has names of the asker's own, in a pasted error or a situation. */
const shortQuestion = 8;

/** What is known before anything is generated. */
export function evidenceSignals(
  query: Query,
  { ranked, answers }: Omit<Findings, 'signals'>,
  quotable: Excerpt,
  asked: Asked,
): Signals {
  const { reading, signals = {} } = quotable;
  const words = tellingWords(query.text);
  const [likeliest = 0] = answers.values();
  return {
    bias: 1,
    reranker: reading.logit,
    uncertainty: reading.uncertainty,
    extracted: logSumExp(ranked.map(({ unit }) => unit.extraction!.logit)),
    likeliest,
    quoted: answerShare(`${quotable.passage.trail.at(-1) ?? ''} ${excerptText(quotable)}`, answers),
    bestUnit: signals.bestUnit ?? 0,
    coverage: signals.coverage ?? 0,
    unknownName: Number(
      words.length <= shortQuestion && words.some((word) => isIdentifier(word) && !asked.exists(word)),
    ),
  };
}

/** Adds what the first sentence shows: whether it says the likely answers, its support, and the generator's certainty. */
export function answerSignals({ signals, answers }: Findings, { pieces, text }: Sentence, { claim }: Checked): Signals {
  const [, ...afterMark] = pieces.map(({ probability }) => Math.log(Math.max(probability, 1e-4)));
  return {
    bias: 1,
    evidence: weigh(calibration.evidence, signals),
    quoted: signals.quoted!,
    said: answerShare(text, answers),
    meanToken: afterMark.reduce((sum, logProbability) => sum + logProbability, 0) / (afterMark.length || 1),
    support: claim.support,
    answerLength: Math.log(1 + roughStems(text).length),
  };
}

/** That quoting the best evidence would be a right answer. */
export function evidenceConfidence(signals: Signals): number {
  return sigmoid(weigh(calibration.evidence, signals));
}

export function answerConfidence(signals: Signals): number {
  return sigmoid(weigh(calibration.answer, signals));
}

/** A sentence of our own is easier to read than a quotation, but it may not be much less likely to be right. */
export function mayReplaceQuotation(confidence: number, quotation: number, threshold: number): boolean {
  return confidence >= Math.max(threshold, quotation * thresholds.wording);
}

export function describeConfidence(confidence: number, causes: { disagree: boolean; incomplete: boolean }): string {
  const level = confidence >= 0.8 && !causes.disagree ? 'High' : confidence >= 0.6 ? 'Moderate' : 'Low';
  const reasons = [
    ...(confidence < 0.8 ? ['the evidence may not be about what you asked'] : []),
    ...(causes.disagree ? ['sources disagree'] : []),
    ...(causes.incomplete ? ['the index is incomplete'] : []),
  ];
  return `${level} confidence${reasons.length > 0 ? `: ${reasons.join('; ')}` : ''}`;
}
