/** The question side of cDPR: `[CLS] ###class earlier turns [SEP] question [SEP]`, and the heads that read it. */
import { framed, tokenVector } from '../inference/embedding.ts';
import { linear, sigmoid } from '../inference/heads.ts';
import type { EncoderNetwork, Tokenizer } from '../inference/networks.ts';
import type { PassageClass } from '../protocol/places.ts';

const maxQuestionTokens = 128;
const maxEarlierTokens = 64;
export const maxEarlierTurns = 3;
/** A short question looks like a follow-up, so without a word that points back the head must be all but sure. */
const followUpThresholds = { refersBack: 0.3, plain: 0.97 };

export function refersBack(question: string): boolean {
  return /^\W*(and|but|what about|how about)\b|\b(it|its|that|them|those)\b/i.test(question);
}

/** The tokens between the control token and the last [SEP]; the last turn starts at `turnStart`. */
export function questionTokens(
  tokenizer: Tokenizer,
  earlier: string[],
  text: string,
): { ids: number[]; turnStart: number } {
  const context =
    earlier.length > 0
      ? [...tokenizer.encode(earlier.join(' ')).slice(-maxEarlierTokens), tokenizer.special('[SEP]')]
      : [];
  return { ids: [...context, ...tokenizer.encode(text).slice(0, maxQuestionTokens)], turnStart: context.length };
}

/** Retrieval reads the `vector` at [CLS]; the heads read the `state` at the control token. */
export interface Embedded {
  vector: Float32Array;
  state: Float32Array;
}

export async function embedQuestion(
  encoder: EncoderNetwork,
  passageClass: PassageClass | null,
  earlier: string[],
  text: string,
): Promise<Embedded> {
  const { ids } = questionTokens(encoder.tokenizer, earlier, text);
  const hidden = await encoder.run(framed(encoder, passageClass, ids));
  return { vector: tokenVector(hidden, 0, encoder.width), state: tokenVector(hidden, 1, encoder.width) };
}

/** Walks back through the thread while each turn leans on the one before it. A change of topic ends the walk. */
export async function turnsLeanedOn(encoder: EncoderNetwork, history: string[], text: string): Promise<string[]> {
  const earlier: string[] = [];
  for (const turn of history.slice(-maxEarlierTurns).reverse()) {
    const later = earlier[0] ?? text;
    const { state } = await embedQuestion(encoder, null, [turn], later);
    const threshold = followUpThresholds[refersBack(later) ? 'refersBack' : 'plain'];
    if (sigmoid(linear(encoder, 'follow_up', state)[0]!) < threshold) break;
    earlier.unshift(turn);
  }
  return earlier;
}

export interface Route {
  class: PassageClass | null;
  vector: Float32Array;
  /** The vector under `[unk]`. It is searched too, so that a wrong class cannot hide the answer. */
  neutralVector: Float32Array;
}

/** `choose` names the class from the question's reading under `[unk]`. */
export async function route(
  encoder: EncoderNetwork,
  earlier: string[],
  text: string,
  choose: (neutral: Embedded) => PassageClass | null,
): Promise<Route> {
  const neutral = await embedQuestion(encoder, null, earlier, text);
  const passageClass = choose(neutral);
  const { vector } = passageClass ? await embedQuestion(encoder, passageClass, earlier, text) : neutral;
  return { class: passageClass, vector, neutralVector: neutral.vector };
}
