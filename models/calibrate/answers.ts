/** Fits the evidence selector, the confidence models and the thresholds for abstaining. */
import type { Asked } from '../../bench/inProcess.ts';
import { isRight, scoreAnswers, type Reply } from '../../bench/scoring.ts';
import { emptyStats } from '../../src/answer/ask.ts';
import { answerConfidence, mayReplaceQuotation, thresholds } from '../../src/answer/confidence.ts';
import { maxSources, type Source } from '../../src/answer/evidence.ts';
import { questionGrounds, type Grounds } from '../../src/answer/grounds.ts';
import { quotedClaim } from '../../src/answer/quotation.ts';
import { askedOf, respond } from '../../src/answer/respond.ts';
import { contenders, unitSignals, addExtractions } from '../../src/answer/selector.ts';
import { joinClaims } from '../../src/answer/sentences.ts';
import { chooseWriter } from '../../src/answer/writer.ts';
import type { Signals } from '../../src/retrieval/linearModel.ts';
import { wholeQuestion } from '../../src/retrieval/query.ts';
import { retrieve, type Retrieval } from '../../src/retrieval/retrieve.ts';
import calibration from '../parts/calibration.json' with { type: 'json' };
import { fitWeights, yesOrNo } from './fit.ts';

export interface Read extends Asked {
  retrieval: Retrieval & { candidates: Source[] };
}

/** What Footnote would say to a question if no threshold held it back. */
export interface Attempt extends Pick<Asked, 'labelled'> {
  quoted: string;
  confidence: number;
  /** Absent where the generator refused or nothing passed the guard. */
  generated?: { text: string; signals: Signals };
}

const penalty = 2;
/** Footnote answers as often as it can while at most this share of all questions gets an answer that is not right. */
const maxMisleading = 0.1;
/** Little is ever written below this confidence, and writing takes most of the time. */
const minWritten = 0.55;
const { signal } = new AbortController();

export async function readSources(asked: Asked): Promise<Read> {
  const retrieval = await retrieve(asked.context, { ...asked.labelled, top: maxSources }, signal);
  const extractor = (await asked.context.networks.encoder('extractor'))!;
  const candidates = contenders(retrieval.candidates);
  await addExtractions(extractor, retrieval.query, candidates, signal);
  return { ...asked, retrieval: { ...retrieval, candidates } };
}

/** Changes the loaded calibration in place, as `fitAnswers` does. */
export function fitEvidence(questions: Read[]): void {
  const units = questions.map(({ labelled, retrieval: { query, candidates } }) => {
    const options = unitSignals(candidates, wholeQuestion(query));
    return {
      options: options.map(({ signals }) => signals),
      right: options.map(({ unit }) =>
        [unit, ...unit.extraction!.spans.filter(({ share }) => share > 0.5)].some(({ text }) =>
          isRight(text, labelled),
        ),
      ),
    };
  });
  const names = Object.keys(units[0]!.options[0]!);
  const withoutExtractor = names.filter((name) => name !== 'extracted' && name !== 'evidence');
  Object.assign(calibration, {
    selection: fitWeights(units, withoutExtractor, penalty),
    extraction: fitWeights(units, names, penalty),
  });

  const quotations = questions.map((read) => {
    const { findings, quotable } = groundsOf(read);
    return yesOrNo(findings!.signals, isRight(quotedClaim(quotable!).text, read.labelled));
  });
  Object.assign(calibration, { evidence: fitWeights(quotations, Object.keys(quotations[0]!.options[0]!), penalty) });
}

export async function attempt(read: Read): Promise<Attempt> {
  const { labelled, retrieval } = read;
  const { quotable, confidence } = groundsOf(read);
  const quoting = { labelled, quoted: quotedClaim(quotable!).text, confidence };
  if (confidence < minWritten) return quoting;
  const context = { ...read.context, settings: { ...read.context.settings, abstainThreshold: 0 } };
  const { sentences, signals } = await respond(context, {
    request: labelled,
    retrieval,
    // As an unknown generator, it is never passed over for the quotation.
    writer: { ...chooseWriter(context), calibrated: false },
    onEvent() {},
    stats: emptyStats(),
    signal,
  });
  return { ...quoting, generated: signals && { text: joinClaims(sentences), signals } };
}

export function fitAnswers(attempts: Attempt[]): void {
  const written = attempts.flatMap(({ labelled, generated }) =>
    generated ? [yesOrNo(generated.signals, isRight(generated.text, labelled))] : [],
  );
  Object.assign(calibration, { answer: fitWeights(written, Object.keys(written[0]!.options[0]!), penalty) });

  const replies = (threshold: number): Reply[] =>
    attempts.map(({ labelled, quoted, confidence, generated }) => {
      if (confidence < threshold) return { labelled, answer: undefined };
      const isWorded =
        generated &&
        confidence >= thresholds.writing &&
        mayReplaceQuotation(answerConfidence(generated.signals), confidence, threshold);
      return { labelled, answer: isWorded ? generated.text : quoted };
    });
  const isSafe = (threshold: number): boolean => scoreAnswers(replies(threshold)).misleading.value <= maxMisleading;
  thresholds.abstain = Array.from({ length: 100 }, (_, percent) => percent / 100).find(isSafe) ?? 1;

  for (const threshold of [0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, thresholds.abstain]) {
    const { right, misleading, declined } = scoreAnswers(replies(threshold));
    console.error(
      `threshold ${threshold}:`,
      ...Object.entries({ right, misleading, declined }).map(([name, { value }]) => `${name} ${value.toFixed(3)}`),
    );
  }
}

function groundsOf({ context, retrieval }: Read): Grounds {
  return questionGrounds(retrieval.query, retrieval.candidates, askedOf(context, retrieval));
}
