/** The source's own words as an answer. */
import { extname } from 'node:path';
import type { Claim } from '../protocol/answers.ts';
import { codeStretch } from './codeStretch.ts';
import { excerptText, withReferents, wordsIn, type Excerpt, type RankedUnit, type ScoredUnit } from './evidence.ts';
import { citationsOf } from './guard.ts';
import { joinClaims } from './sentences.ts';

const maxWords = 70;
/** What reading one more word costs, as a share of the chance that the answer is there. */
const wordCost = 0.001;
/** Beside a sentence, code is quoted only if it is this likely. */
const minCodeShare = 0.03;
/** A gap this short is filled, since "…" would save nothing. */
const maxFilledWords = 8;

/** The few units of one passage that are likeliest to hold the answer. */
export function bestQuotation(ranked: RankedUnit[]): Excerpt {
  const quotations = [...Map.groupBy(ranked, ({ source }) => source).values()].map((options) => {
    const excerpt = quotationFrom(options);
    const quoted = options.filter(({ unit }) => excerpt.units.includes(unit));
    return { excerpt, probability: quoted.reduce((sum, { probability }) => sum + probability, 0) };
  });
  return quotations.reduce((best, other) => (other.probability > best.probability ? other : best)).excerpt;
}

/** `options` are the units of one passage, likeliest first. */
function quotationFrom(options: RankedUnit[]): Excerpt {
  const { source } = options[0]!;
  const { units } = source.reading;
  const kept: ScoredUnit[] = [];
  for (const { unit, probability } of options) {
    if (unit.kind === 'code' && kept.some(({ kind }) => kind === 'code')) continue;
    const needed = unit.kind === 'code' ? codeStretch(unit, options) : withReferents(unit, units);
    const added = needed.filter((other) => !kept.includes(other));
    const words = wordsIn(added);
    const cost = unit.kind === 'code' ? minCodeShare : wordCost * Math.max(words, 5);
    if (kept.length === 0 || (wordsIn(kept) + words <= maxWords && probability >= cost)) kept.push(...added);
  }
  // "Like this:" says nothing without its example.
  const introduced = units.find(
    (unit, at) => unit.kind === 'code' && kept.includes(units[at - 1]!) && units[at - 1]!.text.endsWith(':'),
  );
  if (introduced && !kept.some(({ kind }) => kind === 'code')) kept.push(...codeStretch(introduced, options));
  const dangles = (unit: ScoredUnit): boolean =>
    unit.kind === 'sentence' && /^[^`\d]*:$/.test(unit.text) && !kept.includes(units[units.indexOf(unit) + 1]!);
  const shown = kept.filter((unit) => unit === options[0]!.unit || !dangles(unit));
  return { ...source, units: withShortGapsFilled(shown, units) };
}

function withShortGapsFilled(kept: ScoredUnit[], all: ScoredUnit[]): ScoredUnit[] {
  const places = kept.map((unit) => all.indexOf(unit)).sort((a, b) => a - b);
  return places.flatMap((place, at) => {
    const gap = all.slice(place + 1, places[at + 1] ?? 0);
    return [all[place]!, ...(gap.length <= 2 && wordsIn(gap) <= maxFilledWords ? gap : [])];
  });
}

/** It stands under its heading, which often is the name asked for. Code is fenced, and "…" marks what is left out. */
export function quotedClaim(excerpt: Excerpt): Claim {
  const { passage, reading, units } = excerpt;
  const runs: { isCode: boolean; units: ScoredUnit[] }[] = [];
  for (const [at, unit] of units.entries()) {
    const isCode = unit.kind === 'code';
    if (runs.at(-1)?.isCode !== isCode) runs.push({ isCode, units: [] });
    const follows = at === 0 || reading.units[reading.units.indexOf(unit) - 1] === units[at - 1];
    runs.at(-1)!.units.push(...(follows || runs.at(-1)!.units.length === 0 ? [] : [{ ...unit, text: '…' }]), unit);
  }
  const heading = passage.trail.at(-1)?.replace(/:$/, '');
  const language = passage.kind === 'code' ? /^\.(\w+)$/.exec(extname(passage.path))?.[1] : undefined;
  const text = joinClaims([
    ...(heading ? [{ text: `**${heading}**:` }] : []),
    ...runs.map((run) => ({ text: run.isCode ? fenced(run.units, language) : paragraphs(excerptText(run)) })),
  ]);
  return { text, verdict: 'supported', support: 1, citations: citationsOf(excerpt) };
}

/** Without a blank line, Markdown would run a paragraph on into the list item before it. */
function paragraphs(text: string): string {
  return text.replace(/\n(?![-*+] |\||\d+[.)] )/g, '\n\n');
}

function fenced(units: ScoredUnit[], language = ''): string {
  const indents = units.filter(({ text }) => text !== '…').map(({ text }) => text.search(/\S/));
  const margin = new RegExp(`^\\s{0,${Math.min(...indents)}}`);
  const lines = units.map(
    ({ text, startLine }, at) =>
      (at > 0 && startLine > units[at - 1]!.endLine + 1 && text !== '…' ? '\n' : '') + text.replace(margin, ''),
  );
  return [`\`\`\`${language}`, ...lines, '```'].join('\n');
}
