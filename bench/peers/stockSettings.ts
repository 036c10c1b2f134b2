/** Everything that decides what the stock recipe answers. Saved vectors and answers are keyed by it. */
import { createHash } from 'node:crypto';

export const stockSettings = {
  chunkTokens: 500,
  embedder: 'Xenova/all-MiniLM-L6-v2',
  /** The quantised file, which is the one that Continue ships. */
  embedderType: 'q8',
  candidates: 50,
  /** The k of reciprocal rank fusion. */
  fusionDamping: 60,
  promptChunks: 5,
  generator: 'HuggingFaceTB/SmolLM2-360M-Instruct',
  maxNewTokens: 160,
  system: 'You answer questions about a software project, using excerpts from its files.',
  instruction:
    'Answer the question briefly, using the excerpts above. If they do not hold the answer, say "I don\'t know".',
} as const;

export function fingerprint(...values: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(values)).digest('hex').slice(0, 16);
}
