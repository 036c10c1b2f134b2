/** Fits the confidence models and the thresholds for abstaining and quoting. */
import { isRight, scoreAnswers, type LabelledQuestion } from '../../bench/scoring.ts';
import { emptyStats } from '../../src/answer/ask.ts';
import { answerConfidence, evidenceConfidence } from '../../src/answer/confidence.ts';
import { maxSources } from '../../src/answer/evidence.ts';
import { chooseWriter, quotation, respond } from '../../src/answer/respond.ts';
import { joinClaims } from '../../src/answer/sentences.ts';
import type { Signals } from '../../src/retrieval/linearModel.ts';
import { retrieve } from '../../src/retrieval/retrieve.ts';
import calibration from '../parts/calibration.json' with { type: 'json' };
import { fitWeights, yesOrNo } from './fit.ts';
import type { Asked } from './ranking.ts';

/** What Footnote would say to a question if no threshold held it back. */
export interface Attempt {
  labelled: LabelledQuestion;
  signals: Signals;
  /** Absent where the generator refused or nothing passed the guard. */
  generated?: string;
  quoted: string;
}

const penalty = 4;
/** A wrong answer costs this many right ones: so Footnote answers when it is right 3 times in 5 or more. */
const costOfMisleading = 1.5;
/** The share of the answers shown that abstaining before generation may lose. */
const earlyLoss = 0.01;

export async function attempt({ context: given, labelled }: Asked): Promise<Attempt> {
  const context = { ...given, settings: { ...given.settings, abstainThreshold: 0 } };
  const { signal } = new AbortController();
  const retrieval = await retrieve(context, { ...labelled, top: maxSources }, signal);
  const turn = {
    request: labelled,
    retrieval,
    writer: await chooseWriter(context, labelled),
    onEvent() {},
    stats: emptyStats(),
    signal,
  };
  const { sentences, quoted, signals } = await respond(context, turn);
  const generated = sentences.length > 0 && !quoted ? joinClaims(sentences) : undefined;
  return { labelled, signals, generated, quoted: quotation(retrieval).claim.text };
}

export function fitAnswers(attempts: Attempt[]): void {
  const generated = attempts.filter((each) => each.generated !== undefined);
  const answerNames = Object.keys(generated[0]!.signals);
  const evidenceNames = answerNames.filter((name) => attempts.every(({ signals }) => name in signals));
  const fit = (cases: Attempt[], text: 'generated' | 'quoted', names: string[]): Signals =>
    fitWeights(
      cases.map((each) => yesOrNo(each.signals, isRight(each[text]!, each.labelled))),
      names,
      penalty,
    );
  Object.assign(calibration, {
    evidence: fit(attempts, 'quoted', evidenceNames),
    answer: fit(generated, 'generated', answerNames),
  });

  const abstain = costOfMisleading / (1 + costOfMisleading);
  const isShown = ({ generated: text, signals }: Attempt): boolean =>
    text !== undefined && answerConfidence(signals) >= abstain;
  const shown = attempts.filter(isShown).map(({ signals }) => evidenceConfidence(signals));
  const earliest = shown.sort((a, b) => a - b)[Math.floor(earlyLoss * shown.length)] ?? 0;
  // Where no generated answer is shown, quotations are right less often than their evidence suggests.
  const gain = (threshold: number): number =>
    attempts
      .filter((each) => !isShown(each) && evidenceConfidence(each.signals) >= threshold)
      .reduce((sum, { quoted, labelled }) => sum + (isRight(quoted, labelled) ? 1 : -costOfMisleading), 0);
  const quote = [0.9, 0.85, 0.8, 0.75, 0.7, 0.65, 0.6].reduce((best, threshold) =>
    gain(threshold) > gain(best) ? threshold : best,
  );
  Object.assign(calibration.thresholds, {
    abstain,
    quote,
    evidenceShare: Number(Math.min(1, earliest / abstain).toFixed(3)),
  });

  for (const threshold of [0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]) {
    const replies = attempts.map(({ labelled, signals, generated: answer }) => ({
      labelled,
      answer: answer && answerConfidence(signals) >= threshold ? answer : undefined,
    }));
    const { right, misleading, declined } = scoreAnswers(replies);
    console.error(
      `threshold ${threshold}:`,
      ...Object.entries({ right, misleading, declined }).map(([name, { value }]) => `${name} ${value.toFixed(3)}`),
    );
  }
}
