/** Fills in a turn as the engine works on it. */
import { randomUUID } from 'node:crypto';
import type { EngineClient } from '../client/engineClient.ts';
import type { AskRequest } from '../protocol/answers.ts';
import type { SearchResponse } from '../protocol/search.ts';
import type { AskTurn, Found, Turn } from '../protocol/view.ts';
import { hasCode, messageOf } from './failures.ts';

export interface Progress {
  signal: AbortSignal;
  /** Called whenever the turn has changed. */
  show(): void;
}

export function newTurn(title: string): Pick<Turn, 'id' | 'title' | 'state'> {
  return { id: randomUUID(), title, state: 'running' };
}

/** Leaves the turn done, cancelled or failed. Sentences already checked stay, and an unchecked draft goes. */
export async function settle(turn: Turn, progress: Progress, work: () => Promise<void>): Promise<void> {
  progress.show();
  try {
    await work();
    turn.state = 'done';
  } catch (error) {
    turn.state = hasCode(error, 'cancelled') || progress.signal.aborted ? 'cancelled' : 'failed';
    if (turn.state === 'failed') turn.error = messageOf(error);
  }
  if (turn.kind === 'ask') delete turn.draft;
  progress.show();
}

export async function streamAnswer(
  engine: Pick<EngineClient, 'request'>,
  turn: AskTurn,
  request: AskRequest,
  { signal, show }: Progress,
): Promise<void> {
  try {
    turn.answer = await engine.request('ask', request, {
      signal,
      onEvent(event) {
        if (event.type === 'sources') turn.found = { sources: event.sources, understanding: event.understanding };
        if (event.type === 'sentence') turn.sentences = [...(turn.sentences ?? []), event.claim];
        turn.draft = event.type === 'draft' ? event.text : undefined;
        show();
      },
    });
    delete turn.found;
    delete turn.sentences;
  } catch (error) {
    if (!hasCode(error, 'models-missing')) throw error;
    turn.found = foundBy(await engine.request('search', { ...request, depth: 'keywords' }, { signal }));
    const result = turn.found.sources.length > 0 ? 'These passages match its words.' : 'No passage matches its words.';
    turn.note = `Footnote needs its models to answer this. ${result}`;
  }
}

export function foundBy({ results, ms, ...understanding }: SearchResponse): Found {
  return { sources: results, understanding };
}
