/** The cross-encoder: one pass says whether a passage answers the question, and which of its units do. */
import { passageTitle, type Passage } from '../documents/passage.ts';
import { linear } from '../inference/heads.ts';
import type { EncoderNetwork, Tokenizer } from '../inference/networks.ts';
import { maxFirstTokens, pieceTokens, readPair, type PieceTokens } from '../inference/pairs.ts';
import type { Extraction } from './extractor.ts';
import { splitUnits, type Unit } from './units.ts';

const maxEarlierTokens = 48;
/** As in training. */
const headDropout = 0.1;

export interface Reading {
  /** Log-odds against "no passage answers". */
  logit: number;
  /** The logit's standard deviation under dropout in the head. */
  uncertainty: number;
  units: (Unit & { score: number; extraction?: Extraction })[];
}

export async function readPassage(
  reranker: EncoderNetwork,
  question: number[],
  passage: Passage & { path: string },
  units = splitUnits(passage),
): Promise<Reading> {
  const { pooled, pieces } = await readPair(reranker, question, rerankerPassage(reranker.tokenizer, passage, units));
  return {
    logit: linear(reranker, 'verdict', pooled)[0]!,
    uncertainty: dropoutDeviation(reranker.heads.get('verdict.weight')!.data, pooled),
    units: units.map((unit, index) => ({ ...unit, score: pieces[index + 1]! })),
  };
}

export function rerankerQuestion(tokenizer: Tokenizer, earlier: string[], text: string): number[] {
  const context = earlier.length > 0 ? tokenizer.encode(`${earlier.join(' ')} >>`).slice(-maxEarlierTokens) : [];
  return [...context, ...tokenizer.encode(text)].slice(0, maxFirstTokens);
}

/** The title is the first piece, and each unit another. */
export function rerankerPassage(
  tokenizer: Tokenizer,
  passage: { path: string; trail: string[] },
  units: Unit[],
): PieceTokens {
  return pieceTokens(tokenizer, [`${passageTitle(passage.path, passage.trail)} :`, ...units.map(({ text }) => text)]);
}

/**
 * What Monte Carlo dropout (Cohen et al. 2021) converges to. The layer after the dropout is linear, so no sampling is
 * needed: Var = p / (1 - p) * sum (w_i x_i)^2.
 */
export function dropoutDeviation(weights: Float32Array, inputs: Float32Array): number {
  return Math.sqrt(headDropout / (1 - headDropout)) * Math.hypot(...inputs.map((input, i) => input * weights[i]!));
}
