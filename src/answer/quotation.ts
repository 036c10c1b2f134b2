/** An excerpt as an answer. */
import type { Claim } from '../protocol/answers.ts';
import { excerptText, type Excerpt, type ScoredUnit } from './evidence.ts';
import { citationsOf } from './guard.ts';
import { joinClaims } from './sentences.ts';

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
  const heading = passage.trail.at(-1);
  const text = joinClaims([
    ...(heading ? [{ text: `**${heading}**:` }] : []),
    ...runs.map((run) => ({ text: run.isCode ? fenced(run.units) : paragraphs(excerptText(run)) })),
  ]);
  return { text, verdict: 'supported', support: 1, citations: citationsOf(excerpt) };
}

/** Without a blank line, Markdown would run a paragraph on into the list item before it. */
function paragraphs(text: string): string {
  return text.replace(/\n(?![-*+] |\||\d+[.)] )/g, '\n\n');
}

function fenced(units: ScoredUnit[]): string {
  const indents = units.filter(({ text }) => text !== '…').map(({ text }) => text.search(/\S/));
  const margin = new RegExp(`^\\s{0,${Math.min(...indents)}}`);
  return ['```', ...units.map(({ text }) => text.replace(margin, '')), '```'].join('\n');
}
