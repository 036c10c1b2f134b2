/** This window's engine: kept configured and indexing, restarted when it dies, with its latest status. */
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { EngineClient, engineScript } from '../client/engineClient.ts';
import type { EngineOptions, IndexAction } from '../protocol/engine.ts';
import type { Status } from '../protocol/status.ts';
import { askEditorModel } from './editorModel.ts';
import { hasCode, messageOf } from './failures.ts';
import { inform, reportFailure } from './notifications.ts';
import { affectsEngine, engineOptions, pausedByKey } from './settings.ts';

/** An engine that dies this often within the window is left down until the user asks for it. */
const maxDeaths = 3;
const deathWindowMs = 120_000;

export class Engine {
  options: EngineOptions;
  status?: Status;
  /** Why it is not running. */
  error?: string;
  readonly request: EngineClient['request'];

  private readonly changed = new vscode.EventEmitter<void>();
  private readonly synced = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  /** It has started, or taken new options: it knows no earlier hints. */
  readonly onDidSync = this.synced.event;

  private readonly context: vscode.ExtensionContext;
  private readonly client: EngineClient;
  private configured = Promise.resolve();
  private deaths: number[] = [];

  constructor(context: vscode.ExtensionContext, options: EngineOptions, log: vscode.LogOutputChannel) {
    this.context = context;
    this.options = options;
    this.client = new EngineClient(engineScript(context.extensionPath), options, askEditorModel);
    // A question asked just after a change of settings must see it.
    this.request = (...call) => this.configured.then(() => this.client.request(...call));
    context.subscriptions.push(
      this.changed,
      this.synced,
      this.client.on('status', (status) => this.update(status)),
      this.client.on('notice', (notice) => void inform(notice)),
      this.client.on('log', (line) => log.info(line)),
      this.client.on('died', (error) => {
        log.error(error.message);
        this.deaths = [...this.deaths.filter((time) => Date.now() - time < deathWindowMs), Date.now()];
        if (this.deaths.length < maxDeaths) void this.sync();
        else this.update(undefined, error.message);
      }),
      vscode.workspace.onDidChangeConfiguration((change) => affectsEngine(change) && this.reconfigure()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.reconfigure()),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.lookForModels()),
      context.secrets.onDidChange(() => this.reconfigure()),
    );
  }

  /** Starts the engine if need be, and brings the index in step with the disk. With no folder, it starts nothing. */
  async sync(): Promise<void> {
    if (this.options.roots.length === 0) return this.update(undefined);
    try {
      this.update(await this.request('status', null));
      this.synced.fire();
    } catch (error) {
      if (!hasCode(error, 'engine-died') && !hasCode(error, 'cancelled')) this.update(undefined, messageOf(error));
      return;
    }
    // A failure to index shows in the status.
    this.request('syncIndex', { until: 'keywords' }).catch(() => {});
  }

  reconfigure(): void {
    this.configured = this.configured
      .then(async () => {
        const before = this.options;
        this.options = await engineOptions(this.context);
        await this.client.configure(this.options);
        // The two switches of the toolbar, and a pause, are no reason to scan the disk again.
        const { pausedBy, settings } = this.options;
        const { guard, mode } = settings;
        if (isDeepStrictEqual({ ...before, pausedBy, settings: { ...before.settings, guard, mode } }, this.options))
          this.changed.fire();
        else void this.sync();
      })
      .catch(reportFailure);
  }

  /** A pause goes into the options too, so that it holds for every later window, engine and index. */
  async controlIndex(action: IndexAction): Promise<void> {
    await this.context.workspaceState.update(
      pausedByKey,
      action === 'pause' || action === 'clear' ? action : undefined,
    );
    this.reconfigure();
    await this.request('controlIndex', { action });
  }

  async restart(): Promise<void> {
    this.deaths = [];
    await this.client.stop();
    await this.sync();
  }

  dispose(): Promise<void> {
    return this.client.dispose();
  }

  /** Another window or the command line may have fetched them. */
  private lookForModels(): void {
    if (this.status?.models.state !== 'missing' && this.status?.index.phase !== 'waiting-for-model') return;
    this.request('status', null).then(
      (status) => this.update(status),
      () => {},
    );
  }

  private update(status: Status | undefined, error?: string): void {
    this.status = status;
    this.error = error;
    this.changed.fire();
  }
}
