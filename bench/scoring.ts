/** The scores that bench/questions/README.md defines. */

/** Lines of a file, 1-based and inclusive. */
export interface Span {
  path: string;
  startLine: number;
  endLine: number;
}

export interface LabelledQuestion {
  id: string;
  workspace: string;
  kind: string;
  /** Earlier questions of the thread, oldest first. */
  history: string[];
  question: string;
  /** Each span answers the question alone. Empty when it is unanswerable. */
  evidence: { path: string; start: number; end: number }[];
  answers: string[];
}

/** A share, with its 95% Wilson interval. */
export interface Share {
  count: number;
  total: number;
  value: number;
  low: number;
  high: number;
}

/** A question and the answer given; undefined where the system abstained. */
export interface Reply {
  labelled: LabelledQuestion;
  answer: string | undefined;
}

export interface AnswerScores {
  right: Share;
  misleading: Share;
  declined: Share;
  medianWords: number;
}

const resultLinesRead = 50;
const sharedLinesNeeded = 3;
const answerWordsRead = 120;

export function isAnswerable({ evidence }: LabelledQuestion): boolean {
  return evidence.length > 0;
}

/** The result's first 50 lines share 3 lines with an evidence span, or all of the shorter of the two. */
export function isHit(result: Span, { evidence }: Pick<LabelledQuestion, 'evidence'>): boolean {
  const lastRead = Math.min(result.endLine, result.startLine + resultLinesRead - 1);
  return evidence.some(({ path, start, end }) => {
    const shared = Math.min(lastRead, end) - Math.max(result.startLine, start) + 1;
    const needed = Math.min(sharedLinesNeeded, lastRead - result.startLine + 1, end - start + 1);
    return path === result.path && shared >= needed;
  });
}

/** hit@k over the answerable questions. */
export function hitRate(searches: { labelled: LabelledQuestion; results: Span[] }[], k: number): Share {
  return share(
    searches.filter(({ labelled }) => isAnswerable(labelled)),
    ({ labelled, results }) => results.slice(0, k).some((result) => isHit(result, labelled)),
  );
}

/** One of the expected answers is in the first 120 words, in any case. A number matches only as a whole. */
export function isRight(answer: string, { answers }: Pick<LabelledQuestion, 'answers'>): boolean {
  const opening = words(answer).slice(0, answerWordsRead).join(' ');
  return answers.some((expected) => {
    const literal = literalPattern(words(expected).join(' '));
    const before = /^\d/.test(expected) ? '(?<!\\d)' : '';
    const after = /\d$/.test(expected) ? '(?!\\d)' : '';
    return new RegExp(before + literal + after, 'i').test(opening);
  });
}

export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

export function scoreAnswers(replies: Reply[]): AnswerScores {
  const answeredRight = ({ answer, labelled }: Reply) => answer !== undefined && isRight(answer, labelled);
  return {
    right: share(
      replies.filter(({ labelled }) => isAnswerable(labelled)),
      answeredRight,
    ),
    misleading: share(replies, (reply) => reply.answer !== undefined && !answeredRight(reply)),
    declined: share(
      replies.filter(({ labelled }) => !isAnswerable(labelled)),
      ({ answer }) => answer === undefined,
    ),
    medianWords: median(replies.flatMap(({ answer }) => (answer === undefined ? [] : [words(answer).length]))),
  };
}

/** Swaps two neighbouring letters in the middle of each of the two longest words. */
export function withTypos(question: string): string {
  const longest = [...question.matchAll(/\p{L}{3,}/gu)].sort((a, b) => b[0].length - a[0].length).slice(0, 2);
  const letters = question.split('');
  for (const { 0: word, index } of longest) {
    let at = word.length >> 1;
    while (at > 1 && word[at] === word[at - 1]) at--;
    letters.splice(index + at - 1, 2, word[at]!, word[at - 1]!);
  }
  return letters.join('');
}

export function share<Item>(items: Item[], counts: (item: Item) => boolean): Share {
  const total = items.length;
  const count = items.filter(counts).length;
  const z = 1.96;
  const centre = (count + z ** 2 / 2) / (total + z ** 2);
  const radius = (z / (total + z ** 2)) * Math.sqrt((count * (total - count)) / total + z ** 2 / 4);
  return { count, total, value: count / total, low: Math.max(0, centre - radius), high: Math.min(1, centre + radius) };
}

export function median(values: number[]): number {
  return quantile(values, 0.5);
}

/** Interpolates between neighbours. NaN for no values. */
export function quantile(values: number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const position = fraction * (sorted.length - 1);
  const below = sorted[Math.floor(position)] ?? NaN;
  const above = sorted[Math.ceil(position)] ?? NaN;
  return below + (above - below) * (position % 1);
}

export function words(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}
