/** Watches the extension host. Each connection to its socket gets what was seen since the last one. */
import { Session } from 'node:inspector/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import process from 'node:process';

export function activate() {
  const session = new Session();
  session.connect();
  let delay;

  // Starting and stopping the profiler stalls the loop, so the monitor is off meanwhile.
  async function lap() {
    delay?.disable();
    const marks = globalThis.MonacoPerformanceMarks.getMarks();
    const seen = delay ? { stallMs: delay.max / 1e6, ...(await session.post('Profiler.stop')) } : { marks };
    await session.post('Profiler.enable');
    await session.post('Profiler.start');
    delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    return seen;
  }

  createServer(async (socket) => {
    socket.end(JSON.stringify(await lap().catch((error) => ({ error: error.message }))));
  }).listen(join(process.env.EDITOR_TEST_DIR, 'probe.sock'));
}
