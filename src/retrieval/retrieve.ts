/** The way from a question to ranked passages, which searching, asking and verifying share. */
import type { SearchRequest } from '../protocol/search.ts';
import type { StoredPassage } from '../store/reader.ts';
import { gatherCandidates, type Candidate } from './candidates.ts';
import { collapseCopies } from './collapse.ts';
import type { Context } from './context.ts';
import {
  framePassages,
  isDefinitionAsked,
  pointedPassages,
  preferredPackage,
  wantedClasses,
  withBuffer,
} from './pointers.ts';
import { checkQuestion, understand, type Query } from './query.ts';
import { fuse, matchLastTurn, rerank } from './ranking.ts';
import { overlaps } from './spans.ts';

export interface Retrieval {
  query: Query;
  /** Best first. */
  candidates: Candidate[];
  /** The question asks for a summary of the pinned passages: the editor's text, a name's definition, or the project. */
  summary: boolean;
}

export const defaultTop = 10;
const minCandidates = 30;
/** A file that is being written all the time must not hold up the answer. */
const maxRounds = 4;

export async function retrieve(context: Context, request: SearchRequest, signal: AbortSignal): Promise<Retrieval> {
  checkQuestion(request);
  const { workspace, networks, settings } = context;
  const encoder = request.depth === 'keywords' ? undefined : await networks.encoder('encoder');
  const query = await understand(request, workspace.reader(), encoder, settings.classThreshold);
  signal.throwIfAborted();

  // What is about to be shown is checked against the disk, since watchers miss changes.
  for (let round = 1; ; round++) {
    const retrieval = await rank(context, request, query, signal);
    const shown = retrieval.candidates.slice(0, request.top ?? defaultTop).map(({ passage }) => passage);
    if (!(await workspace.refresh(shown.map(({ root, path }) => ({ root, path })))) || round === maxRounds)
      return retrieval;
  }
}

async function rank(
  { workspace, networks }: Context,
  request: SearchRequest,
  query: Query,
  signal: AbortSignal,
): Promise<Retrieval> {
  const pointed = await pointedPassages(request, workspace);
  const { pinned, considered, buffer, scope } = pointed;
  const reader = workspace.reader();
  const nearPackage = preferredPackage(request, reader);
  let found = gatherCandidates(query, reader, scope, nearPackage);
  if (request.editor && buffer) found = withBuffer(found, request.editor, buffer);
  const classes = wantedClasses(request);
  for (const candidate of found) {
    if (isDefinitionAsked(query, candidate)) candidate.pinned = true;
    candidate.signals.nearPackage = Number(nearPackage !== undefined && candidate.passage.package === nearPackage);
    candidate.signals.wantedClass = Number(classes.includes(candidate.passage.class));
  }
  const limit = Math.max(request.top ?? 0, minCandidates);
  const fused = collapseCopies(fuse(found, query.route !== undefined), limit, nearPackage);

  const roots = [...new Set(found.map(({ passage }) => passage.root))];
  const leading = [...pinned, ...(scope ? [] : framePassages(query, reader, roots))];
  const reranker = (request.depth ?? 'reranked') === 'reranked' ? await networks.encoder('reranker') : undefined;
  // The index knows nothing of these, so they borrow the best candidate's signals and the reranker decides.
  const outside = (passage: StoredPassage): Candidate => ({
    passage,
    signals: { ...fused[0]?.signals },
    score: fused[0]?.score ?? 0,
    clueMatches: [],
    copies: [],
  });
  const candidates = [
    ...leading.map((passage): Candidate => ({ ...outside(passage), pinned: true })),
    ...(reranker ? considered.map(outside) : []),
    ...fused.filter(({ passage }) => !leading.some((other) => overlaps(other, passage))),
  ];
  const summary = pointed.summary || (query.earlier.length === 0 && fused.some((candidate) => candidate.pinned));
  if (!reranker) return { query, candidates, summary };
  const reranked = await rerank(reranker, query, candidates, signal);
  const encoder = query.earlier.length > 0 && (await networks.encoder('encoder'));
  return { query, candidates: encoder ? await matchLastTurn(encoder, query, reranked, signal) : reranked, summary };
}
