/** Keeps one model library and one index in step with the shell's options. */
import { setImmediate } from 'node:timers/promises';
import type { WorkspaceIndex } from '../indexing/workspaceIndex.ts';
import { ModelLibrary } from '../inference/modelLibrary.ts';
import type { EditorModel, EngineNotifications, EngineOptions } from '../protocol/engine.ts';
import { FootnoteError } from '../protocol/errors.ts';
import type { IndexProgress, IndexReport, Status } from '../protocol/status.ts';
import type { Context } from '../retrieval/context.ts';
import { IndexSlot } from './indexSlot.ts';

export interface EngineHost {
  modelsFolder: string;
  workerPath: string;
  notify<Name extends keyof EngineNotifications>(name: Name, value: EngineNotifications[Name]): void;
  editorModel: EditorModel;
}

interface Setup {
  options: EngineOptions;
  models: ModelLibrary;
}

export class Engine {
  private readonly host: EngineHost;
  private readonly slot: IndexSlot;
  /** Every request waits for this, so that none runs on options older than itself. */
  private configured: Promise<Setup | undefined> = Promise.resolve(undefined);
  private setup?: Setup;

  constructor(host: EngineHost) {
    this.host = host;
    this.slot = new IndexSlot({
      workerPath: host.workerPath,
      onProgress: () => this.publishStatus(),
      log: (message) => host.notify('log', message),
      notice: (message) => host.notify('notice', message),
    });
  }

  async configure(options: EngineOptions): Promise<void> {
    this.configured = this.configured.catch(() => {}).then(() => this.apply(options));
    await this.configured;
  }

  async status(): Promise<Status> {
    const { options, models } = await this.ready();
    this.chooseEncoder();
    try {
      return { index: (await this.slot.open(options)).index.progress(), models: models.status() };
    } catch (error) {
      if (!(error instanceof FootnoteError)) throw error;
      return { index: noIndex(error.message), models: models.status() };
    }
  }

  async index(): Promise<WorkspaceIndex> {
    return (await this.slot.open((await this.ready()).options)).index;
  }

  /** Goes on with the new index if the folders or exclusions change meanwhile. */
  async sync(until: 'keywords' | 'complete', signal: AbortSignal): Promise<IndexReport> {
    const opened = await this.slot.open((await this.ready()).options);
    this.chooseEncoder();
    try {
      return await opened.sync(until, signal);
    } catch (error) {
      if (opened.closed.aborted && !signal.aborted) return this.sync(until, signal);
      throw error;
    }
  }

  /** Runs `work` while background embedding stands still. It is stopped if its index is replaced. */
  async question<Result>(
    signal: AbortSignal,
    work: (context: Context, signal: AbortSignal) => Promise<Result>,
    readsIndex = true,
  ): Promise<Result> {
    const { options, models } = await this.ready();
    const opened = await this.slot.open(options);
    if (!this.slot.hasEncoder) this.chooseEncoder();
    const stop = AbortSignal.any([signal, opened.closed]);
    const context = {
      workspace: opened.index,
      networks: models,
      settings: options.settings,
      editorModel: this.host.editorModel,
    };
    try {
      if (readsIndex) await opened.searchable();
      stop.throwIfAborted();
      return await opened.index.whileQuiet(() => work(context, stop));
    } catch (error) {
      throw opened.closed.aborted ? opened.closed.reason : error;
    }
  }

  /** Loads the networks in the order that a question needs them, also after the library has unloaded idle ones. */
  async warm(signal: AbortSignal): Promise<void> {
    const { options, models } = await this.ready();
    for (const role of ['encoder', 'reranker', 'extractor', 'verifier'] as const) {
      await models.encoder(role);
      await setImmediate(undefined, { signal });
    }
    if (!options.settings.remoteGenerator) await models.decoder();
  }

  /** Afterwards the index takes up or gives up the encoder, if `work` has changed what is on disk. */
  async withModels<Result>(work: (models: ModelLibrary) => Result): Promise<Awaited<Result>> {
    const { models } = await this.ready();
    try {
      return await work(models);
    } finally {
      this.chooseEncoder();
      this.publishStatus();
    }
  }

  async close(): Promise<void> {
    await this.slot.close();
    await this.setup?.models.close();
  }

  private async ready(): Promise<Setup> {
    return (await this.configured)!;
  }

  private async apply(options: EngineOptions): Promise<Setup> {
    const { home, settings } = options;
    let models = this.setup?.models;
    if (models && this.setup?.options.home === home) {
      await models.configure(settings);
    } else {
      await models?.close();
      models = new ModelLibrary({
        home,
        settings,
        modelsFolder: this.host.modelsFolder,
        onStatus: () => this.publishStatus(),
        onNotice: (message) => this.host.notify('notice', message),
        onLog: (message) => this.host.notify('log', message),
      });
    }
    this.setup = { options, models };
    await this.slot.follow(options);
    this.chooseEncoder();
    this.publishStatus();
    return this.setup;
  }

  /** Looks at the disk, since another window or the command line may have fetched the models. */
  private chooseEncoder(): void {
    const { options, models } = this.setup!;
    const present = models.list().some(({ roles, present }) => present && roles.includes('encoder'));
    const library = {
      home: options.home,
      modelsFolder: this.host.modelsFolder,
      settings: { device: options.settings.device },
    };
    const usable = present && models.status().state !== 'unavailable';
    this.slot.useEncoder(usable ? { fingerprint: models.encoderFingerprint(), options: library } : undefined);
  }

  private publishStatus(): void {
    const index = this.slot.progress();
    if (this.setup) this.host.notify('status', { index: index ?? noIndex(), models: this.setup.models.status() });
  }
}

function noIndex(message?: string): IndexProgress {
  const counts = { files: 0, filesToRead: 0, passages: 0, passagesToEmbed: 0, skippedFiles: 0 };
  return { ...counts, phase: message ? 'failed' : 'ready', message };
}
