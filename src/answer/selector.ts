/** The evidence selector: how likely each unit of the best passages is to hold the answer, and in which words. */
import { setImmediate } from 'node:timers/promises';
import calibration from '../../models/parts/calibration.json' with { type: 'json' };
import { softmax } from '../inference/heads.ts';
import type { EncoderNetwork } from '../inference/networks.ts';
import type { Candidate } from '../retrieval/candidates.ts';
import { extract } from '../retrieval/extractor.ts';
import { weigh, type Signals } from '../retrieval/linearModel.ts';
import type { Query } from '../retrieval/query.ts';
import { rerankerQuestion } from '../retrieval/reranker.ts';
import { asMeant } from '../retrieval/spelling.ts';
import { roughStems, tellingWords } from '../retrieval/words.ts';
import { maxSources, readCandidates, unitText, type RankedUnit, type ReadCandidate, type Source } from './evidence.ts';

/** In log-odds. A passage this far behind the best is not worth the extractor's time. */
const maxLag = 3;

export function contenders(candidates: Candidate[]): Source[] {
  const best = readCandidates(candidates).slice(0, maxSources);
  return best.filter(({ score, pinned }) => pinned || score >= best[0]!.score - maxLag);
}

/** Gives each unit its `extraction`, unless it has one. */
export async function addExtractions(
  extractor: EncoderNetwork,
  query: Query,
  sources: Source[],
  signal: AbortSignal,
): Promise<void> {
  const question = rerankerQuestion(extractor.tokenizer, query.earlier, asMeant(query));
  for (const { passage, reading } of sources.filter(({ reading }) => !reading.units[0]!.extraction)) {
    await setImmediate(undefined, { signal });
    const extractions = await extract(extractor, question, passage, reading.units);
    for (const [at, unit] of reading.units.entries()) unit.extraction = extractions[at];
  }
}

/** Every unit of the passages, with the signals that say whether it holds the answer. */
export function unitSignals(
  sources: ReadCandidate[],
  question: string,
): (Omit<RankedUnit, 'probability'> & { signals: Signals })[] {
  const asked = new Set(tellingWords(question).flatMap(roughStems));
  return sources.flatMap((source) => {
    const { units } = source.reading;
    const total = units.reduce((sum, unit) => sum + unit.score, 1e-4);
    return units.map((unit) => {
      const text = unitText(unit);
      const signals = {
        passage: source.score,
        unit: Math.log(unit.score + 1e-4),
        allUnits: Math.log(total),
        coverage: new Set(roughStems(text).filter((stem) => asked.has(stem))).size / (asked.size || 1),
        length: Math.log(text.length + 1),
        nameOrNumber: Number(/`|\d/.test(text)),
        ...(unit.extraction && { extracted: unit.extraction.logit, evidence: unit.extraction.evidence }),
      };
      return { source, unit, signals };
    });
  });
}

/** Best first. Either all the passages have extractions or none has. */
export function rankUnits(sources: ReadCandidate[], question: string): RankedUnit[] {
  const options = unitSignals(sources, question);
  const weights = options[0]?.unit.extraction ? calibration.extraction : calibration.selection;
  const probabilities = softmax(options.map(({ signals }) => weigh(weights, signals)));
  return options
    .map(({ source, unit }, at) => ({ source, unit, probability: probabilities[at]! }))
    .sort((a, b) => b.probability - a.probability);
}

/** The probability of each possible answer, likeliest first. One that several units give adds up. */
export function likelyAnswers(ranked: RankedUnit[]): Map<string, number> {
  const answers = new Map<string, number>();
  for (const { unit, probability } of ranked) {
    for (const { text, share } of unit.extraction?.spans ?? [])
      answers.set(text, (answers.get(text) ?? 0) + probability * share);
  }
  return new Map([...answers].sort(([, a], [, b]) => b - a));
}

/** The probability that `text` holds the answer's words, if any of the passages does. */
export function answerShare(text: string, answers: Map<string, number>): number {
  const said = ` ${roughStems(text).join(' ')} `;
  let share = 0;
  for (const [answer, probability] of answers) {
    const stems = roughStems(answer);
    if (stems.length > 0 ? said.includes(` ${stems.join(' ')} `) : text.includes(answer)) share += probability;
  }
  return share;
}
