/** Step two: gathers passages from every list, and gives each the signals that rank it. */
import { dot } from '../inference/heads.ts';
import type { Scope } from '../protocol/places.ts';
import type { Hit, IndexReader, StoredPassage } from '../store/reader.ts';
import { combineClues } from './clues.ts';
import type { Signals } from './linearModel.ts';
import { wholeQuestion, type Query } from './query.ts';
import type { Reading } from './reranker.ts';
import { possibleNames, roughStems, tellingWords } from './words.ts';

export interface Candidate {
  passage: StoredPassage;
  signals: Signals;
  score: number;
  /** The cosine with each clue. */
  clueMatches: number[];
  /** Set once reranked. */
  reading?: Reading;
  /** The question points at this passage, so it leads whatever its score. */
  pinned?: true;
  /** Nearly the same passage elsewhere. */
  copies: StoredPassage[];
}

const listLength = 50;
const shortListLength = 8;
const maxNames = 40;
const longestTellingRun = 8;

/** `nearPackage` gets lists of its own, so that a large neighbour cannot crowd it out. */
export function gatherCandidates(
  query: Query,
  reader: IndexReader,
  scope: Scope | undefined,
  nearPackage?: string,
): Candidate[] {
  const scopes = nearPackage && !scope?.package ? [scope, { ...scope, package: nearPackage }] : [scope];
  const list = (search: (within?: Scope) => Hit[]): Hit[] => scopes.flatMap(search);
  const byWords = (text: string): Hit[] => list((within) => reader.searchWords(tellingWords(text), listLength, within));

  const own = byWords(query.text);
  const carried = query.earlier.length > 0 ? byWords(wholeQuestion(query)) : own;
  const vectors = new Set(query.route ? [query.route.vector, query.route.neutralVector] : []);
  const nearest = [...vectors].flatMap((vector) => list((within) => reader.searchVector(vector, listLength, within)));
  const names = possibleNames(query.text).slice(0, maxNames);
  const defining = new Set(names.flatMap((name) => reader.definitions(name, shortListLength, scope)));
  const others = [
    ...query.clueVectors.flatMap((vector) => reader.searchVector(vector, shortListLength, scope)),
    ...query.phrases.flatMap((phrase) => reader.searchPhrase(phrase, shortListLength, scope)),
  ];
  const ids = new Set([...[...nearest, ...own, ...carried, ...others].map(({ id }) => id), ...defining]);

  const passages = reader.passages([...ids]);
  const passageVectors = passages.map(({ id }) => reader.vectorOf(id));
  const cosines = (vector?: Float32Array): number[] =>
    withMedianForMissing(passageVectors.map((own) => own && vector && dot(own, vector)));
  const [dense, neutral] = [cosines(query.route?.vector), cosines(query.route?.neutralVector)];
  const clueCosines = query.clueVectors.map(cosines);
  const [ownShare, carriedShare] = [shareOfBest(own), shareOfBest(carried)];
  const wordSignals = wordMatcher(query, reader);

  return passages.map((passage, index) => {
    const clueMatches = clueCosines.map((matches) => matches[index]!);
    const signals: Signals = {
      // One false memory pulls a whole description's vector astray, so its clues take that vector's place.
      dense: query.clues.length > 0 && query.route ? combineClues(query.clues, clueMatches) : dense[index]!,
      neutral: neutral[index]!,
      keywords: ownShare(passage.id),
      carriedKeywords: carriedShare(passage.id),
      defines: Number(defining.has(passage.id)),
      length: Math.log(passage.text.length / 500),
      [passage.class]: 1,
      ...wordSignals(passage),
    };
    return { passage, signals, score: 0, clueMatches, copies: [] };
  });
}

/** Signals from the words themselves, each weighted by its rarity in the workspace. */
function wordMatcher(query: Query, reader: IndexReader): (passage: StoredPassage) => Signals {
  const total = reader.passageCount();
  const terms = tellingWords([query.text, ...query.earlier].join(' '))
    .slice(0, maxNames)
    .map((word) => ({ stems: roughStems(word), weight: Math.log(1 + total / (2 + reader.passageFrequency(word))) }));
  const allWeight = terms.reduce((sum, { weight }) => sum + weight, 0) || 1;
  const covered = (stems: Set<string>): number =>
    terms.reduce((sum, term) => sum + (term.stems.every((stem) => stems.has(stem)) ? term.weight : 0), 0) / allWeight;
  const asked = roughStems(query.text).slice(0, 4 * maxNames);
  const askedPairs = new Set(asked.map((stem, at) => `${asked[at - 1] ?? ''} ${stem}`));

  return ({ path, trail, text }) => {
    const [title, body] = [roughStems(`${path} ${trail.join(' ')}`), roughStems(text)];
    const heading = roughStems(trail.at(-1) ?? '');
    let [run, longestRun] = [0, 0];
    for (let at = 1; at < body.length; at++) {
      run = askedPairs.has(`${body[at - 1]} ${body[at]}`) ? run + 1 : 0;
      longestRun = Math.max(longestRun, run);
    }
    const titleStems = new Set(title);
    return {
      coverage: covered(new Set([...title, ...body])),
      titleCoverage: covered(titleStems),
      headingAsked: heading.filter((stem) => asked.includes(stem)).length / (heading.length || 1),
      longestRun: Math.min(longestRun, longestTellingRun) / longestTellingRun,
      excluded: Number(query.excluded.some((what) => roughStems(what).every((stem) => titleStems.has(stem)))),
    };
  };
}

function shareOfBest(hits: Hit[]): (id: number) => number {
  const best = Math.max(...hits.map(({ score }) => score));
  const shares = new Map(hits.map(({ id, score }) => [id, best > 0 ? score / best : 1]));
  return (id) => shares.get(id) ?? 0;
}

/** A passage that is not embedded yet is neither helped nor hurt by that. */
function withMedianForMissing(values: (number | undefined)[]): number[] {
  const known = values.filter((value) => value !== undefined).sort((a, b) => a - b);
  return values.map((value) => value ?? known[known.length >> 1] ?? 0);
}
