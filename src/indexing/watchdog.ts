/** Ends this process when a job takes too much processor time. A busy machine or a laptop's sleep does not count. */
import { Worker } from 'node:worker_threads';

/** It has its own thread, because a parser that hangs never gives the main one back. */
const watch = `
  const { workerData: deadline } = require('node:worker_threads');
  setInterval(() => {
    const { user, system } = process.cpuUsage();
    const limitMs = Atomics.load(deadline, 0);
    if (limitMs > 0 && (user + system) / 1000 > limitMs) process.kill(process.pid, 'SIGKILL');
  }, 100);`;

let deadline: Uint32Array | undefined;

export async function withinProcessorTime<Result>(limitMs: number, job: () => Promise<Result>): Promise<Result> {
  if (!deadline) {
    deadline = new Uint32Array(new SharedArrayBuffer(4));
    new Worker(watch, { eval: true, workerData: deadline }).unref();
  }
  const { user, system } = process.cpuUsage();
  Atomics.store(deadline, 0, (user + system) / 1000 + limitMs);
  try {
    return await job();
  } finally {
    Atomics.store(deadline, 0, 0);
  }
}
