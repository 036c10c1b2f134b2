/** Times both systems on the same questions, in turns, so that whatever else the machine does slows both. */
import type { EngineClient } from '../src/client/engineClient.ts';
import type { Asked, PeerWorkspace } from './peer.ts';
import { footnoteText, stockText } from './quality.ts';
import { median, quantile, type LabelledQuestion } from './scoring.ts';
import { formatNumber, systemNames, table } from './tables.ts';

export interface Timing {
  searchMs: number;
  askMs: number;
  answered: boolean;
  promptTokens: number;
  generatedTokens: number;
  /** Reading the prompt and writing the answer. */
  generateMs: number;
  /** Writing alone, with the prompt already read. */
  decodeMs: number;
}

export interface TimedQuestion {
  id: string;
  footnote: Timing;
  stock?: Timing;
}

/** No part of any set, so that no cache holds a timed question. */
export const warmUp: Asked = { question: 'How do I install it?', history: [] };

export async function timeQuestions(
  questions: LabelledQuestion[],
  engine: EngineClient,
  peer: PeerWorkspace | undefined,
): Promise<TimedQuestion[]> {
  await engine.request('warm', null);
  await engine.request('ask', warmUp);
  await peer?.ask(warmUp);
  const timings: TimedQuestion[] = [];
  for (const labelled of questions) {
    timings.push({
      id: labelled.id,
      footnote: await timeFootnote(engine, labelled),
      stock: peer && (await timeStock(peer, labelled)),
    });
  }
  return timings;
}

export async function timed<Result>(work: () => Promise<Result>): Promise<[Result, number]> {
  const started = performance.now();
  return [await work(), performance.now() - started];
}

async function timeFootnote(engine: EngineClient, { question, history }: Asked): Promise<Timing> {
  const [answer, askMs] = await timed(() => engine.request('ask', { question, history }));
  const [, searchMs] = await timed(() => engine.request('search', { question, history }));
  // Asked again, its prompt is in the KV cache. What is not (its last tokens, a retry's evidence) counts against us.
  const decodeMs = (await engine.request('ask', { question, history })).stats.generateMs;
  return { ...answer.stats, searchMs, askMs, decodeMs, answered: footnoteText(answer) !== undefined };
}

async function timeStock(peer: PeerWorkspace, labelled: LabelledQuestion): Promise<Timing> {
  const [answer, askMs] = await timed(() => peer.ask(labelled));
  const [, searchMs] = await timed(() => peer.search(labelled, 10));
  const { promptTokens, generatedTokens, generateMs: decodeMs } = answer;
  const answered = stockText(answer, labelled) !== undefined;
  return { searchMs, askMs, answered, promptTokens, generatedTokens, decodeMs, generateMs: askMs - searchMs };
}

export function timingTable(timings: TimedQuestion[]): string {
  const both = timings.filter(({ footnote, stock }) => footnote.answered && (stock?.answered ?? true));
  const row = (name: string, unit: string, chosen: TimedQuestion[], measure: (timings: Timing[]) => number) => {
    const ours = measure(chosen.map(({ footnote }) => footnote));
    const theirs = measure(chosen.flatMap(({ stock }) => stock ?? []));
    const lead = unit === ' tokens/s' ? ours / theirs : theirs / ours;
    return [name, formatNumber(ours, unit), formatNumber(theirs, unit), formatNumber(lead, 'x', 1)];
  };
  const askMs = (fraction: number) => (own: Timing[]) =>
    quantile(
      own.map(({ askMs }) => askMs),
      fraction,
    );
  const rate = (time: 'generateMs' | 'decodeMs') => (own: Timing[]) =>
    (1000 * sum(own.map(({ generatedTokens }) => generatedTokens))) / sum(own.map((timing) => timing[time]));
  return table(
    [`Speed, ${timings.length} questions`, systemNames.footnote, systemNames.stock, 'Lead'],
    [
      row(`question to answer, median of the ${both.length} that both answer`, ' ms', both, askMs(0.5)),
      row('the same, 95th percentile', ' ms', both, askMs(0.95)),
      row('search, median', ' ms', timings, (own) => median(own.map(({ searchMs }) => searchMs))),
      row('prompt, median', ' tokens', both, (own) => median(own.map(({ promptTokens }) => promptTokens))),
      row('generating, reading the prompt included', ' tokens/s', timings, rate('generateMs')),
      row('generating, with the prompt read', ' tokens/s', timings, rate('decodeMs')),
    ],
  );
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
