/** Fills in an index's vectors behind its keywords, and keeps this process's graph up to date. */
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import type { FileName } from '../protocol/engine.ts';
import type { IndexStore } from '../store/indexStore.ts';
import { tryLock } from '../store/lock.ts';
import type { Embedding } from '../store/vectorLinks.ts';
import { EmbeddingQueue, type EncoderInput } from './embeddingQueue.ts';
import { Encoders } from './encoders.ts';
import { Rate } from './estimates.ts';
import { runInSlices } from './pacing.ts';

export interface EmbedderHost {
  workerPath: string;
  openFiles(): FileName[];
  /** Resolves when no question is being answered. */
  quiet(): Promise<void>;
  /** Whether work on a backlog of this size should wait, as on battery. */
  shouldRest(backlog: number): Promise<boolean>;
  /** With the number of passages just embedded. */
  onProgress(embedded: number): void;
}

const batchSize = 16;
/** A backlog smaller than this is done before another worker has loaded the encoder. */
const backlogPerWorker = 100;
const pollMs = 200;

export class Embedder {
  readonly rate = new Rate();
  isResting = false;
  private readonly store: IndexStore;
  private readonly vectors: NonNullable<IndexStore['vectors']>;
  private readonly host: EmbedderHost;
  private readonly encoders: Encoders;
  private readonly queue: EmbeddingQueue;
  /** Inputs taken from the queue, and not stored yet. */
  private readonly inHand = new Set<string>();
  private isUpdatingGraph = false;

  constructor(store: IndexStore, options: unknown, host: EmbedderHost) {
    this.store = store;
    this.vectors = store.vectors!;
    this.host = host;
    this.encoders = new Encoders(host.workerPath, options);
    this.queue = new EmbeddingQueue(store.catalog, this.vectors.links);
  }

  /** How many passages lack a vector. */
  backlog(): number {
    return this.queue.size + this.inHand.size + this.queue.undiscovered();
  }

  /** Returns when every passage has its vector, whichever process embeds it. One run at a time. */
  async run(signal: AbortSignal): Promise<void> {
    const { links } = this.vectors;
    try {
      do {
        const { losses } = links;
        await this.inBackground(links.tidy(), signal);
        if (links.losses !== losses) this.queue.reset();
        await runInSlices(this.queue.discover(), signal);
        while (this.queue.size > 0) await this.takeTurn(signal);
        await this.updateGraph(true, signal);
      } while (links.hasLostVectors());
    } catch (error) {
      this.queue.reset();
      this.encoders.stop();
      throw error;
    } finally {
      this.inHand.clear();
      this.isResting = false;
    }
  }

  stop(): void {
    this.encoders.stop();
  }

  /** Embeds while this process holds the lock. Otherwise it follows the process that does, for a moment. */
  private async takeTurn(signal: AbortSignal): Promise<void> {
    this.isResting = await this.host.shouldRest(this.queue.size);
    signal.throwIfAborted();
    this.host.onProgress(0);
    const release = this.isResting ? undefined : tryLock(join(this.store.database.folder, 'embedding.lock'));
    if (release) return this.embedAll(signal).finally(release);
    await setTimeout(pollMs);
    const before = this.queue.size;
    await this.inBackground(this.queue.dropFinished(), signal);
    if (!this.isResting) this.rate.add(before - this.queue.size);
    await this.updateGraph(false, signal);
  }

  private async embedAll(outerSignal: AbortSignal): Promise<void> {
    const failure = new AbortController();
    const signal = AbortSignal.any([outerSignal, failure.signal]);
    const lanes: Promise<void>[] = [];
    let laneCount = 0;
    const runLane = async (worker: number): Promise<void> => {
      while (this.queue.size > 0 && !(await this.host.shouldRest(this.queue.size))) {
        await this.embedBatch(worker, signal);
        if (laneCount < Math.min(this.encoders.size, this.queue.size / backlogPerWorker)) startLane();
      }
    };
    const startLane = (): void => void lanes.push(runLane(laneCount++).catch((error) => failure.abort(error)));
    startLane();
    // Lanes start one another, so the list grows while it is awaited.
    for (const lane of lanes) await lane;
    signal.throwIfAborted();
  }

  private async embedBatch(worker: number, signal: AbortSignal): Promise<void> {
    const { links } = this.vectors;
    await setImmediate();
    await this.inBackground(this.queue.discover(), signal);
    this.queue.promote(this.host.openFiles());
    const inputs = this.queue.take(batchSize).filter(({ input }) => !this.inHand.has(input));
    const known: Embedding[] = [];
    const unknown: EncoderInput[] = [];
    for (const each of inputs) {
      const vector = links.store.get(each.input);
      if (vector) known.push({ input: each.input, vector });
      else unknown.push(each);
    }
    links.link(known);

    for (const { input } of unknown) this.inHand.add(input);
    const made: Embedding[] = [];
    for (const each of unknown) {
      await this.host.quiet();
      const vector = await this.encoders.embed(worker, each, signal);
      if (vector) made.push({ input: each.input, vector });
    }
    signal.throwIfAborted();
    const embedded = links.add(made);
    for (const { input } of unknown) this.inHand.delete(input);
    this.rate.add(inputs.length);
    this.host.onProgress(embedded);
    await this.updateGraph(false, signal);
  }

  private async updateGraph(isFinal: boolean, signal: AbortSignal): Promise<void> {
    if (this.isUpdatingGraph) return;
    this.isUpdatingGraph = true;
    await this.inBackground(this.vectors.search.updateGraph(isFinal), signal).finally(
      () => (this.isUpdatingGraph = false),
    );
  }

  private async inBackground(steps: Iterable<unknown>, signal: AbortSignal): Promise<void> {
    await this.host.quiet();
    await runInSlices(steps, signal, () => this.host.quiet());
  }
}
