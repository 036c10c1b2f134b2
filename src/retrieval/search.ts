/** Search as the shells see it. */
import { sigmoid } from '../inference/heads.ts';
import type { SearchRequest, SearchResponse, SearchResult } from '../protocol/search.ts';
import type { Context } from './context.ts';
import { checkQuestion, describeQuery } from './query.ts';
import type { Reading } from './reranker.ts';
import { defaultTop, retrieve, type Retrieval } from './retrieve.ts';
import { placeOf } from './spans.ts';
import { withLastWordFinished } from './spelling.ts';

/** Below this, the words that match say more than the reranker's guess. */
const minUnitScore = 0.25;
const gistUnits = 3;

export async function search(context: Context, request: SearchRequest, signal: AbortSignal): Promise<SearchResponse> {
  const started = performance.now();
  checkQuestion(request);
  const question = request.typing
    ? withLastWordFinished(request.question, context.workspace.reader())
    : request.question;
  const retrieval = await retrieve(context, { ...request, question }, signal);
  return {
    results: searchResults(retrieval, request.top ?? defaultTop),
    ...describeQuery(retrieval.query),
    ms: Math.round(performance.now() - started),
  };
}

export function searchResults({ query, candidates }: Retrieval, top: number): SearchResult[] {
  // A result bears out a clue when it is nearer to it than the candidates are on average.
  const compared = candidates.filter(({ clueMatches }) => clueMatches.length > 0);
  const usual = query.clues.map(
    (_, clue) => compared.reduce((sum, { clueMatches }) => sum + clueMatches[clue]!, 0) / compared.length,
  );
  return candidates.slice(0, top).map(({ passage, score, copies, clueMatches, reading }) => ({
    ...placeOf(passage),
    text: passage.text,
    score,
    gist: reading && gistOf(reading),
    trail: passage.trail,
    class: passage.class,
    package: passage.package,
    alsoIn: copies.map(placeOf),
    clues:
      clueMatches.length > 0
        ? query.clues.map(({ text }, clue) => ({ text, matched: clueMatches[clue]! > usual[clue]! }))
        : undefined,
  }));
}

/** From the likeliest unit on, by the extractor if it has read the passage. */
function gistOf({ units }: Reading): string | undefined {
  const scores = units.map(({ extraction, score }) => (extraction ? sigmoid(extraction.evidence) : score));
  const best = Math.max(...scores);
  if (best < minUnitScore) return undefined;
  const shown = units.slice(scores.indexOf(best)).slice(0, gistUnits);
  return shown.map(({ text }) => text.trim()).join(' ');
}
