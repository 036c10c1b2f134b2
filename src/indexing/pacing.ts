/** Keeps long synchronous work from holding the engine's event loop. */
import { setImmediate } from 'node:timers/promises';

const sliceMs = 15;

/** Runs the steps, giving way after each slice of time. `wait` may hold them back for longer. */
export async function runInSlices(
  steps: Iterable<unknown>,
  signal: AbortSignal,
  wait?: () => Promise<void>,
): Promise<void> {
  signal.throwIfAborted();
  const iterator = steps[Symbol.iterator]();
  for (let sliceEnd = performance.now() + sliceMs; !iterator.next().done;) {
    if (performance.now() < sliceEnd) continue;
    await setImmediate();
    await wait?.();
    signal.throwIfAborted();
    sliceEnd = performance.now() + sliceMs;
  }
}

/** Stops waiting when the signal aborts. The work itself goes on. */
export function unlessAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal!.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}

/** Runs a job once at a time. Everyone who asks while it runs shares one more run, which starts after they asked. */
export function coalesced(job: () => Promise<void>): () => Promise<void> {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    next ??= last.then(() => {
      next = undefined;
      return job();
    });
    last = next.catch(() => {});
    return next;
  };
}

/** Like `Promise.all`, but it lets all of them end before it fails. */
export async function allFinished(work: Promise<unknown>[]): Promise<void> {
  for (const outcome of await Promise.allSettled(work)) if (outcome.status === 'rejected') throw outcome.reason;
}
