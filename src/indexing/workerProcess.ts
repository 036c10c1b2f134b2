/** One index worker at low priority: started on demand, and stopped when idle or after any failure. */
import { fork, type ChildProcess } from 'node:child_process';
import { constants, getPriority, setPriority } from 'node:os';
import { Channel } from '../protocol/channel.ts';
import { FootnoteError } from '../protocol/errors.ts';
import type { WorkerMethods } from './worker.ts';

const idleMs = 30_000;
/** For a call that waits without computing, as on a dead network drive. The worker limits its own processor time. */
const stallMs = 600_000;
const exitGraceMs = 5000;

/** The worker started well, and failed on this call. */
export class WorkFailed extends Error {}

interface Running {
  child: ChildProcess;
  channel: Channel<WorkerMethods>;
  ready: Promise<unknown>;
  embeds?: boolean;
}

/** Takes one call at a time. */
export class WorkerProcess {
  private readonly script: string;
  private running?: Running;
  private timer?: NodeJS.Timeout;

  constructor(script: string) {
    this.script = script;
  }

  async call<Name extends keyof WorkerMethods>(
    method: Name,
    params: WorkerMethods[Name]['params'],
    signal: AbortSignal,
  ): Promise<WorkerMethods[Name]['result']> {
    signal.throwIfAborted();
    const { channel, ready } = (this.running ??= this.start());
    this.running.embeds ||= method === 'embed';
    const stop = (): void => this.stop();
    signal.addEventListener('abort', stop);
    this.stopAfter(stallMs);
    try {
      await ready;
      const result = await channel
        .call(method, params)
        .catch((cause) => Promise.reject(new WorkFailed(method, { cause })));
      this.stopAfter(idleMs);
      return result;
    } catch (error) {
      this.stop();
      signal.throwIfAborted();
      throw error;
    } finally {
      signal.removeEventListener('abort', stop);
    }
  }

  stop(): void {
    clearTimeout(this.timer);
    this.running?.channel.close(new Error('The index worker has stopped.'));
    const child = this.running?.child;
    if (this.running?.embeds && child?.connected) {
      // Killed in the middle of a run on the GPU, it would look like a driver's crash. This ends it between runs.
      child.disconnect();
      setTimeout(() => child.kill('SIGKILL'), exitGraceMs).unref();
    } else {
      child?.kill('SIGKILL');
    }
    this.running = undefined;
  }

  private stopAfter(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.stop(), ms).unref();
  }

  private start(): Running {
    const child = fork(this.script, [], {
      execArgv: ['--max-old-space-size=512', '--max-semi-space-size=8'],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      env: { ...process.env, ORT_DISABLE_TELEMETRY: '1' },
    });
    const stopped = (): void => void (this.running?.child === child && this.stop());
    child.on('exit', stopped).on('error', stopped);
    const low = constants.priority.PRIORITY_BELOW_NORMAL;
    if (child.pid && getPriority() < low) setPriority(child.pid, low);
    const channel = new Channel<WorkerMethods>(child);
    const ready = channel.call('ready', null).catch((cause) => {
      const message = 'The indexing process could not start. Free some memory and try again, or reinstall Footnote.';
      throw new FootnoteError('engine-died', message, { cause });
    });
    return { child, channel, ready };
  }
}
