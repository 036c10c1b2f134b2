/** The input of the reranker and the verifier: `[CLS] first [SEP] piece piece … [SEP]`, with a score for each piece. */
import { linear, sigmoid } from './heads.ts';
import type { EncoderNetwork, Tokenizer } from './networks.ts';

export const maxFirstTokens = 112;
const maxPieceTokens = 384;

export interface PieceTokens {
  ids: number[];
  /** Tokens in each piece; 0 for those past the limit. */
  lengths: number[];
}

export interface PairReading {
  /** tanh of the pooler at [CLS]: what the last layer of the head reads. */
  pooled: Float32Array;
  /** Each piece's probability of being evidence. */
  pieces: number[];
}

export function pieceTokens(tokenizer: Tokenizer, pieces: string[]): PieceTokens {
  const ids: number[] = [];
  const lengths = pieces.map((piece) => {
    const room = maxPieceTokens - ids.length;
    // No token is longer than this many characters, so the rest cannot fit.
    const taken = room > 0 ? tokenizer.encode(piece.slice(0, room * 20)).slice(0, room) : [];
    ids.push(...taken);
    return taken.length;
  });
  return { ids, lengths };
}

export async function readPair(network: EncoderNetwork, first: number[], second: PieceTokens): Promise<PairReading> {
  const { tokenizer, width } = network;
  const head = [tokenizer.special('[CLS]'), ...first, tokenizer.special('[SEP]')];
  const ids = [...head, ...second.ids, tokenizer.special('[SEP]')];
  const hidden = await network.run(
    ids,
    ids.map((_, position) => (position < head.length ? 0 : 1)),
  );

  // A piece's logit is the mean of its tokens' logits.
  let position = head.length;
  const pieces = second.lengths.map((length) => {
    const mean = new Float32Array(width);
    for (const end = position + length; position < end; position++) {
      for (let i = 0; i < width; i++) mean[i]! += hidden[position * width + i]! / length;
    }
    return length > 0 ? sigmoid(linear(network, 'piece', mean)[0]!) : 0;
  });
  return { pooled: linear(network, 'pooler', hidden.subarray(0, width)).map(Math.tanh), pieces };
}
