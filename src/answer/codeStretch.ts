/** The lines of code to quote. Stray lines cannot be read, so they are one unbroken stretch. */
import { wordsIn, type RankedUnit, type ScoredUnit } from './evidence.ts';

const maxLines = 12;
const maxWords = 70;
/** What reading one more line costs, as a share of the chance that the answer is there. */
const lineCost = 0.008;
/** And what it costs to read on past a blank line, often into another function. */
const blockCost = 0.04;
/** Up to here, lines are added only so that a comment or a statement is whole. */
const comfortableLines = 7;

/** `options` are the units of `centre`'s passage. */
export function codeStretch(centre: ScoredUnit, options: RankedUnit[]): ScoredUnit[] {
  const { passage, reading } = options[0]!.source;
  const lines = reading.units.filter(({ block }) => passage.kind === 'code' || block === centre.block);
  const probabilities = new Map(options.map(({ unit, probability }) => [unit, probability]));
  const fits = (from: number, to: number): boolean =>
    to - from <= maxLines && wordsIn(lines.slice(from, to)) <= maxWords;

  const at = lines.indexOf(centre);
  let best = { from: at, to: at + 1, worth: -Infinity };
  for (let from = at; from >= 0 && fits(from, at + 1); from--) {
    for (let to = at + 1; to <= lines.length && fits(from, to); to++) {
      const share = lines.slice(from, to).reduce((sum, line) => sum + (probabilities.get(line) ?? 0), 0);
      const worth = share - lineCost * (to - from) - blockCost * (lines[to - 1]!.block - lines[from]!.block);
      if (worth > best.worth) best = { from, to, worth };
    }
  }

  let { from, to } = best;
  for (let length = 0; length < to - from && to - from < comfortableLines;) {
    length = to - from;
    if (lines[from - 1]?.block === lines[from]!.block && fits(from - 1, to)) from--;
    if (lines[to]?.block === lines[to - 1]!.block && fits(from, to + 1)) to++;
  }
  return lines.slice(from, to);
}
