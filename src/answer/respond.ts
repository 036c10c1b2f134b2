/** Decides what to say to a retrieved question: a generated answer, a quotation, or nothing. */
import type { AnswerStats, AskEvent, AskRequest, Claim } from '../protocol/answers.ts';
import { FootnoteError } from '../protocol/errors.ts';
import type { Context } from '../retrieval/context.ts';
import type { Signals } from '../retrieval/linearModel.ts';
import { wholeQuestion } from '../retrieval/query.ts';
import { rerank } from '../retrieval/ranking.ts';
import { retrieve, type Retrieval } from '../retrieval/retrieve.ts';
import { asMeant } from '../retrieval/spelling.ts';
import { compose } from './compose.ts';
import { answerConfidence, answerSignals, evidenceConfidence, evidenceSignals, thresholds } from './confidence.ts';
import {
  maxSources,
  promptBudget,
  rankUnits,
  readCandidates,
  selectEvidence,
  wholeEvidence,
  type Excerpt,
} from './evidence.ts';
import { quotedClaim } from './quotation.ts';
import { remoteWriter } from './remoteWriter.ts';
import { localWriter, type Writer } from './writer.ts';

export interface Response {
  /** Empty when Footnote abstains. */
  sentences: Claim[];
  withheld: Claim[];
  /** What was selected for the prompt, and the part of the evidence that the sentences cite. */
  excerpts: Excerpt[];
  cited: Excerpt[];
  quoted: boolean;
  confidence: number;
  /** What the confidence was computed from. */
  signals: Signals;
}

export interface Turn {
  request: AskRequest;
  retrieval: Retrieval;
  writer: Writer;
  onEvent: (event: AskEvent) => void;
  stats: AnswerStats;
  signal: AbortSignal;
}

const quoteBudget = 320;
/** A reader, unlike the generator, is not served by long shots. */
const quoteShare = 0.12;

export async function chooseWriter({ networks, settings, editorModel }: Context, request: AskRequest): Promise<Writer> {
  if (settings.remoteGenerator) return remoteWriter(settings.remoteGenerator, settings, editorModel);
  return localWriter(required(await networks.decoder()), request.mode ?? settings.mode);
}

export function required<Network>(network: Network | undefined): Network {
  if (network) return network;
  throw new FootnoteError(
    'models-missing',
    'This needs the models, which are not available yet. Download them; keyword search works meanwhile.',
  );
}

export async function respond(context: Context, turn: Turn): Promise<Response> {
  const { request, retrieval, writer, onEvent, stats, signal } = turn;
  const { query, summary } = retrieval;
  const verifier = required(await context.networks.encoder('verifier'));
  const excerpts = evidenceFor(retrieval);
  const response: Response = {
    sentences: [],
    withheld: [],
    excerpts,
    cited: [],
    quoted: false,
    confidence: 0,
    signals: {},
  };
  if (excerpts.length === 0) return response;

  const guard = request.guard ?? context.settings.guard;
  // A summary's subject is given, however unlike the question it reads.
  const threshold = guard === 'off' || summary ? 0 : (context.settings.abstainThreshold ?? thresholds.abstain);
  const reader = context.workspace.reader();
  const asked = {
    question: wholeQuestion(query),
    exists: (name: string) => reader.passageFrequency(name) > 0,
  };
  const evidence = (response.signals = evidenceSignals(retrieval, asked));
  const quoteConfidence = (response.confidence = evidenceConfidence(evidence));
  if (quoteConfidence < threshold * thresholds.evidenceShare) return response;

  const sentences = compose({
    writer,
    verifier,
    prompt: { excerpts, earlier: query.earlier, question: asMeant(query) },
    asked,
    retrieveFor: guard === 'off' || summary ? undefined : (draft) => freshEvidence(context, turn, excerpts, draft),
    onDraft(text) {
      if (guard !== 'strict') onEvent({ type: 'draft', text });
    },
    stats,
    signal,
  });
  for await (const { sentence, ...checked } of sentences) {
    if (guard === 'strict' && checked.claim.verdict !== 'supported') {
      response.withheld.push(checked.claim);
      continue;
    }
    if (response.sentences.length === 0) {
      response.signals = answerSignals(evidence, sentence, checked, excerpts, asked);
      if (summary) response.confidence = checked.claim.support;
      else if (writer.calibrated) response.confidence = answerConfidence(response.signals);
      if (response.confidence < threshold) break;
      // Our small generator often words a neighbouring fact. The selector is right more often, so its choice is quoted.
      const isChallenged = writer.calibrated && threshold > 0 && quoteConfidence >= threshold && stats.retries === 0;
      if (isChallenged && checked.claim.verdict === 'supported' && !citesBestUnit(retrieval, checked.cited)) break;
      // The model was fitted on supported sentences only.
      if (checked.claim.verdict !== 'supported') response.confidence *= checked.claim.support;
    }
    response.sentences.push(checked.claim);
    if (checked.claim.verdict === 'supported') response.cited.push(...checked.cited);
    onEvent({ type: 'sentence', claim: checked.claim });
  }
  const mayQuote = guard !== 'off' && (summary ? excerpts[0]!.passage.kind === 'prose' : quoteConfidence >= threshold);
  if (response.sentences.length > 0 || !mayQuote) return response;
  const { claim, excerpt } = quotation(retrieval);
  return { ...response, sentences: [claim], cited: [excerpt], quoted: true, confidence: summary ? 1 : quoteConfidence };
}

function evidenceFor({ query, candidates, summary }: Retrieval, budget = promptBudget, minShare?: number): Excerpt[] {
  const read = readCandidates(candidates);
  if (!summary) return selectEvidence(read, wholeQuestion(query), budget, minShare);
  const subject = read.filter(({ pinned }) => pinned).sort((a, b) => a.passage.startLine - b.passage.startLine);
  return wholeEvidence(subject, budget * 1.5);
}

function citesBestUnit({ query, candidates }: Retrieval, cited: Excerpt[]): boolean {
  const [best] = rankUnits(readCandidates(candidates), wholeQuestion(query));
  return cited.some(({ units }) => units.includes(best!.unit));
}

/** The best evidence of the best passage, in the source's own words. */
export function quotation(retrieval: Retrieval): { claim: Claim; excerpt: Excerpt } {
  const candidates = readCandidates(retrieval.candidates).slice(0, retrieval.summary ? undefined : 1);
  const excerpt = evidenceFor({ ...retrieval, candidates }, quoteBudget, quoteShare)[0] ?? evidenceFor(retrieval)[0]!;
  return { claim: quotedClaim(excerpt), excerpt };
}

/** FLARE: the draft finds the passages, but the question judges them, so that a wrong draft cannot vouch for itself. */
async function freshEvidence(
  context: Context,
  { request, retrieval, signal }: Turn,
  before: Excerpt[],
  draft: string,
): Promise<Excerpt[] | undefined> {
  const question = `${draft} ${retrieval.query.text}`.slice(0, 1000);
  const found = await retrieve(context, { ...request, question, history: [], depth: 'fused', top: maxSources }, signal);
  const reranker = required(await context.networks.encoder('reranker'));
  const read = await rerank(reranker, retrieval.query, found.candidates.slice(0, maxSources), signal);
  const excerpts = selectEvidence(readCandidates(read), wholeQuestion(retrieval.query), promptBudget);
  const [best] = excerpts;
  return best && best.reading.logit > 0 && best.passage.id !== before[0]!.passage.id ? excerpts : undefined;
}
