/** The current thread, and the one turn of it that is being worked on. */
import * as vscode from 'vscode';
import type { VerifyRequest } from '../protocol/answers.ts';
import type { Scope } from '../protocol/places.ts';
import type { EditorContext, Question, SearchResponse } from '../protocol/search.ts';
import type { AskTurn, MessageToView, SearchTurn, Thread, Turn, VerifyTurn } from '../protocol/view.ts';
import type { Engine } from './engine.ts';
import { activeEditorContext } from './files.ts';
import { guardLevel } from './settings.ts';
import { lookUpSymbol } from './symbolLookup.ts';
import { parseSymbolQuestion } from './symbolQuestion.ts';
import type { Threads } from './threads.ts';
import { foundBy, newTurn, settle, streamAnswer, type Progress } from './turns.ts';

export class Conversation {
  /** Narrows the next questions. */
  scope?: Scope;
  readonly threads: Threads;
  private readonly changed = new vscode.EventEmitter<MessageToView>();
  readonly onDidChange = this.changed.event;

  private readonly engine: Engine;
  /** The editor as it was when a question was asked, to ask it again. Buffers are never stored. */
  private readonly editors = new WeakMap<Turn, EditorContext | undefined>();
  private running?: AbortController;

  constructor(engine: Engine, threads: Threads) {
    this.engine = engine;
    this.threads = threads;
  }

  ask(question: string, editor = activeEditorContext(), about?: string): Promise<void> {
    const turn: AskTurn = { ...newTurn(question), kind: 'ask', guard: guardLevel(), scope: this.scope, about };
    this.threads.add(turn);
    return this.answer(turn, editor);
  }

  /** Replaces a turn where it stands. */
  async askAgain(turnId: string, change: Pick<Question, 'class'> = {}): Promise<void> {
    const { turns } = this.threads.current;
    const old = turns.find(({ id }) => id === turnId);
    if (old?.kind !== 'ask' || old.state === 'running') return;
    const { id, kind, title, scope, about } = old;
    const turn: AskTurn = {
      id,
      kind,
      title,
      scope,
      about,
      class: old.class,
      ...change,
      state: 'running',
      guard: guardLevel(),
    };
    turns[turns.indexOf(old)] = turn;
    await this.answer(turn, this.editors.has(old) ? this.editors.get(old) : activeEditorContext());
  }

  search(title: string, find: (signal: AbortSignal) => Promise<SearchResponse>): Promise<void> {
    const turn: SearchTurn = { ...newTurn(title), kind: 'search' };
    this.threads.add(turn);
    return this.run(turn, async ({ signal }) => {
      turn.found = foundBy(await find(signal));
    });
  }

  verify(title: string, request: VerifyRequest): Promise<void> {
    const turn: VerifyTurn = { ...newTurn(title), kind: 'verify' };
    this.threads.add(turn);
    return this.run(turn, async ({ signal }) => {
      turn.sentences = (await this.engine.request('verify', request, { signal })).sentences;
    });
  }

  stop(): void {
    this.running?.abort();
  }

  /** A new thread when none is given. */
  open(thread?: Thread): void {
    this.stop();
    this.threads.open(thread);
    this.changed.fire({ type: 'thread', turns: this.threads.current.turns });
  }

  delete(thread: Thread): void {
    if (thread === this.threads.current) this.open();
    this.threads.delete(thread);
  }

  dispose(): void {
    this.stop();
    this.changed.dispose();
  }

  private answer(turn: AskTurn, editor: EditorContext | undefined): Promise<void> {
    this.editors.set(turn, editor);
    const { turns } = this.threads.current;
    const earlier = turns
      .slice(0, turns.indexOf(turn))
      .filter((other) => other.kind === 'ask' && other.state !== 'failed') as AskTurn[];
    const symbolQuestion = parseSymbolQuestion(turn.title, earlier.length > 0 && !earlier.at(-1)!.listing);
    return this.run(turn, async (progress) => {
      if (symbolQuestion) {
        turn.listing = await untilAborted(lookUpSymbol(this.engine, symbolQuestion, turn.scope), progress.signal);
        if (turn.listing) return;
        turn.note = 'No language server knows this name, so these are the best matches and not a complete list.';
      }
      const { title: question, guard, scope } = turn;
      const history = earlier.map(({ title }) => title);
      await streamAnswer(this.engine, turn, { question, history, guard, scope, class: turn.class, editor }, progress);
    });
  }

  private async run(turn: Turn, work: (progress: Progress) => Promise<void>): Promise<void> {
    this.stop();
    this.running = new AbortController();
    const progress: Progress = {
      signal: this.running.signal,
      show: () => this.threads.current.turns.includes(turn) && this.changed.fire({ type: 'turn', turn }),
    };
    await settle(turn, progress, () => work(progress));
    this.threads.save();
  }
}

/** A language server cannot be cancelled through its commands, so Stop only gives up waiting. */
function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason));
    work.then(resolve, reject);
  });
}
