/** cDPR's input format and pooling: `[CLS] ###class text [SEP]`, read at `[CLS]`. */
import { passageClasses, type PassageClass } from '../protocol/places.ts';
import { dot } from './heads.ts';
import type { EncoderNetwork } from './networks.ts';

type Vocabulary = Pick<EncoderNetwork, 'tokenizer' | 'firstControlToken'>;

const maxPassageTokens = 320;

/** `text` is the passage's title, a newline and its lines. */
export async function embedPassage(
  encoder: EncoderNetwork,
  passageClass: PassageClass,
  text: string,
): Promise<Float32Array> {
  return tokenVector(await encoder.run(passageTokens(encoder, passageClass, text)), 0, encoder.width);
}

export function passageTokens(vocabulary: Vocabulary, passageClass: PassageClass, text: string): number[] {
  return framed(vocabulary, passageClass, vocabulary.tokenizer.encode(text).slice(0, maxPassageTokens));
}

/** A null class is `[unk]`, the control token after the last class's. */
export function framed(
  { tokenizer, firstControlToken }: Vocabulary,
  passageClass: PassageClass | null,
  ids: number[],
): number[] {
  const control = passageClass === null ? passageClasses.length : passageClasses.indexOf(passageClass);
  return [tokenizer.special('[CLS]'), firstControlToken + control, ...ids, tokenizer.special('[SEP]')];
}

export function tokenVectors(hidden: Float32Array, width: number): Float32Array[] {
  return Array.from({ length: hidden.length / width }, (_, position) => tokenVector(hidden, position, width));
}

/** One position of hidden states [tokens, width], at unit length. */
export function tokenVector(hidden: Float32Array, position: number, width: number): Float32Array {
  const row = hidden.subarray(position * width, (position + 1) * width);
  const length = Math.sqrt(dot(row, row));
  return row.map((value) => value / length);
}
