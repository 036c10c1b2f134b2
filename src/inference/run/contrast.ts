/** Two-pass anti-expert decoding (induce-then-contrast, Zhang et al. 2023). */
import type { DecodedToken } from '../networks.ts';

const baseWeight = 2;
const plausibleShare = 0.1;

/**
 * The argmax of 2 log p_base - log p_anti among the tokens with p_base >= 0.1 max p_base, with its p_base.
 * Logits serve as well as log-probabilities, since the two differ by a constant.
 */
export function pickByContrast(base: Float32Array, antiExpert: Float32Array): DecodedToken {
  const largest = base.reduce((a, b) => Math.max(a, b));
  let best = { id: 0, score: -Infinity, share: 0 };
  let total = 0;
  for (let id = 0; id < base.length; id++) {
    const share = Math.exp(base[id]! - largest);
    const score = baseWeight * base[id]! - antiExpert[id]!;
    total += share;
    if (share >= plausibleShare && score > best.score) best = { id, score, share };
  }
  return { id: best.id, probability: best.share / total };
}
