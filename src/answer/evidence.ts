/** Step three: cuts the best passages down to the few units that matter. A short prompt is the main lever of speed. */
import calibration from '../../models/parts/calibration.json' with { type: 'json' };
import { passageTitle } from '../documents/passage.ts';
import type { Quotation } from '../protocol/places.ts';
import type { Candidate } from '../retrieval/candidates.ts';
import { weigh, type Signals } from '../retrieval/linearModel.ts';
import type { Reading } from '../retrieval/reranker.ts';
import { linesOf, placeOf } from '../retrieval/spans.ts';
import { roughStems, tellingWords } from '../retrieval/words.ts';
import type { StoredPassage } from '../store/reader.ts';

export type ScoredUnit = Reading['units'][number];
export type ReadCandidate = Pick<Candidate, 'passage' | 'score'> & { reading: Reading };

export interface Excerpt extends ReadCandidate {
  /** In the passage's order. */
  units: ScoredUnit[];
}

export const maxSources = 5;
/** In characters; about 250 tokens. */
export const promptBudget = 1000;
const maxWholeBlock = 400;
const maxUnitLength = 600;
/** A unit with less than this share of the best one's probability stays out of the prompt, even with room. */
const promptShare = 0.03;
const leansOnPrevious = /^(it|its|this|these|that|they|otherwise|however|defaults?)\b/i;

export function readCandidates(candidates: Candidate[]): (Candidate & ReadCandidate)[] {
  return candidates.filter((candidate): candidate is Candidate & ReadCandidate =>
    Boolean(candidate.reading?.units.length),
  );
}

/** Every unit of the best passages, with the signals that say whether it holds the answer. */
export function unitSignals(
  candidates: ReadCandidate[],
  question: string,
): { source: number; unit: ScoredUnit; signals: Signals }[] {
  const asked = new Set(tellingWords(question).flatMap(roughStems));
  return candidates.slice(0, maxSources).flatMap(({ score, reading: { units } }, source) => {
    const total = units.reduce((sum, unit) => sum + unit.score, 1e-4);
    return units.map((unit) => {
      const text = unitText(unit);
      const signals = {
        passage: score,
        unit: Math.log(unit.score + 1e-4),
        allUnits: Math.log(total),
        coverage: new Set(roughStems(text).filter((stem) => asked.has(stem))).size / (asked.size || 1),
        length: Math.log(text.length + 1),
        nameOrNumber: Number(/`|\d/.test(text)),
      };
      return { source, unit, signals };
    });
  });
}

/** Best first. `worth` is the log-probability, up to a constant. */
export function rankUnits(
  candidates: ReadCandidate[],
  question: string,
): { source: number; unit: ScoredUnit; worth: number }[] {
  return unitSignals(candidates, question)
    .map((option) => ({ ...option, worth: weigh(calibration.selection, option.signals) }))
    .sort((a, b) => b.worth - a.worth);
}

/** The best unit is always taken, with what it needs; the others while they fit `budget`. */
export function selectEvidence(
  candidates: ReadCandidate[],
  question: string,
  budget: number,
  minShare = promptShare,
): Excerpt[] {
  const sources = candidates.slice(0, maxSources);
  const ranked = rankUnits(sources, question);
  const taken = sources.map(() => new Set<ScoredUnit>());
  let used = 0;
  for (const { source, unit, worth } of ranked) {
    if (worth < ranked[0]!.worth + Math.log(minShare)) break;
    const kept = taken[source]!;
    const added = withSurroundings(unit, sources[source]!.reading.units).filter((other) => !kept.has(other));
    const cost = lengthOf(added) + (kept.size === 0 ? titleOf(sources[source]!.passage).length : 0);
    if (used > 0 && used + cost > budget) continue;
    used += cost;
    for (const other of added) kept.add(other);
  }
  return sources
    .map((source, index) => ({ ...source, units: source.reading.units.filter((unit) => taken[index]!.has(unit)) }))
    .filter(({ units }) => units.length > 0);
}

/** When the question points at its subject, the subject is given from its start, not picked over. */
export function wholeEvidence(candidates: ReadCandidate[], budget: number): Excerpt[] {
  let used = 0;
  return candidates
    .map((source) => ({
      ...source,
      units: source.reading.units.filter((unit) => (used += lengthOf([unit])) <= budget),
    }))
    .filter(({ units }) => units.length > 0);
}

/** A short list or run of code stays whole, a row keeps its header, and a sentence what it refers to or introduces. */
function withSurroundings(unit: ScoredUnit, units: ScoredUnit[]): ScoredUnit[] {
  const at = units.indexOf(unit);
  const block = blockOf(unit, units);
  if (unit.kind === 'row') return [...new Set([block[0]!, unit])];
  if (unit.kind !== 'sentence' && lengthOf(block) <= maxWholeBlock) return block;
  if (unit.kind === 'code') return block.filter((line) => Math.abs(line.startLine - unit.startLine) <= 1);
  const [previous, next] = [units[at - 1], units[at + 1]];
  // A later sentence of a list item needs the first, which names the option.
  const opening =
    unit.kind === 'item'
      ? block.findLast((other) => other.startLine <= unit.startLine && /^([-*+]|\d+[.)]) /.test(other.text))
      : undefined;
  const introduced = next && unit.text.endsWith(':') ? blockOf(next, units) : [];
  const needed = [
    opening,
    previous?.block === unit.block && leansOnPrevious.test(unit.text) ? previous : undefined,
    unit,
  ];
  return [
    ...new Set([
      ...needed.filter((other) => other !== undefined),
      ...(lengthOf(introduced) <= maxWholeBlock ? introduced : []),
    ]),
  ];
}

export function blockOf(unit: ScoredUnit, units: ScoredUnit[]): ScoredUnit[] {
  return units.filter(({ block }) => block === unit.block);
}

function lengthOf(units: ScoredUnit[]): number {
  return units.reduce((sum, unit) => sum + unitText(unit).length + 1, 0);
}

export function unitText({ text }: { text: string }): string {
  return text.trim().slice(0, maxUnitLength);
}

/** The file's name and the two innermost headings. */
export function titleOf({ path, trail }: StoredPassage): string {
  return passageTitle(
    path,
    trail.slice(-2).map((heading) => heading.slice(0, 80)),
  );
}

/** Sentences of a paragraph run on; everything else has a line to itself. */
export function excerptText({ units }: Pick<Excerpt, 'units'>): string {
  const runsOn = (unit: ScoredUnit, at: number): boolean =>
    unit.kind !== 'code' &&
    unit.block === units[at - 1]!.block &&
    (unit.kind === 'sentence' || unit.startLine === units[at - 1]!.endLine);
  return units.map((unit, at) => (at === 0 ? '' : runsOn(unit, at) ? ' ' : '\n') + unitText(unit)).join('');
}

/** The file's own lines, from the first of the units to the last. */
export function quote(passage: StoredPassage, units: Pick<ScoredUnit, 'startLine' | 'endLine'>[]): Quotation {
  const [startLine, endLine] = [units[0]!.startLine, units.at(-1)!.endLine];
  return { ...placeOf(passage), startLine, endLine, text: linesOf(passage, startLine, endLine) };
}
