/** The built engine on a home of its own, and what its processes use. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { EngineClient, engineScript } from '../../src/client/engineClient.ts';
import type { Settings } from '../../src/protocol/settings.ts';
import { timed } from '../timing.ts';

export const packageRoot = join(import.meta.dirname, '../..');

export async function withEngine<Result>(
  root: string,
  home: string,
  settings: Settings,
  work: (engine: EngineClient) => Promise<Result>,
): Promise<Result> {
  const engine = new EngineClient(engineScript(packageRoot), { roots: [root], home, settings });
  engine.on('notice', console.error);
  return work(engine).finally(() => engine.dispose());
}

/** Memory and processor time are of the engine and its workers together, and are known on Linux only. */
export async function measuredSync(engine: EngineClient, until: 'keywords' | 'complete') {
  const cpuSeconds = new Map<number, number>();
  let peakBytes = 0;
  const sample = () => {
    const uses = processUses(engine.pid);
    peakBytes = Math.max(
      peakBytes,
      uses.reduce((sum, { bytes }) => sum + bytes, 0),
    );
    for (const { pid, seconds } of uses) cpuSeconds.set(pid, seconds);
  };
  const timer = setInterval(sample, 100);
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  const [report, ms] = await timed(() => engine.request('syncIndex', { until })).finally(() => clearInterval(timer));
  delays.disable();
  sample();
  const seconds = [...cpuSeconds.values()].reduce((sum, each) => sum + each, 0);
  return { ...report, ms, peakBytes: peakBytes || NaN, cpuSeconds: seconds || NaN, clientStallMs: delays.max / 1e6 };
}

function processUses(pid?: number): { pid: number; bytes: number; seconds: number }[] {
  try {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .split(') ')[1]!
      .split(' ')
      .slice(11, 13)
      .map(Number);
    const kilobytes = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    return [
      { pid: pid!, bytes: 1024 * kilobytes, seconds: (user! + system!) / 100 },
      ...children.map(Number).flatMap(processUses),
    ];
  } catch {
    return [];
  }
}
