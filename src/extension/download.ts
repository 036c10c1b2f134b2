/** The download of the models, which starts only when the user has seen its size and agreed. */
import * as vscode from 'vscode';
import { sizeLabel } from '../protocol/wording.ts';
import type { Engine } from './engine.ts';
import { hasCode, messageOf } from './failures.ts';
import { confirm, inform, withProgress } from './notifications.ts';
import { text } from './settings.ts';

const declinedKey = 'downloadDeclined';

export class Download {
  /** Why the last attempt failed. */
  error?: string;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  private readonly engine: Engine;
  private readonly state: vscode.Memento;
  private running?: AbortController;

  constructor(engine: Engine, globalState: vscode.Memento) {
    this.engine = engine;
    this.state = globalState;
  }

  get isDeclined(): boolean {
    return this.state.get(declinedKey, false);
  }

  async decline(): Promise<void> {
    await this.state.update(declinedKey, true);
    this.changed.fire();
  }

  /** For when the size has not been shown yet. */
  async offer(): Promise<void> {
    const { state, missingBytes, unsized, message } = (await this.engine.request('status', null)).models;
    if (message) throw new Error(message);
    if (state !== 'missing')
      return void inform(`The models are ${state === 'ready' ? 'already here' : 'on their way'}.`);
    const measure = (signal: AbortSignal) => this.engine.request('measureDownload', null, { signal });
    const bytes = unsized ? await withProgress(`Looking up ${unsized}…`, measure) : missingBytes;
    const detail = `They come from ${text('modelSource') ?? 'huggingface.co'}, once. Nothing from your workspace is sent.`;
    if (!(await confirm(`Download ${sizeLabel(bytes)} of models?`, detail, 'Download'))) return;
    await this.start();
    if (this.error) throw new Error(this.error);
  }

  /** Progress shows in the engine's status. */
  async start(): Promise<void> {
    if (this.running) return;
    this.running = new AbortController();
    this.error = undefined;
    this.changed.fire();
    try {
      await this.engine.request('downloadModels', null, { signal: this.running.signal });
    } catch (error) {
      if (!hasCode(error, 'cancelled')) this.error = messageOf(error);
    }
    this.running = undefined;
    this.changed.fire();
  }

  async stop(): Promise<void> {
    this.running?.abort();
    await this.decline();
  }

  dispose(): void {
    this.changed.dispose();
  }
}
