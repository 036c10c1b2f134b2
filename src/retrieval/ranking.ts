/** Orders candidates: first by their cheap signals, then with the reranker for as long as the winner is in doubt. */
import { setImmediate } from 'node:timers/promises';
import calibration from '../../models/parts/calibration.json' with { type: 'json' };
import type { EncoderNetwork } from '../inference/networks.ts';
import type { Candidate } from './candidates.ts';
import { lateInteraction } from './lateInteraction.ts';
import { weigh, type Signals } from './linearModel.ts';
import type { Query } from './query.ts';
import { readPassage, rerankerQuestion } from './reranker.ts';

export const rerankedPassages = 20;
/** After each number of passages, reranking stops if the best logit has reached the one beside it. */
const stages = [
  { passages: 8, clearLogit: 3 },
  { passages: 14, clearLogit: 1 },
  { passages: rerankedPassages, clearLogit: -Infinity },
];

/** Each costs a run of the encoder. */
export const matchedPassages = 8;

/** In log-odds. They are set, not fitted: the dev split has one package a workspace and too few of the others. */
const preferences = { nearPackage: 3, wantedClass: 2.5, excluded: -1.5 };

export function fuse(candidates: Candidate[], hasVectors: boolean): Candidate[] {
  for (const candidate of candidates) score(candidate, hasVectors ? calibration.fusion : calibration.keywords);
  return candidates.sort(byRank);
}

export async function rerank(
  reranker: EncoderNetwork,
  query: Query,
  fused: Candidate[],
  signal: AbortSignal,
): Promise<Candidate[]> {
  const question = rerankerQuestion(reranker.tokenizer, query.earlier, query.text);
  let [read, best] = [0, -Infinity];
  for (const { passages, clearLogit } of stages) {
    for (const candidate of fused.slice(read, passages)) {
      // The runtime blocks the event loop, and a cancellation arrives through it.
      await setImmediate(undefined, { signal });
      best = Math.max(best, await readCandidate(reranker, question, candidate));
    }
    read = passages;
    if (best >= clearLogit) break;
  }
  const reranked = fused.slice(0, read).sort(byRank);
  // The rest keep their order, below every passage that was read.
  const rest = fused.slice(read);
  const drop = Math.max(0, (rest[0]?.score ?? 0) - Math.min(...reranked.map((candidate) => candidate.score)));
  for (const candidate of rest) candidate.score -= drop;
  return [...reranked, ...rest];
}

/** Reorders a follow-up's best candidates among themselves, by how well each matches the last turn in its context. */
export async function matchLastTurn(
  encoder: EncoderNetwork,
  query: Query,
  reranked: Candidate[],
  signal: AbortSignal,
): Promise<Candidate[]> {
  const best = reranked.slice(0, matchedPassages);
  const matches = await lateInteraction(
    encoder,
    query,
    best.map(({ passage }) => passage),
    signal,
  );
  const worst = Math.min(...matches);
  for (const [at, candidate] of best.entries()) {
    candidate.signals.lastTurn = matches[at]! - worst;
    score(candidate, calibration.reranking);
  }
  return [...best.sort(byRank), ...reranked.slice(matchedPassages)];
}

/** Scores the candidate afresh, and returns the reranker's logit. */
export async function readCandidate(
  reranker: EncoderNetwork,
  question: number[],
  candidate: Candidate,
): Promise<number> {
  const reading = (candidate.reading = await readPassage(reranker, question, candidate.passage));
  candidate.signals.reranker = reading.logit;
  candidate.signals.bestUnit = Math.max(0, ...reading.units.map((unit) => unit.score));
  score(candidate, calibration.reranking);
  return reading.logit;
}

function score(candidate: Candidate, weights: Signals): void {
  candidate.score = weigh({ ...weights, ...preferences }, candidate.signals);
}

function byRank(a: Candidate, b: Candidate): number {
  return (
    Number(b.pinned ?? false) - Number(a.pinned ?? false) ||
    b.score - a.score ||
    a.passage.path.localeCompare(b.passage.path) ||
    a.passage.startLine - b.passage.startLine
  );
}
