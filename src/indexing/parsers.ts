/** The workers that parse. A file that hangs or crashes one is found and skipped, and the others go on. */
import { availableParallelism } from 'node:os';
import type { FileName } from '../protocol/engine.ts';
import type { FileRecord } from '../store/records.ts';
import { hashOf, skippedRecord, stampOf } from './stamps.ts';
import type { WorkerMethods } from './worker.ts';
import { WorkerProcess, WorkFailed } from './workerProcess.ts';

export const parserFailure = 'its parser failed or took too long';

export class Parsers {
  /** Each takes about 200 MB, and two keep the one process that writes busy on prose. */
  readonly size = Math.min(2, availableParallelism());
  private readonly all: WorkerProcess[];
  /** A stack, so that light work keeps to one process. */
  private readonly free: WorkerProcess[];
  private readonly waiting: ((worker: WorkerProcess) => void)[] = [];

  constructor(script: string) {
    this.all = Array.from({ length: this.size }, () => new WorkerProcess(script));
    this.free = [...this.all];
  }

  /** Undefined if the worker failed on it. */
  async call<Name extends keyof WorkerMethods>(
    method: Name,
    params: WorkerMethods[Name]['params'],
    signal: AbortSignal,
  ): Promise<WorkerMethods[Name]['result'] | undefined> {
    const worker = this.free.pop() ?? (await new Promise<WorkerProcess>((resolve) => this.waiting.push(resolve)));
    try {
      return await worker.call(method, params, signal);
    } catch (error) {
      if (error instanceof WorkFailed) return undefined;
      throw error;
    } finally {
      if (this.waiting.length > 0) this.waiting.shift()!(worker);
      else this.free.push(worker);
    }
  }

  /** A file is blamed only when it fails again alone, since a worker can also be killed from outside. */
  async prepare(files: FileName[], signal: AbortSignal): Promise<FileRecord[]> {
    const together = await this.call('prepare', files, signal);
    if (together) return together;
    const records: FileRecord[] = [];
    for (const file of files) {
      // Stamped, so that it is not tried again until it changes.
      const failed = {
        ...skippedRecord(file, parserFailure),
        stamp: stampOf(file)?.stamp ?? '',
        hash: hashOf(file) ?? '',
      };
      records.push((await this.call('prepare', [file], signal))?.[0] ?? failed);
    }
    return records;
  }

  stop(): void {
    for (const worker of this.all) worker.stop();
  }
}
