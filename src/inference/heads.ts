/** The small trained layers on top of an encoder's hidden states. */
import type { EncoderNetwork } from './networks.ts';

/** y = Wx + b, for the head `name` of the network's part. */
export function linear(network: EncoderNetwork, name: string, input: Float32Array): Float32Array {
  const weight = network.heads.get(`${name}.weight`);
  const bias = network.heads.get(`${name}.bias`);
  if (!weight || !bias) throw new Error(`The trained part has no head "${name}".`);
  return bias.data.map((offset, row) => offset + dot(weight.data.subarray(row * input.length), input));
}

/** Over the length of `b`. */
export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < b.length; i++) sum += a[i]! * b[i]!;
  return sum;
}

export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

export function logSumExp(logits: number[]): number {
  const largest = Math.max(...logits);
  return largest + Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit - largest), 0));
}

export function softmax(logits: ArrayLike<number>): number[] {
  const largest = Math.max(...Array.from(logits));
  const weights = Array.from(logits, (logit) => Math.exp(logit - largest));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}
