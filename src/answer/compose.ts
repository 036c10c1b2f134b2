/** Writes an answer sentence by sentence, checking each as it completes and retrieving afresh for a doubtful one. */
import type { EncoderNetwork } from '../inference/networks.ts';
import type { AnswerStats } from '../protocol/answers.ts';
import type { Asked } from './exactCheck.ts';
import { checkClaim, type Checked } from './guard.ts';
import { refusal, type Prompt } from './prompt.ts';
import { joinClaims, streamSentences, type Sentence } from './sentences.ts';
import type { Writer } from './writer.ts';

type Evidence = Pick<Prompt, 'excerpts' | 'hint'>;

export interface Composition {
  writer: Writer;
  verifier: EncoderNetwork;
  prompt: Omit<Prompt, 'answerSoFar'>;
  asked: Asked;
  /** Evidence found with a doubtful sentence as the query; undefined if it holds nothing new. Absent: no retries. */
  retrieveFor?: (draft: string) => Promise<Evidence | undefined>;
  onDraft: (text: string) => void;
  stats: AnswerStats;
  signal: AbortSignal;
}

export type CheckedSentence = Checked & { sentence: Sentence };

/** FLARE's two thresholds: a token below `unsure` triggers retrieval, and those below `masked` stay out of the query. */
const flare = { unsure: 0.08, masked: 0.4 };
const refuses = new RegExp(
  `^\\W*(${refusal.slice(0, -1)}|I (do not|don't) know|the sources? (do|does)( not|n't))`,
  'i',
);

/** Yields every sentence that was written, supported or not. A refusal or a repetition ends the answer. */
export async function* compose(
  composition: Composition,
  written: CheckedSentence[] = [],
): AsyncIterable<CheckedSentence> {
  const { writer, verifier, prompt, asked, retrieveFor, stats, signal } = composition;
  const answerSoFar = joinClaims(written.map(({ claim }) => claim).filter(({ verdict }) => verdict === 'supported'));
  stats.promptTokens += await writer.promptLength({ ...prompt, answerSoFar });
  const sentences = streamSentences(
    writer.write({ ...prompt, answerSoFar }, signal),
    writer.maxPieces,
    composition.onDraft,
  );

  let retry: { evidence: Evidence; doubted: CheckedSentence } | undefined;
  let resumed = performance.now();
  for await (const sentence of sentences) {
    const completed = performance.now();
    stats.generateMs += completed - resumed;
    stats.generatedTokens += sentence.pieces.length;
    if (refuses.test(sentence.text) || written.some(({ claim }) => claim.text === sentence.text)) return;

    const checked = { ...(await checkClaim(verifier, sentence.text, prompt.excerpts, asked)), sentence };
    stats.checkMs += performance.now() - completed;
    if (sentence.cutOff)
      checked.claim = { ...checked.claim, verdict: 'unsupported', citations: [], reason: 'It was cut off.' };
    const doubtful =
      checked.claim.verdict !== 'supported' || sentence.pieces.some(({ probability }) => probability < flare.unsure);
    const evidence = doubtful && !sentence.cutOff ? await retrieveFor?.(surePart(sentence)) : undefined;
    if (evidence) {
      retry = { evidence, doubted: checked };
      break;
    }
    written.push(checked);
    yield checked;
    resumed = performance.now();
  }
  if (!retry) return;

  // The first stream is closed by now, which frees the decoder for the second.
  stats.retries++;
  const { excerpts, hint } = retry.evidence;
  let replaced = false;
  for await (const again of compose(
    { ...composition, prompt: { ...prompt, excerpts, hint }, retrieveFor: undefined },
    written,
  )) {
    if (!replaced && again.claim.verdict !== 'supported') break;
    replaced = true;
    yield again;
  }
  if (replaced) return;
  written.push(retry.doubted);
  yield retry.doubted;
  if (retry.doubted.claim.verdict === 'supported') yield* compose({ ...composition, retrieveFor: undefined }, written);
}

function surePart({ pieces }: Sentence): string {
  return pieces.map(({ text, probability }) => (probability < flare.masked ? ' ' : text)).join('');
}
