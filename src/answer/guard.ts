/** Step five: checks one claim against its evidence, exactly and with the verifier, and finds the lines to cite. */
import { linear, softmax } from '../inference/heads.ts';
import type { EncoderNetwork, Tokenizer } from '../inference/networks.ts';
import { maxFirstTokens, pieceTokens, readPair, type PieceTokens } from '../inference/pairs.ts';
import type { Claim, Verdict } from '../protocol/answers.ts';
import type { Quotation } from '../protocol/places.ts';
import { excerptText, quote, titleOf, unitText, type Excerpt, type Lines, type ScoredUnit } from './evidence.ts';
import { missingTerms, termsOf, type Asked } from './exactCheck.ts';
import { substanceOf } from './sentences.ts';

/** The order of the verifier's outputs. */
export const verdicts: Verdict[] = ['supported', 'unsupported', 'contradicted'];

export interface Checked {
  claim: Claim;
  cited: Excerpt[];
}

/** One of the verifier's pieces: an excerpt's title, or one of its units. */
export interface EvidencePiece {
  text: string;
  excerpt: Excerpt;
  unit?: ScoredUnit;
}

const minSupport = 0.5;
const maxCitedUnits = 6;
/** Cited units this near each other become one citation. */
const maxLineGap = 3;

export async function checkClaim(
  verifier: EncoderNetwork,
  text: string,
  excerpts: Excerpt[],
  asked?: Asked,
): Promise<Checked> {
  const pieces = evidencePieces(excerpts);
  if (pieces.length === 0) {
    return {
      claim: { text, verdict: 'unsupported', support: 0, citations: [], reason: 'Nothing was found on this.' },
      cited: [],
    };
  }
  const said = substanceOf(text);
  const { first, second } = verifierInput(verifier.tokenizer, said, pieces);
  // A claim too long to read at once is as good as its weakest part.
  const parts = [];
  for (let start = 0; start === 0 || start < first.length; start += maxFirstTokens) {
    const from = Math.max(0, Math.min(start, first.length - maxFirstTokens));
    const reading = await readPair(verifier, first.slice(from, from + maxFirstTokens), second);
    parts.push({ reading, odds: softmax(linear(verifier, 'verdict', reading.pooled)) as [number, number, number] });
  }
  const { reading, odds } = parts.reduce((one, other) => (other.odds[0] < one.odds[0] ? other : one));
  const [support, unsupported, contradicted] = odds;
  const missing = missingTerms(said, pieces.map((piece) => piece.text).join('\n'), asked);
  if (missing.length === 0) missing.push(...numbersNotDefault(said, excerpts, asked));
  const cited = citedExcerpts(said, pieces, reading.pieces);

  if (missing.length === 0 && support >= minSupport) {
    return {
      claim: { text, verdict: 'supported', support, citations: cited.flatMap((each) => citationsFor(said, each)) },
      cited,
    };
  }
  const verdict = contradicted > Math.max(support, unsupported) ? 'contradicted' : 'unsupported';
  const reason =
    missing.length > 0
      ? `Not in the sources: ${missing.join(', ')}.`
      : verdict === 'contradicted'
        ? 'The sources say otherwise.'
        : 'The sources do not say this.';
  const citations = verdict === 'contradicted' ? cited.flatMap(citationsOf) : [];
  return { claim: { text, verdict, support: missing.length > 0 ? 0 : support, citations, reason }, cited };
}

/** Where the evidence states a default, a value that it only shows in an example does not support a claim about that. */
function numbersNotDefault(claim: string, excerpts: Excerpt[], asked?: Asked): string[] {
  if (!/default/i.test(claim)) return [];
  const stated = excerpts
    .flatMap(({ passage, units }) =>
      [...Map.groupBy(units, ({ block }) => block).values()].map(
        (block) => `${passage.trail.at(-1) ?? ''} ${excerptText({ units: block })}`,
      ),
    )
    .filter((text) => /default/i.test(text) && /\d/.test(text));
  const missing = stated.length > 0 ? missingTerms(claim, stated.join('\n'), asked) : [];
  return missing.filter((term) => /^-?[\d,_]+$/.test(term)).map((number) => `${number} as the default`);
}

export function evidencePieces(excerpts: Excerpt[]): EvidencePiece[] {
  return excerpts.flatMap((excerpt) => [
    { text: `${titleOf(excerpt.passage)} :`, excerpt },
    ...excerpt.units.map((unit) => ({ text: unitText(unit), excerpt, unit })),
  ]);
}

export function verifierInput(
  tokenizer: Tokenizer,
  claim: string,
  pieces: { text: string }[],
): { first: number[]; second: PieceTokens } {
  return {
    first: tokenizer.encode(claim),
    second: pieceTokens(
      tokenizer,
      pieces.map(({ text }) => text),
    ),
  };
}

/** The units that the verifier points at, and any other that a name or number of the claim comes from. */
function citedExcerpts(claim: string, pieces: EvidencePiece[], scores: number[]): Excerpt[] {
  const ranked = pieces
    .map((piece, index) => ({ ...piece, score: scores[index]! }))
    .filter(({ unit }) => unit)
    .sort((a, b) => b.score - a.score);
  const chosen = ranked.filter(({ score }, place) => place === 0 || score >= 0.5).slice(0, maxCitedUnits);
  for (const term of termsOf(claim)) {
    if (chosen.some(({ text, excerpt }) => term.standsIn(`${titleOf(excerpt.passage)} ${text}`))) continue;
    const holder = ranked.find(({ text }) => term.standsIn(text));
    if (holder) chosen.push(holder);
  }
  return [...new Set(chosen.map(({ excerpt }) => excerpt))].map((excerpt) => ({
    ...excerpt,
    units: excerpt.units.filter((unit) => chosen.some((piece) => piece.unit === unit)),
  }));
}

/** "Default: 10" supports nothing without the heading that says of what, so that line is cited too. */
function citationsFor(claim: string, excerpt: Excerpt): Quotation[] {
  const { passage, units } = excerpt;
  const name = termsOf(claim).find(
    (term) => term.standsIn(passage.trail.at(-1) ?? '') && !units.some(({ text }) => term.standsIn(text)),
  );
  const above = passage.text.split('\n').slice(0, units[0]!.startLine - passage.startLine);
  const offset = above.findIndex((line) => name?.standsIn(line));
  const line = passage.startLine + offset;
  return citationsOf({ passage, units: offset < 0 ? units : [{ startLine: line, endLine: line }, ...units] });
}

export function citationsOf({ passage, units }: { passage: Excerpt['passage']; units: Lines[] }): Quotation[] {
  const runs: Lines[][] = [];
  for (const unit of units) {
    const run = runs.at(-1);
    if (run && unit.startLine - run.at(-1)!.endLine <= maxLineGap) run.push(unit);
    else runs.push([unit]);
  }
  return runs.map((run) => quote(passage, run));
}
