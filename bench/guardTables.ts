/** Where answers are lost, how well the confidence is calibrated, and what each part of the guard adds. */
import { thresholds } from '../src/answer/confidence.ts';
import type { Answer, Claim } from '../src/protocol/answers.ts';
import { footnoteText, type QuestionRecord } from './quality.ts';
import { isAnswerable, isHit, isRight, scoreAnswers, share, type LabelledQuestion } from './scoring.ts';
import { formatNumber, formatShare, table } from './tables.ts';

interface Case {
  labelled: LabelledQuestion;
  reply: Answer;
}

const calibrationBins = 5;

export function stageTable(records: QuestionRecord[]): string {
  const cases = casesOf(records);
  const answerable = cases.filter(({ labelled }) => isAnswerable(labelled));
  const found = answerable.filter(({ labelled, reply }) => reply.sources.some((source) => isHit(source, labelled)));
  const isKept = ({ labelled, reply }: Case): boolean => (reply.evidence ?? []).some((lines) => isHit(lines, labelled));
  const answered = cases.filter(({ reply }) => reply.outcome === 'answered');
  const total = (measure: (reply: Answer) => number): number =>
    answered.reduce((sum, { reply }) => sum + measure(reply), 0);
  const checkMs = total(({ stats }) => stats.checkMs);
  const wasWithheld = ({ labelled, reply }: Case): boolean =>
    reply.withheld.some(({ text }) => isRight(text, labelled));
  return table(
    ['Stage', 'Footnote'],
    [
      ['the top five hold the answer', formatShare(share(answerable, (each) => found.includes(each)))],
      ['of those, the prompt keeps it', formatShare(share(found, isKept))],
      ['of those, answered right', formatShare(share(found.filter(isKept), answeredRight))],
      [
        'a right sentence withheld, and none shown',
        formatShare(share(answerable, (each) => wasWithheld(each) && !answeredRight(each))),
      ],
      ['questions with a retry', formatShare(share(cases, ({ reply }) => reply.stats.retries > 0))],
      ["checking adds to an answer's time", formatNumber((100 * checkMs) / (total(({ ms }) => ms) - checkMs), '%')],
      ['calibration error of the answers given', formatNumber(calibrationError(answered), '', 3)],
    ],
  );
}

/** From a run with the guard off, which still gives each sentence its verdict. Retries and quotations are not in it. */
export function guardPartsTable(records: QuestionRecord[]): string {
  const row = (name: string, passes: (claim: Claim) => boolean, threshold = 0): string[] => {
    const { right, misleading, declined } = scoreAnswers(
      casesOf(records).map(({ labelled, reply: { sentences, confidence } }) => ({
        labelled,
        answer:
          (confidence >= threshold &&
            sentences
              .filter(passes)
              .map(({ text }) => text)
              .join(' ')) ||
          undefined,
      })),
    );
    return [name, ...[right, misleading, declined].map(formatShare)];
  };
  const isSupported = ({ verdict }: Claim): boolean => verdict === 'supported';
  return table(
    ['Guard', 'right', 'misleading', 'declined'],
    [
      row('none', () => true),
      // The exact check sets a claim's support to 0.
      row('exact check', ({ support }) => support > 0),
      row('and verifier', isSupported),
      ...[...new Set([0.3, 0.4, 0.5, 0.6, 0.7, 0.8, thresholds.abstain])]
        .sort()
        .map((threshold) => row(`and confidence ${threshold}`, isSupported, threshold)),
    ],
  );
}

function casesOf(records: QuestionRecord[]): Case[] {
  return records.map(({ labelled, footnote }) => ({ labelled, reply: footnote!.reply! }));
}

function answeredRight({ labelled, reply }: Case): boolean {
  return isRight(footnoteText(reply) ?? '', labelled);
}

/** The expected gap between confidence and being right, over bins of equal size. */
function calibrationError(cases: Case[]): number {
  const ordered = cases.toSorted((a, b) => a.reply.confidence - b.reply.confidence);
  const bins = Map.groupBy(ordered, (_, place) => Math.floor((place * calibrationBins) / ordered.length));
  const gap = (bin: Case[]): number =>
    Math.abs(bin.reduce((sum, each) => sum + each.reply.confidence - Number(answeredRight(each)), 0));
  return [...bins.values()].reduce((sum, bin) => sum + gap(bin), 0) / ordered.length;
}
