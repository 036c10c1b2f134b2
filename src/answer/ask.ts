/** Asking as the shells see it: sources at once, then checked sentences, then the whole answer. */
import { softmax } from '../inference/heads.ts';
import type { Answer, AnswerStats, AskEvent, AskRequest } from '../protocol/answers.ts';
import type { IndexProgress } from '../protocol/status.ts';
import { required, type Context } from '../retrieval/context.ts';
import { checkQuestion, describeQuery } from '../retrieval/query.ts';
import { retrieve, type Retrieval } from '../retrieval/retrieve.ts';
import { searchResults } from '../retrieval/search.ts';
import { asMeant } from '../retrieval/spelling.ts';
import { isIdentifier, tellingWords } from '../retrieval/words.ts';
import type { IndexReader } from '../store/reader.ts';
import { joinAnswers, questionParts } from './compound.ts';
import { describeConfidence, thresholds } from './confidence.ts';
import { crossCheck } from './crossCheck.ts';
import { maxSources, readCandidates } from './evidence.ts';
import { citationsOf } from './guard.ts';
import { notesOn } from './notes.ts';
import { respond } from './respond.ts';
import { joinClaims } from './sentences.ts';
import { chooseWriter } from './writer.ts';

const greeting =
  /^\s*(hi|hello|hey|thanks|thank you|good (morning|afternoon|evening)|help)( there| footnote)?[\s!.?]*$/i;
const hint = 'Ask about this workspace: what an option defaults to, how to do something, or what an error means.';
const refused = 'The generator says that the passages found do not answer this.';

/** The reranker's log-odds from which a passage most likely answers. */
const promisingLogit = 2;

export async function ask(
  context: Context,
  request: AskRequest,
  onEvent: (event: AskEvent) => void,
  signal: AbortSignal,
): Promise<Answer> {
  checkQuestion(request);
  const parts = questionParts(request.question);
  const answers: Answer[] = [];
  for (const [at, question] of parts.entries()) {
    const history = [...(request.history ?? []), ...parts.slice(0, at)];
    answers.push(await askOne(context, { ...request, question, history }, onEvent, signal));
  }
  return answers.length > 1 ? joinAnswers(parts, answers) : answers[0]!;
}

async function askOne(
  context: Context,
  request: AskRequest,
  onEvent: (event: AskEvent) => void,
  signal: AbortSignal,
): Promise<Answer> {
  const started = performance.now();
  const stats = emptyStats();
  const writer = chooseWriter(context, request.mode);
  const nothing: Answer = {
    outcome: 'abstained',
    answer: hint,
    quoted: false,
    confidence: 0,
    confidenceNote: '',
    sentences: [],
    withheld: [],
    notes: [],
    caveats: [],
    choices: [],
    sources: [],
    understanding: { meaning: request.question, corrections: [], class: null, terms: [] },
    mode: writer.mode,
    device: 'cpu',
    ms: 0,
    stats,
  };
  if (greeting.test(request.question)) return nothing;

  const retrieval = await retrieve(context, { ...request, top: maxSources }, signal);
  const understanding = describeQuery(retrieval.query);
  stats.retrieveMs = performance.now() - started;
  onEvent({ type: 'sources', sources: searchResults(retrieval, maxSources), understanding });

  const response = await respond(context, { request, retrieval, writer, onEvent, stats, signal });
  const { sentences, withheld, cited, quoted, confidence } = response;
  const progress = context.workspace.progress();
  const common = {
    ...nothing,
    // The extractor has read them by now, which mends their gists.
    sources: searchResults(retrieval, maxSources),
    understanding,
    withheld,
    confidence,
    evidence: response.excerpts.flatMap(citationsOf),
    choices: choicesFor(request, retrieval),
    device:
      (stats.generatedTokens > 0 && writer.device) || required(await context.networks.encoder('extractor')).device,
  };
  const elapsed = (): number => Math.round(performance.now() - started);
  if (sentences.length === 0) {
    const isUnguarded = (request.guard ?? context.settings.guard) === 'off';
    return {
      ...common,
      answer:
        isUnguarded && stats.generatedTokens > 0
          ? refused
          : notFound(retrieval, confidence, progress, context.workspace.reader()),
      caveats: notSearched(request, progress),
      ms: elapsed(),
    };
  }

  const answer = joinClaims(sentences);
  const elsewhere = await crossCheck(request, answer, cited, context.workspace);
  const disputes = elsewhere.filter(({ kind }) => kind === 'disagreement');
  const caveats = [
    ...(disputes.length > 0
      ? [
          `This answer is what ${cited[0]!.passage.kind === 'code' ? 'the code says' : 'the docs say'}; another source differs.`,
        ]
      : []),
    ...(withheld.length > 0 && !quoted
      ? ['This answer is incomplete: what the sources do not support was withheld.']
      : []),
  ];
  return {
    ...common,
    outcome: 'answered',
    answer,
    quoted,
    confidenceNote: describeConfidence(confidence, {
      disagree: disputes.length > 0,
      incomplete: isIncomplete(progress),
    }),
    sentences,
    notes: [...elsewhere, ...notesOn(request.question, answer, cited, quoted)],
    caveats,
    ms: elapsed(),
  };
}

export function emptyStats(): AnswerStats {
  return { retrieveMs: 0, generateMs: 0, checkMs: 0, promptTokens: 0, generatedTokens: 0, retries: 0 };
}

function notFound(
  { query, candidates }: Retrieval,
  confidence: number,
  { files }: IndexProgress,
  reader: IndexReader,
): string {
  if (files === 0) return 'This workspace has no files that Footnote can read. Open a folder with documents or code.';
  if (confidence >= thresholds.hint) {
    return 'Footnote could not pick out an answer with confidence. The nearest passages may well hold it.';
  }
  const words = tellingWords(asMeant(query));
  const unknown = words.filter(
    (word) => (isIdentifier(word) || words.length <= 3) && reader.passageFrequency(word) === 0,
  );
  return [
    'Footnote found no answer, though it may have missed one.',
    ...(unknown.length > 0 ? [`No indexed file mentions ${unknown.map((word) => `\`${word}\``).join(' or ')}.`] : []),
    ...(candidates.length > 0 ? ['The nearest passages may help.'] : []),
  ].join(' ');
}

function notSearched({ scope }: AskRequest, progress: IndexProgress): string[] {
  const within = scope?.path ?? scope?.package;
  const { skippedFiles } = progress;
  return [
    ...(within ? [`Only ${within} was searched.`] : []),
    ...(isIncomplete(progress)
      ? ['Indexing has not finished, so some passages were not searched, or only by keyword.']
      : []),
    `Not searched: ignored files${skippedFiles > 0 ? ` and ${skippedFiles} skipped, which the index report lists` : ''}.`,
  ];
}

function isIncomplete({ filesToRead, passagesToEmbed }: IndexProgress): boolean {
  return filesToRead > 0 || passagesToEmbed > 0;
}

/** A short question that several differently named passages answer about equally well. */
function choicesFor({ question }: AskRequest, { query, candidates, summary }: Retrieval): string[] {
  if (summary || query.earlier.length > 0 || tellingWords(query.text).length > 3 || candidates[0]?.pinned) return [];
  const read = readCandidates(candidates).slice(0, maxSources);
  const shares = softmax(read.map(({ score }) => score));
  const packages = new Set(read.map(({ passage }) => passage.package));
  const names = read
    .filter(({ reading }, index) => reading.logit > promisingLogit && shares[index]! > shares[0]! / 2)
    .map(({ passage }) =>
      [packages.size > 1 ? passage.package : undefined, passage.trail.at(-1)].filter(Boolean).join(' '),
    )
    .filter((name) => name && !question.toLowerCase().includes(name.toLowerCase()));
  const distinct = [...new Set(names)];
  return distinct.length > 1 ? distinct.map((name) => `${name}: ${question.trim()}`) : [];
}
