/** The workers that embed. Each runs the encoder on one thread, since that beats one process on several. */
import { availableParallelism, totalmem } from 'node:os';
import type { Device } from '../protocol/settings.ts';
import { isUnitVector } from '../store/vectorStore.ts';
import type { EncoderInput } from './embeddingQueue.ts';
import { WorkerProcess, WorkFailed } from './workerProcess.ts';

/** After this many passages in a row have failed, the fault is the encoder's. */
const maxFailures = 3;

export class EncoderUnavailable extends Error {}

export class Encoders {
  private readonly workers: WorkerProcess[];
  private readonly options: unknown;
  private device?: Device;
  private failures = 0;

  constructor(script: string, options: unknown) {
    // Half the cores are left to the user, except on the smallest machines, where low priority has to do.
    const cores = availableParallelism();
    const count = Math.min(4, cores, Math.max(2, cores >> 1), Math.ceil(totalmem() / 2 ** 31));
    this.workers = Array.from({ length: count }, () => new WorkerProcess(script));
    this.options = options;
  }

  /** One, until the first has shown that the encoder loads and runs on the processor. */
  get size(): number {
    return this.device === 'cpu' ? this.workers.length : 1;
  }

  /** Undefined if the encoder fails on this passage twice. */
  async embed(
    worker: number,
    { class: passageClass, text }: EncoderInput,
    signal: AbortSignal,
  ): Promise<Float32Array | undefined> {
    for (let attempt = 0; attempt < 2; attempt++) {
      try {
        const result = await this.workers[worker]!.call(
          'embed',
          { options: this.options, class: passageClass, text },
          signal,
        );
        if (!result) throw new EncoderUnavailable('The encoder could not be loaded.');
        if (!isUnitVector(result.vector)) continue;
        this.device = result.device;
        this.failures = 0;
        return result.vector;
      } catch (error) {
        if (!(error instanceof WorkFailed)) throw error;
      }
    }
    if (++this.failures >= maxFailures) throw new EncoderUnavailable('The encoder keeps failing.');
    return undefined;
  }

  stop(): void {
    for (const worker of this.workers) worker.stop();
  }
}
