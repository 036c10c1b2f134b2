/** A session that opens on first use, closes when idle, and moves to the CPU when its GPU fails. */
import { FootnoteError } from '../../protocol/errors.ts';
import type { Device } from '../../protocol/settings.ts';
import type { Devices } from './devices.ts';
import { Queue } from './queue.ts';

interface Session {
  release(): Promise<void>;
}

export interface ResidentOptions<S> {
  /** Gives the folder of the graph for that device. */
  prepare: (device: Device) => Promise<string>;
  open: (folder: string, device: Device) => Promise<S>;
  devices: () => Devices;
  idleMs: number;
  /** Aborted when nothing may be opened any more. */
  closed: AbortSignal;
}

export class Resident<S extends Session> {
  private readonly options: ResidentOptions<S>;
  private readonly queue = new Queue();
  private loaded?: { session: S; device: Device };
  private idleTimer?: NodeJS.Timeout;

  constructor(options: ResidentOptions<S>) {
    this.options = options;
  }

  /** `work` runs again on a new session if the GPU fails, so it must not rely on what a session has seen. */
  use<T>(work: (session: S) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.queue.run(async () => {
      clearTimeout(this.idleTimer);
      try {
        return await this.useOnAnyDevice(work, signal);
      } finally {
        this.idleTimer = setTimeout(() => void this.unload(), this.options.idleMs).unref();
      }
    });
  }

  unload(): Promise<void> {
    return this.queue.run(async () => {
      clearTimeout(this.idleTimer);
      await this.release();
    });
  }

  private async useOnAnyDevice<T>(work: (session: S) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const { prepare, open, closed } = this.options;
    const devices = this.options.devices();
    for (;;) {
      closed.throwIfAborted();
      const device = await devices.choose();
      if (this.loaded?.device !== device) await this.release();
      const folder = this.loaded ? '' : await prepare(device);
      try {
        return await devices.guard(device, async () => {
          this.loaded ??= { session: await open(folder, device), device };
          return work(this.loaded.session);
        });
      } catch (error) {
        if (device === 'cpu' || signal?.aborted || error instanceof FootnoteError) throw error;
        devices.fallBack(device, error);
      }
    }
  }

  private async release(): Promise<void> {
    const session = this.loaded?.session;
    this.loaded = undefined;
    // Releasing a lost device can fail too, and there is nothing more to do about it.
    await session?.release().catch(() => undefined);
  }
}
