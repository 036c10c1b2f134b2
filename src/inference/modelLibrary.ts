/** The one door to the models: what is on disk, and the networks loaded from it. */
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { FootnoteError } from '../protocol/errors.ts';
import type { Settings } from '../protocol/settings.ts';
import type { ModelInfo, ModelStatus } from '../protocol/status.ts';
import {
  Catalogue,
  fileNames,
  incompleteFolder,
  missingFiles,
  modelNamesIn,
  sizeOfFiles,
  weightsIdentity,
  type Model,
  type Role,
} from './library/catalogue.ts';
import { Devices } from './library/devices.ts';
import { abandonedPaths } from './library/files.ts';
import { fingerprintOf, graphsFolder } from './library/graphCache.ts';
import {
  loadDecoder,
  loadEncoder,
  verifyPinnedFiles,
  type Host,
  type Loaded,
  type NetworkSource,
} from './library/loadNetwork.ts';
import { Queue } from './library/queue.ts';
import { chosenSource, folderSource, type Source } from './library/sources.ts';
import { planTransfer, transferModels, type Transfer } from './library/transfer.ts';
import type { DecoderNetwork, EncoderNetwork, EncoderRole, Networks } from './networks.ts';
import { defaultThreads, runtimeProblem } from './run/runtime.ts';
import { residentTokenizer } from './tokenizer.ts';

export type ModelSettings = Pick<
  Settings,
  'device' | 'modelSource' | 'generator' | 'remoteGenerator' | 'proxy' | 'noProxy'
>;

export interface ModelLibraryOptions {
  /** Base weights and compiled graphs are kept under it. */
  home: string;
  /** The package's `models/` folder, which holds the manifest and the trained parts. */
  modelsFolder: string;
  settings: ModelSettings;
  /** Absent: the cores that this process may use, up to 8. */
  threads?: number;
  /** Networks unused for this long give back their memory, and load again on their next run. Default: 5 minutes. */
  idleMs?: number;
  onStatus?: (status: ModelStatus) => void;
  /** Something to tell the user once, such as a fall back to the CPU. */
  onNotice?: (message: string) => void;
  onLog?: (message: string) => void;
}

const roles: Role[] = ['encoder', 'reranker', 'extractor', 'verifier', 'generator'];
const defaultIdleMs = 5 * 60_000;
const progressIntervalMs = 200;

/** Constructing it loads nothing. Networks that it has handed out stay usable until `close`. */
export class ModelLibrary implements Networks {
  private readonly options: ModelLibraryOptions;
  private readonly catalogue: Catalogue;
  private readonly host: Host;
  private readonly closing = new AbortController();
  private readonly transfers = new Queue();
  /** By role and model. */
  private readonly networks = new Map<string, Promise<Loaded<unknown>>>();
  private settings: ModelSettings;
  private devices: Devices;
  private progress: ModelStatus['download'];
  private compiles = 0;

  constructor(options: ModelLibraryOptions) {
    this.options = options;
    this.settings = options.settings;
    this.catalogue = new Catalogue(options.home, options.modelsFolder);
    this.host = {
      home: options.home,
      threads: options.threads ?? defaultThreads(),
      idleMs: options.idleMs ?? defaultIdleMs,
      closed: this.closing.signal,
      devices: () => this.devices,
      compiling: (work) => this.whileCompiling(work),
    };
    this.devices = this.newDevices();
  }

  encoder(role: EncoderRole): Promise<EncoderNetwork | undefined> {
    return this.network(role, loadEncoder);
  }

  decoder(): Promise<DecoderNetwork | undefined> {
    return this.network('generator', loadDecoder);
  }

  hasUnit(): boolean {
    return this.catalogue.hasUnit(this.model('generator'));
  }

  /** Takes new settings. Networks are unloaded only if the device or the generator has changed. */
  async configure(settings: ModelSettings): Promise<void> {
    const previous = this.settings;
    this.settings = settings;
    if (settings.device !== previous.device) this.devices = this.newDevices();
    if (settings.device !== previous.device || settings.generator !== previous.generator) await this.unload();
    this.report();
  }

  status(): ModelStatus {
    const generator = this.model('generator');
    const missing = this.missingModels();
    const status = {
      missingBytes: missing.reduce((bytes, model) => bytes + sizeOfFiles(model, missingFiles(model)), 0),
      ...(missing.some(({ isOurs, pin }) => isOurs && !pin) && { unsized: generator.name }),
      ...(missing.length === 1 && !missing[0]!.isOurs && { message: incompleteFolder(generator) }),
      generator: generator.name,
      hasUnit: this.hasUnit(),
      device: this.devices.current,
    };
    const problem = runtimeProblem();
    if (problem) return { ...status, state: 'unavailable', missingBytes: 0, message: problem };
    if (this.progress) return { ...status, state: 'downloading', download: this.progress };
    return { ...status, state: this.compiles > 0 ? 'compiling' : missing.length > 0 ? 'missing' : 'ready' };
  }

  /** Names the encoder's vectors: base, part and compiler. The same on every device, with or without the weights. */
  encoderFingerprint(): string {
    const model = this.model('encoder');
    return fingerprintOf('encoder', weightsIdentity(model, this.catalogue.part('encoder', model)));
  }

  /** The bytes that `download` would fetch. Only for a generator that the user chose does it ask the source. */
  async measureDownload(stop: AbortSignal): Promise<number> {
    const models = this.missingModels().filter(({ isOurs }) => isOurs);
    const transfer = this.quietTransfer(chosenSource(this.settings), stop);
    return (await this.transfers.run(() => planTransfer(models, transfer))).totalBytes;
  }

  /** Fetches whatever is missing. Only this and `measureDownload` use the network. */
  async download(signal: AbortSignal): Promise<void> {
    const problem = runtimeProblem();
    if (problem) throw new FootnoteError('unsupported', problem);
    const missing = this.missingModels();
    const ours = missing.filter((model) => model.isOurs);
    if (ours.length > 0) await this.receive(ours, chosenSource(this.settings), signal);
    const own = missing.find((model) => !model.isOurs);
    if (own) throw new FootnoteError('models-missing', incompleteFolder(own));
  }

  /** The models of the roles, and any others that were downloaded. */
  list(): ModelInfo[] {
    const names = [...roles.map((role) => this.model(role).name), ...modelNamesIn(this.catalogue.root)];
    return [...new Set(names)].map((name) => {
      const model = this.catalogue.model(name);
      return {
        name,
        roles: roles.filter((role) => this.model(role).name === name),
        bytes: sizeOfFiles(model, fileNames(model)),
        present: missingFiles(model).length === 0,
      };
    });
  }

  /** Deletes what can be downloaded or compiled again. A user's own folder or trained unit stays. */
  async remove(name: string): Promise<void> {
    if (!this.list().some((model) => model.name === name)) {
      throw new FootnoteError('bad-input', `No model is named ${name}. List the models to see their names.`);
    }
    const model = this.catalogue.model(name);
    await this.unload();
    const files = [...fileNames(model).map((file) => join(model.folder, file)), ...abandonedPaths(model.folder)];
    for (const path of [graphsFolder(this.options.home, model), ...(model.isOurs ? files : [])]) {
      await rm(path, { recursive: true, force: true });
    }
    for (const role of roles) this.networks.delete(`${role} ${name}`);
    this.report();
  }

  /** Writes a folder that `importFrom` and the model source setting take. */
  async exportTo(folder: string, stop = this.closing.signal): Promise<void> {
    const models = this.list()
      .filter(({ present }) => present)
      .map(({ name }) => this.catalogue.model(name))
      .filter(({ isOurs }) => isOurs);
    if (models.length === 0)
      throw new FootnoteError('models-missing', 'There are no models to export. Download them first.');
    const copies = models.map((model) => ({ ...model, folder: resolve(folder, model.name) }));
    const transfer = this.quietTransfer(folderSource(this.catalogue.root), stop);
    await this.transfers.run(() => transferModels(copies, transfer));
  }

  async importFrom(folder: string, stop = this.closing.signal): Promise<void> {
    const known = this.list().map(({ name }) => name);
    const models = modelNamesIn(folder)
      .filter((name) => known.includes(name))
      .map((name) => this.catalogue.model(name));
    if (models.length === 0) {
      const example = join(this.model('encoder').name, 'config.json');
      throw new FootnoteError(
        'bad-input',
        `${folder} holds none of Footnote's models. Choose a folder with ${example} in it.`,
      );
    }
    await this.receive(models, folderSource(folder), stop);
  }

  async close(): Promise<void> {
    this.closing.abort(new FootnoteError('cancelled', 'The models were closed.'));
    await this.unload();
  }

  private model(role: Role): Model {
    return this.catalogue.model((role === 'generator' && this.settings.generator) || this.catalogue.defaultName(role));
  }

  private missingModels(): Model[] {
    const needed = roles.filter((role) => role !== 'generator' || !this.settings.remoteGenerator);
    const models = new Map(needed.map((role) => this.model(role)).map((model) => [model.name, model]));
    return [...models.values()].filter((model) => missingFiles(model).length > 0);
  }

  private async network<N>(
    role: Role,
    load: (source: NetworkSource, host: Host) => Promise<Loaded<N>>,
  ): Promise<N | undefined> {
    const model = this.model(role);
    if (missingFiles(model).length > 0 || runtimeProblem()) return undefined;
    const key = `${role} ${model.name}`;
    if (!this.networks.has(key)) {
      const loading = Promise.resolve()
        .then(() => residentTokenizer(model.folder, this.host.idleMs))
        .then((tokenizer) => load({ role, model, part: this.catalogue.part(role, model), tokenizer }, this.host))
        .catch(async (error: unknown) => {
          this.networks.delete(key);
          await verifyPinnedFiles(model).finally(() => this.report());
          throw error;
        });
      this.networks.set(key, loading);
    }
    const { network, resident } = (await this.networks.get(key)) as Loaded<N>;
    await resident.use(async () => {});
    return network;
  }

  private async unload(): Promise<void> {
    await Promise.allSettled([...this.networks.values()].map(async (loading) => (await loading).resident.unload()));
  }

  private quietTransfer(source: Source, stop: AbortSignal): Transfer {
    return { source, signal: AbortSignal.any([stop, this.closing.signal]), onProgress: () => {} };
  }

  private async receive(models: Model[], source: Source, stop: AbortSignal): Promise<void> {
    let reportedAt = -Infinity;
    const onProgress = (progress: ModelStatus['download']) => {
      this.progress = progress;
      if (performance.now() - reportedAt < progressIntervalMs) return;
      reportedAt = performance.now();
      this.report();
    };
    await this.transfers.run(async () => {
      try {
        onProgress({ receivedBytes: 0, totalBytes: this.status().missingBytes });
        await transferModels(models, { ...this.quietTransfer(source, stop), onProgress });
      } finally {
        this.progress = undefined;
        this.report();
      }
    });
  }

  private async whileCompiling(work: () => Promise<void>): Promise<void> {
    this.compiles++;
    this.report();
    try {
      await work();
    } finally {
      this.compiles--;
      this.report();
    }
  }

  private newDevices(): Devices {
    return new Devices({
      home: this.options.home,
      choice: this.settings.device,
      threads: this.host.threads,
      signal: this.closing.signal,
      onChange: () => this.report(),
      onNotice: (message) => this.options.onNotice?.(message),
      onLog: (message) => this.options.onLog?.(message),
    });
  }

  private report(): void {
    this.options.onStatus?.(this.status());
  }
}
