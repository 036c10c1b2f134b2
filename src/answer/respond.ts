/** Decides what to say to a retrieved question: a generated answer, a quotation, or nothing. */
import type { AnswerStats, AskEvent, AskRequest, Claim } from '../protocol/answers.ts';
import { required, type Context } from '../retrieval/context.ts';
import type { Signals } from '../retrieval/linearModel.ts';
import { wholeQuestion } from '../retrieval/query.ts';
import { rerank } from '../retrieval/ranking.ts';
import { retrieve, type Retrieval } from '../retrieval/retrieve.ts';
import { asMeant } from '../retrieval/spelling.ts';
import { compose } from './compose.ts';
import { answerConfidence, answerSignals, mayReplaceQuotation, thresholds } from './confidence.ts';
import { maxSources, readCandidates, type Excerpt, type Source } from './evidence.ts';
import type { Asked } from './exactCheck.ts';
import { questionGrounds, summaryGrounds, type Grounds } from './grounds.ts';
import { quotedClaim } from './quotation.ts';
import { scriptAnswer } from './scripts.ts';
import { contenders, addExtractions } from './selector.ts';
import type { Writer } from './writer.ts';

export interface Response {
  /** Empty when Footnote abstains. */
  sentences: Claim[];
  withheld: Claim[];
  /** What was selected for the prompt, and the part of the evidence that the sentences cite. */
  excerpts: Excerpt[];
  cited: Excerpt[];
  quoted: boolean;
  confidence: number;
  /** What the confidence of the first generated sentence was computed from. */
  signals?: Signals;
}

export interface Turn {
  request: AskRequest;
  retrieval: Retrieval;
  writer: Writer;
  onEvent: (event: AskEvent) => void;
  stats: AnswerStats;
  signal: AbortSignal;
}

export async function respond(context: Context, turn: Turn): Promise<Response> {
  const { request, retrieval, writer, onEvent, stats, signal } = turn;
  const { query, summary } = retrieval;
  const nothing: Response = { sentences: [], withheld: [], excerpts: [], cited: [], quoted: false, confidence: 0 };
  const script = await scriptAnswer(request, retrieval, context.workspace);
  if (script) return { ...nothing, sentences: [script], quoted: true, confidence: 1 };

  const extractor = required(await context.networks.encoder('extractor'));
  const asked = askedOf(context, retrieval);
  const sources = contenders(retrieval.candidates);
  if (!summary) await addExtractions(extractor, query, sources, signal);
  if (sources.length === 0) return nothing;

  const first = summary ? summaryGrounds(retrieval) : questionGrounds(query, sources, asked);
  const response = { ...nothing, excerpts: first.excerpts, confidence: first.confidence };
  const guard = request.guard ?? context.settings.guard;
  const threshold = guard === 'off' || summary ? 0 : (context.settings.abstainThreshold ?? thresholds.abstain);
  if (first.excerpts.length === 0 || first.confidence < threshold) return response;
  if (writer.calibrated && guard !== 'off' && first.isBestQuoted) return quoting(response, first);

  let grounds = first;
  const retrieveFor = async (draft: string): Promise<Grounds | undefined> => {
    const fresh = await freshGrounds(context, turn, sources, draft);
    if (!fresh || fresh.confidence <= first.confidence) return undefined;
    return (grounds = fresh);
  };
  const sentences = compose({
    writer,
    verifier: required(await context.networks.encoder('verifier')),
    prompt: { excerpts: first.excerpts, hint: first.hint, earlier: query.earlier, question: asMeant(query) },
    asked,
    retrieveFor: guard === 'off' || summary ? undefined : retrieveFor,
    onDraft(text) {
      if (guard !== 'strict') onEvent({ type: 'draft', text });
    },
    stats,
    signal,
  });
  for await (const { sentence, ...checked } of sentences) {
    const { claim } = checked;
    if (guard === 'strict' && claim.verdict !== 'supported') {
      response.withheld.push(claim);
      continue;
    }
    if (response.sentences.length === 0) {
      response.signals = grounds.findings && answerSignals(grounds.findings, sentence, checked);
      if (!response.signals) response.confidence = claim.support;
      else if (writer.calibrated) response.confidence = answerConfidence(response.signals);
      if (threshold > 0 && !mayReplaceQuotation(response.confidence, grounds.confidence, threshold)) break;
      // The model was fitted on supported sentences only.
      if (claim.verdict !== 'supported') response.confidence *= claim.support;
    }
    response.sentences.push(claim);
    if (claim.verdict === 'supported') response.cited.push(...checked.cited);
    onEvent({ type: 'sentence', claim });
  }
  return response.sentences.length > 0 || guard === 'off' ? response : quoting(response, grounds);
}

function quoting(response: Response, { quotable, confidence }: Grounds): Response {
  if (!quotable) return response;
  return { ...response, sentences: [quotedClaim(quotable)], cited: [quotable], quoted: true, confidence };
}

export function askedOf({ workspace }: Context, { query }: Retrieval): Asked {
  const reader = workspace.reader();
  return { question: wholeQuestion(query), exists: (name) => reader.passageFrequency(name) > 0 };
}

/** FLARE: the draft finds the passages, but the question judges them, so that a wrong draft cannot vouch for itself. */
async function freshGrounds(
  context: Context,
  { request, retrieval, signal }: Turn,
  before: Source[],
  draft: string,
): Promise<Grounds | undefined> {
  const { query } = retrieval;
  const question = `${draft} ${query.text}`.slice(0, 1000);
  const found = await retrieve(context, { ...request, question, history: [], depth: 'fused', top: maxSources }, signal);
  const unseen = found.candidates
    .slice(0, maxSources)
    .filter(({ passage }) => !before.some((source) => source.passage.id === passage.id));
  const reranker = required(await context.networks.encoder('reranker'));
  const best = readCandidates(await rerank(reranker, query, unseen, signal)).find(({ reading }) => reading.logit > 0);
  if (!best) return undefined;
  const extractor = required(await context.networks.encoder('extractor'));
  await addExtractions(extractor, query, [best], signal);
  const grounds = questionGrounds(
    query,
    [...before, { ...best, score: before[0]!.score }],
    askedOf(context, retrieval),
  );
  return grounds.quotable!.passage === best.passage ? grounds : undefined;
}
