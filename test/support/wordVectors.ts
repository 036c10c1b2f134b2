/** A stand-in for the encoder: texts that share words get near vectors. */
import { crc32 } from 'node:zlib';
import { embedPassage } from '../../src/inference/embedding.ts';
import type { EncoderNetwork } from '../../src/inference/networks.ts';
import type { PassageClass } from '../../src/protocol/places.ts';

export function wordEncoder(width = 32): EncoderNetwork {
  return {
    device: 'cpu',
    width,
    firstControlToken: 2,
    heads: new Map(),
    tokenizer: {
      encode: (text) => (text.toLowerCase().match(/\w+/g) ?? []).map((word) => crc32(word)),
      decode: () => '',
      special: () => 1,
    },
    run: async (ids) =>
      Float32Array.from({ length: width }, (_, at) => ids.reduce((sum, id) => sum + Math.sin(id * (at + 1)), 0)),
  };
}

export function wordVector(text: string, passageClass: PassageClass = 'docs', width?: number): Promise<Float32Array> {
  return embedPassage(wordEncoder(width), passageClass, text);
}
