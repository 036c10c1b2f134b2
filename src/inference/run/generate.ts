/** Greedy decoding, sped up by drafts that are copied from the evidence and verified in one step. */
import type { DecodedToken, DecodeRequest } from '../networks.ts';
import type { Sequence } from './decoderSession.ts';

/** A longer match is likelier to go on, and a drafted token costs a fraction of a step. */
const draftPerMatchedToken = 3;
const maxDraftTokens = 15;

/** Ends at a stop token, at `maxTokens`, or when the sequence is `maxLength` long. */
export async function* generateTokens(
  { context, lead, maxTokens, stopTokens, draftSource, signal }: DecodeRequest,
  maxLength: number,
  predict: (sequence: Sequence) => Promise<DecodedToken[]>,
): AsyncGenerator<DecodedToken> {
  const tokens = [...context, ...lead];
  const end = Math.min(maxLength, tokens.length + maxTokens);
  while (tokens.length < end) {
    const draft = lookUpDraft(tokens, draftSource).slice(0, end - tokens.length - 1);
    const picks = await predict({
      tokens: [...tokens, ...draft],
      contextLength: context.length,
      count: draft.length + 1,
      signal,
    });
    // Each pick was made after the drafted tokens before it, so it stands only while they were all right.
    for (const [index, pick] of picks.entries()) {
      signal.throwIfAborted();
      if (stopTokens.includes(pick.id)) return;
      tokens.push(pick.id);
      yield pick;
      if (pick.id !== draft[index]) break;
    }
  }
}

/** What follows the longest match of the end of `tokens` in `source`; of equal matches, the first. */
export function lookUpDraft(tokens: number[], source: number[]): number[] {
  let best = { matched: 0, next: 0 };
  for (let next = 1; next < source.length; next++) {
    const limit = Math.min(next, tokens.length, 32);
    let matched = 0;
    while (matched < limit && source[next - 1 - matched] === tokens[tokens.length - 1 - matched]) matched++;
    if (matched > best.matched) best = { matched, next };
  }
  return source.slice(best.next, best.next + Math.min(maxDraftTokens, draftPerMatchedToken * best.matched));
}
