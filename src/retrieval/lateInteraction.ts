/** ZeCo2 (Krasakis et al. 2022): a follow-up is encoded with its history, and only its own tokens are matched. */
import { setImmediate } from 'node:timers/promises';
import { framed, passageTokens, tokenVectors } from '../inference/embedding.ts';
import { dot } from '../inference/heads.ts';
import type { EncoderNetwork } from '../inference/networks.ts';
import type { StoredPassage } from '../store/reader.ts';
import { encoderText } from '../store/records.ts';
import type { Query } from './query.ts';
import { questionTokens } from './routing.ts';

/** [CLS] and the control token. */
const frameLength = 2;

/** For each passage, the mean over the last turn's tokens of each one's best cosine. Token vectors are not stored. */
export async function lateInteraction(
  encoder: EncoderNetwork,
  { earlier, text }: Pick<Query, 'earlier' | 'text'>,
  passages: StoredPassage[],
  signal: AbortSignal,
): Promise<number[]> {
  const { ids, turnStart } = questionTokens(encoder.tokenizer, earlier, text);
  const vectorsOf = async (tokens: number[]): Promise<Float32Array[]> =>
    tokenVectors(await encoder.run(tokens), encoder.width);
  const lastTurn = (await vectorsOf(framed(encoder, null, ids))).slice(frameLength + turnStart, -1);
  const scores: number[] = [];
  for (const passage of passages) {
    await setImmediate(undefined, { signal });
    const own = await vectorsOf(passageTokens(encoder, passage.class, encoderText(passage.path, passage)));
    const best = lastTurn.map((token) => Math.max(...own.map((other) => dot(token, other))));
    scores.push(best.reduce((sum, cosine) => sum + cosine, 0) / (best.length || 1));
  }
  return scores;
}
