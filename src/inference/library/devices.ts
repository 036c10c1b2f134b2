/** Chooses the device, remembers which GPUs are no use, and gives up on one that fails. */
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { onExit } from 'signal-exit';
import type { Device, DeviceChoice } from '../../protocol/settings.ts';
import { probeDevice, runtime } from '../run/runtime.ts';
import { tryDevice } from './deviceTrial.ts';
import { abandonedPaths, workingPath } from './files.ts';
import { fingerprintOf } from './graphCache.ts';

export interface DevicesOptions {
  home: string;
  choice: DeviceChoice;
  threads: number;
  signal: AbortSignal;
  onChange: () => void;
  onNotice: (message: string) => void;
  onLog: (message: string) => void;
}

interface Verdict {
  /** Of the runtime and the compiler that it was reached with. */
  fingerprint: string;
  expires: number;
  problem?: string;
}

/** WebGPU comes first because only there can the KV cache stay on the device. */
const gpus = ['webgpu', 'cuda'] as const;
const dayMs = 24 * 60 * 60 * 1000;
/** Drivers come and go. */
const trialLifeMs = 30 * dayMs;
/** Shorter, since a process that was killed while it used the GPU looks the same as one that the driver ended. */
const crashLifeMs = dayMs;

/** This process's marks, each with the count of calls at work under it. */
const marks = new Map<string, number>();
let isWatchingForEnd = false;

export class Devices {
  /** Absent until one has been chosen. */
  current?: Device;
  private readonly options: DevicesOptions;
  private readonly folder: string;
  private choosing?: Promise<void>;

  constructor(options: DevicesOptions) {
    this.options = options;
    this.folder = join(options.home, 'gpu');
  }

  async choose(): Promise<Device> {
    await (this.choosing ??= this.pick().then((device) => this.use(device)));
    return this.current!;
  }

  /** A driver can abort the process, which nothing can catch. So a mark stands on disk while a GPU is at work. */
  async guard<T>(device: Device, work: () => Promise<T>): Promise<T> {
    if (device === 'cpu') return work();
    const mark = workingPath(this.folder, device);
    if (!marks.has(mark)) this.write(mark, '');
    marks.set(mark, (marks.get(mark) ?? 0) + 1);
    clearMarksOnOrderlyEnd();
    try {
      return await work();
    } finally {
      marks.set(mark, marks.get(mark)! - 1);
      if (marks.get(mark) === 0 && marks.delete(mark)) rmSync(mark, { force: true });
    }
  }

  /** For the rest of this process's life. */
  fallBack(device: Device, error: unknown): void {
    if (this.current === 'cpu') return;
    this.options.onLog(`${device} failed: ${describe(error)}`);
    this.options.onNotice(
      `The GPU (${device}) could not run the models, so Footnote is using the CPU. The log has the cause.`,
    );
    this.use('cpu');
  }

  private use(device: Device): void {
    this.current = device;
    this.options.onChange();
  }

  private async pick(): Promise<Device> {
    const { choice } = this.options;
    if (choice === 'cpu') return 'cpu';
    const crashed = gpus.filter((gpu) => this.noteCrash(gpu));
    if (choice === 'auto') {
      for (const gpu of gpus) if (await this.passesTrial(gpu)) return gpu;
      return 'cpu';
    }
    if (crashed.includes(choice)) return 'cpu';
    try {
      await this.guard(choice, () => probeDevice(choice));
      return choice;
    } catch (error) {
      this.fallBack(choice, error);
      return 'cpu';
    }
  }

  private noteCrash(gpu: Device): boolean {
    const left = abandonedPaths(this.folder, gpu);
    if (left.length === 0) return false;
    this.remember(gpu, crashLifeMs, 'a process ended while it was using it');
    left.forEach((mark) => rmSync(mark, { force: true }));
    this.options.onNotice(`Footnote stopped while it was using the GPU (${gpu}), so it is doing without it for now.`);
    return true;
  }

  private async passesTrial(gpu: Device): Promise<boolean> {
    const { problem } = this.recall(gpu) ?? this.remember(gpu, trialLifeMs, await this.trialProblem(gpu));
    this.options.onLog(problem ? `${gpu} is not used: ${problem}` : `${gpu} passed its trial`);
    return !problem;
  }

  private async trialProblem(gpu: Device): Promise<string | undefined> {
    const { threads, signal } = this.options;
    const scratch = workingPath(this.folder, 'trial');
    try {
      await this.guard(gpu, () => tryDevice(gpu, threads, scratch, signal));
      return undefined;
    } catch (error) {
      signal.throwIfAborted();
      return describe(error);
    } finally {
      for (const path of [scratch, ...abandonedPaths(this.folder, 'trial')])
        await rm(path, { recursive: true, force: true });
    }
  }

  private recall(gpu: Device): Verdict | undefined {
    try {
      const verdict = JSON.parse(readFileSync(join(this.folder, `${gpu}.json`), 'utf8')) as Verdict;
      return verdict.fingerprint === runtimeFingerprint() && verdict.expires > Date.now() ? verdict : undefined;
    } catch {
      return undefined;
    }
  }

  private remember(gpu: Device, lifeMs: number, problem: string | undefined): Verdict {
    const verdict = { fingerprint: runtimeFingerprint(), expires: Date.now() + lifeMs, problem };
    this.write(join(this.folder, `${gpu}.json`), JSON.stringify(verdict));
    return verdict;
  }

  /** A disk that is full or read-only is no reason not to answer. */
  private write(path: string, text: string): void {
    try {
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(path, text);
    } catch (error) {
      this.options.onLog(describe(error));
    }
  }
}

/** An exit, a signal from the user or the loss of the parent process is not the driver's doing. */
function clearMarksOnOrderlyEnd(): void {
  if (isWatchingForEnd) return;
  isWatchingForEnd = true;
  const clear = () => marks.forEach((_, mark) => rmSync(mark, { force: true }));
  onExit(clear);
  process.prependListener('disconnect', clear);
}

function runtimeFingerprint(): string {
  return fingerprintOf('generator', runtime().env.versions.node);
}

function describe(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replace(/\s+/g, ' ').slice(0, 500);
}
