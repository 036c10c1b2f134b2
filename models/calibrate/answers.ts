/** Fits the confidence models and the thresholds for abstaining. */
import { isRight, quantile, scoreAnswers, share, type LabelledQuestion, type Reply } from '../../bench/scoring.ts';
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
/** Footnote answers as often as it can while this share of its answers is right. */
const precision = 0.6;
/** The share of the answers shown that abstaining before generation may lose. */
const earlyLoss = 0.02;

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

  const replies = (threshold: number): Reply[] =>
    attempts.map(({ labelled, signals, generated: text, quoted }) => ({
      labelled,
      answer:
        text && answerConfidence(signals) >= threshold
          ? text
          : evidenceConfidence(signals) >= threshold
            ? quoted
            : undefined,
    }));
  const isPrecise = (threshold: number): boolean =>
    share(
      replies(threshold).filter(({ answer }) => answer),
      ({ answer, labelled }) => isRight(answer!, labelled),
    ).value >= precision;
  const abstain = Array.from({ length: 100 }, (_, percent) => percent / 100).find(isPrecise) ?? 1;
  const shown = replies(abstain).flatMap(({ answer }, index) =>
    answer ? [evidenceConfidence(attempts[index]!.signals)] : [],
  );
  const evidenceShare = Number(Math.min(1, quantile(shown, earlyLoss) / abstain).toFixed(3));
  Object.assign(calibration.thresholds, { abstain, evidenceShare });

  for (const threshold of [0, 0.3, 0.4, abstain, 0.5, 0.6, 0.7]) {
    const { right, misleading, declined } = scoreAnswers(replies(threshold));
    console.error(
      `threshold ${threshold}:`,
      ...Object.entries({ right, misleading, declined }).map(([name, { value }]) => `${name} ${value.toFixed(3)}`),
    );
  }
}
