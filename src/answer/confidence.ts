/** How likely an answer is to be right, by logistic models fitted on the dev split. */
import calibration from '../../models/parts/calibration.json' with { type: 'json' };
import { sigmoid, softmax } from '../inference/heads.ts';
import { weigh, type Signals } from '../retrieval/linearModel.ts';
import type { Retrieval } from '../retrieval/retrieve.ts';
import { isIdentifier, roughStems, tellingWords } from '../retrieval/words.ts';
import { maxSources, readCandidates, titleOf, type Excerpt } from './evidence.ts';
import type { Asked } from './exactCheck.ts';
import type { Checked } from './guard.ts';
import type { Sentence } from './sentences.ts';

export const { thresholds } = calibration;

/** What is known before anything is generated. The retrieval has at least one passage that was read. */
export function evidenceSignals({ query, candidates }: Retrieval, asked: Asked): Signals {
  const read = readCandidates(candidates).slice(0, maxSources);
  const { reading, signals } = read[0]!;
  const words = tellingWords(query.text);
  const unknown = words.filter((word) => !asked.exists(word));
  return {
    bias: 1,
    reranker: reading.logit,
    uncertainty: reading.uncertainty,
    lead: softmax(read.map(({ score }) => score))[0]!,
    bestUnit: signals.bestUnit ?? 0,
    dense: signals.neutral ?? 0,
    coverage: signals.coverage ?? 0,
    unknownWords: unknown.length / (words.length || 1),
    unknownName: Number(unknown.some(isIdentifier)),
    questionLength: Math.log(1 + words.length),
  };
}

/** Adds what the first sentence shows: the generator's certainty, its support, and whether it cites what was asked about. */
export function answerSignals(
  evidence: Signals,
  { pieces, text }: Sentence,
  { claim, cited }: Checked,
  excerpts: Excerpt[],
  asked: Asked,
): Signals {
  const [opening = 1, ...rest] = pieces.map(({ probability }) => Math.max(probability, 1e-4));
  const said = new Set(roughStems(text));
  const wanted = tellingWords(asked.question).flatMap(roughStems);
  const source = new Set(cited.flatMap(({ passage }) => roughStems(`${titleOf(passage)} ${passage.text}`)));
  const unsourced = tellingWords(text)
    .flatMap(roughStems)
    .filter((stem) => !source.has(stem));
  const best = excerpts[0]!.units.reduce((one, other) => (other.score > one.score ? other : one));
  const bestStems = tellingWords(best.text).flatMap(roughStems);
  return {
    ...evidence,
    opening: Math.log(opening / (1.001 - opening)),
    meanToken: rest.reduce((sum, probability) => sum + Math.log(probability), 0) / (rest.length || 1),
    support: claim.support,
    citedPassage: Math.max(...cited.map(({ reading }) => reading.logit)),
    citedUnit: Math.max(...cited.flatMap(({ units }) => units.map(({ score }) => score))),
    echo: wanted.filter((stem) => said.has(stem)).length / (wanted.length || 1),
    // Words of the question that the source lacks suggest an answer bent to fit.
    borrowed: Math.log(1 + unsourced.filter((stem) => wanted.includes(stem)).length),
    invented: unsourced.filter((stem) => !wanted.includes(stem)).length / (said.size || 1),
    fromBest: bestStems.filter((stem) => said.has(stem)).length / (bestStems.length || 1),
    citesBest: Number(cited[0]?.passage.id === excerpts[0]!.passage.id),
    answerLength: Math.log(1 + said.size),
  };
}

/** That quoting the best evidence would be a right answer. */
export function evidenceConfidence(signals: Signals): number {
  return sigmoid(weigh(calibration.evidence, signals));
}

export function answerConfidence(signals: Signals): number {
  return sigmoid(weigh(calibration.answer, signals));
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
