/** Footnote's memory, how soon it stops, and how much indexing slows a question. */
import { cpSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { EngineClient } from '../src/client/engineClient.ts';
import type { Settings } from '../src/protocol/settings.ts';
import { newEngine, openFootnote } from './footnote.ts';
import type { Asked } from './peer.ts';
import { cacheFolder } from './questionSets.ts';
import { median } from './scoring.ts';
import { formatNumber, table } from './tables.ts';
import { timed, warmUp } from './timing.ts';

export interface Responsiveness {
  peakBytes: number;
  /** With the index open and no model loaded. */
  startBytes: number;
  /** After the models have been unloaded. Measured only on request, since that takes minutes of waiting. */
  idleBytes?: number;
  stopMs: number[];
  /** Each question's time during indexing, over its time without. */
  slowdowns: number[];
}

/** A little over the time after which the engine unloads its models. */
const idleWaitMs = 5.5 * 60_000;
/** Into the reading of the prompt, which is the longest stretch of work. */
const stopAfterMs = 150;

export async function measureResponsiveness(
  folder: string,
  questions: Asked[],
  settings: Settings,
  waitForIdle: boolean,
): Promise<Responsiveness> {
  const asked = questions.map(({ question, history }) => ({ question, history }));
  const engine = await openFootnote(folder, settings);
  try {
    const startBytes = memory(engine, 'VmRSS');
    await engine.request('warm', null);
    await engine.request('ask', warmUp);
    const stopMs: number[] = [];
    for (const question of asked) stopMs.push(...(await timeStop(engine, question)));
    for (const question of asked) await engine.request('ask', question);
    const peakBytes = memory(engine, 'VmHWM');
    const idleBytes = waitForIdle ? await setTimeout(idleWaitMs).then(() => memory(engine, 'VmRSS')) : undefined;
    await engine.dispose();
    return { peakBytes, startBytes, idleBytes, stopMs, slowdowns: await timeDuringIndexing(folder, asked, settings) };
  } finally {
    await engine.dispose();
  }
}

export function responsivenessTable({ peakBytes, startBytes, idleBytes, stopMs, slowdowns }: Responsiveness): string {
  const megabytes = (bytes = NaN) => formatNumber(bytes / 1e6, ' MB');
  return table(
    ['Engine', 'Footnote'],
    [
      ['peak memory while answering', megabytes(peakBytes)],
      ['memory before the first question', megabytes(startBytes)],
      ['memory once idle (--idle)', megabytes(idleBytes)],
      [`Stop until the engine is free, median of ${stopMs.length}`, formatNumber(median(stopMs), ' ms')],
      ['the same, worst', formatNumber(Math.max(...stopMs), ' ms')],
      [`question during indexing over idle, median of ${slowdowns.length}`, formatNumber(median(slowdowns), 'x', 2)],
    ],
  );
}

/** Nothing if the answer came first. The client rejects at once, so this times the engine's reply to the next question. */
async function timeStop(engine: EngineClient, question: Asked): Promise<number[]> {
  const stop = new AbortController();
  const onEvent = () => void setTimeout(stopAfterMs).then(() => stop.abort());
  try {
    await engine.request('ask', question, { signal: stop.signal, onEvent });
    return [];
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    // A greeting runs no model, but waits its turn behind the stopped question.
    return [(await timed(() => engine.request('ask', { question: 'hello' })))[1]];
  }
}

/** Asks while a fresh copy of the folder is being embedded, and again with that embedding paused. */
async function timeDuringIndexing(folder: string, questions: Asked[], settings: Settings): Promise<number[]> {
  const copy = mkdtempSync(join(cacheFolder, 'indexing-'));
  cpSync(folder, copy, { recursive: true });
  // Workspaces share the vectors of equal passages, and a passage's title has its file's name.
  for (const entry of readdirSync(copy, { recursive: true, withFileTypes: true })) {
    const { name, parentPath } = entry;
    if (entry.isFile()) renameSync(join(parentPath, name), join(parentPath, `${process.pid}-${name}`));
  }
  const engine = newEngine([copy], settings);
  // Another question in between, so that the KV cache never holds the timed one's prompt.
  const time = async (question: Asked) => {
    await engine.request('ask', warmUp);
    await setTimeout(1000);
    return (await timed(() => engine.request('ask', question)))[1];
  };
  try {
    await engine.request('warm', null);
    await engine.request('syncIndex', { until: 'keywords' });
    const slowdowns: number[] = [];
    for (const question of questions) {
      await engine.request('controlIndex', { action: 'resume' });
      const busyMs = await time(question);
      if ((await engine.request('status', null)).index.phase !== 'embedding') break;
      await engine.request('controlIndex', { action: 'pause' });
      slowdowns.push(busyMs / (await time(question)));
    }
    await engine.request('controlIndex', { action: 'clear' });
    return slowdowns;
  } finally {
    await engine.dispose();
    rmSync(copy, { recursive: true });
  }
}

/** Resident bytes of the engine and its index worker, now (`VmRSS`) or at their peaks (`VmHWM`). Linux only. */
function memory({ pid }: EngineClient, field: 'VmRSS' | 'VmHWM'): number {
  if (process.platform !== 'linux') return NaN;
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  const kilobytes = [pid, ...children].map((id) =>
    Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${id}/status`, 'utf8'))?.[1] ?? 0),
  );
  return 1024 * kilobytes.reduce((total, amount) => total + amount, 0);
}
