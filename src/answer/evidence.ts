/** Step three: cuts the best passages down to the few units that matter. A short prompt is the main lever of speed. */
import { passageTitle } from '../documents/passage.ts';
import type { Quotation } from '../protocol/places.ts';
import type { Candidate } from '../retrieval/candidates.ts';
import type { Reading } from '../retrieval/reranker.ts';
import { linesOf, placeOf } from '../retrieval/spans.ts';
import type { StoredPassage } from '../store/reader.ts';

export type ScoredUnit = Reading['units'][number];
export type Lines = Pick<ScoredUnit, 'startLine' | 'endLine'>;
export type ReadCandidate = Pick<Candidate, 'passage' | 'score'> &
  Partial<Pick<Candidate, 'signals'>> & { reading: Reading };

/** A candidate that the reranker has read. */
export type Source = Candidate & ReadCandidate;

export interface Excerpt extends ReadCandidate {
  /** In the passage's order. */
  units: ScoredUnit[];
}

export interface RankedUnit {
  source: ReadCandidate;
  unit: ScoredUnit;
  probability: number;
}

export const maxSources = 5;
/** In characters; about 250 tokens. */
export const promptBudget = 1000;
const maxWholeBlock = 400;
const maxUnitLength = 600;
/** A unit with less than this share of the best one's probability stays out of the prompt, even with room. */
const promptShare = 0.03;
export const listMarker = /^([-*+]|\d+[.)]) /;
const leansOnPrevious = /^(it|its|this|these|that|they|otherwise|however|defaults?)\b/i;

export function readCandidates(candidates: Candidate[]): Source[] {
  return candidates.filter((candidate): candidate is Source => Boolean(candidate.reading?.units.length));
}

/** The best unit is always taken, with what it needs; the others while they fit `budget`. Its passage comes first. */
export function selectEvidence(ranked: RankedUnit[], budget: number, minShare = promptShare): Excerpt[] {
  const taken = new Map<ReadCandidate, ScoredUnit[]>();
  let used = 0;
  for (const { source, unit, probability } of ranked) {
    if (probability < ranked[0]!.probability * minShare) break;
    const kept = taken.get(source) ?? [];
    const added = withSurroundings(unit, source.reading.units).filter((other) => !kept.includes(other));
    const cost = lengthOf(added) + (kept.length === 0 ? titleOf(source.passage).length : 0);
    if (used > 0 && used + cost > budget) continue;
    used += cost;
    taken.set(source, [...kept, ...added]);
  }
  return Array.from(taken, ([source, kept]) => ({
    ...source,
    units: source.reading.units.filter((unit) => kept.includes(unit)),
  }));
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

/** A short list or run of code stays whole, and a sentence keeps what it introduces. */
function withSurroundings(unit: ScoredUnit, units: ScoredUnit[]): ScoredUnit[] {
  const block = blockOf(unit, units);
  if ((unit.kind === 'item' || unit.kind === 'code') && lengthOf(block) <= maxWholeBlock) return block;
  if (unit.kind === 'code') return block.filter((line) => Math.abs(line.startLine - unit.startLine) <= 1);
  const next = units[units.indexOf(unit) + 1];
  const introduced = next && unit.text.endsWith(':') ? blockOf(next, units) : [];
  return [...new Set([...withReferents(unit, units), ...(lengthOf(introduced) <= maxWholeBlock ? introduced : [])])];
}

/** What a unit cannot be read without: a row's header, the sentence that opens its list item, a pronoun's subject. */
export function withReferents(unit: ScoredUnit, units: ScoredUnit[]): ScoredUnit[] {
  if (unit.kind === 'code') return [unit];
  const before = blockOf(unit, units.slice(0, units.indexOf(unit)));
  if (unit.kind === 'row') return [...before.slice(0, 1), unit];
  const opening = unit.kind === 'item' ? [...before, unit].findLast(({ text }) => listMarker.test(text)) : undefined;
  const subject = leansOnPrevious.test(unit.text) ? before.at(-1) : undefined;
  return [...new Set([opening, subject, unit])].filter((other) => other !== undefined);
}

export function blockOf(unit: ScoredUnit, units: ScoredUnit[]): ScoredUnit[] {
  return units.filter(({ block }) => block === unit.block);
}

function lengthOf(units: ScoredUnit[]): number {
  return units.reduce((sum, unit) => sum + unitText(unit).length + 1, 0);
}

export function wordsIn(units: ScoredUnit[]): number {
  return units.reduce((sum, unit) => sum + unitText(unit).split(/\s+/).length, 0);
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
export function quote(passage: StoredPassage, units: Lines[]): Quotation {
  const [startLine, endLine] = [units[0]!.startLine, units.at(-1)!.endLine];
  return { ...placeOf(passage), startLine, endLine, text: linesOf(passage, startLine, endLine) };
}
