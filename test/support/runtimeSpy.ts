/** Watches the generator's runs in ONNX Runtime. */
import type { TestContext } from 'node:test';
import type { InferenceSession, Tensor } from 'onnxruntime-node';
import { runtime } from '../../src/inference/run/runtime.ts';

export interface Run {
  /** The position of the first token that it reads. */
  start: number;
  cacheLocation: string;
}

/** `before` may throw, to make that run fail. */
export function watchRuns(t: TestContext, before?: (run: Run, index: number) => void): Run[] {
  const { prototype } = runtime().InferenceSession as unknown as { prototype: InferenceSession };
  const original = prototype.run;
  const runs: Run[] = [];
  t.mock.method(prototype, 'run', function (this: InferenceSession, feeds: Record<string, Tensor>) {
    if (!feeds.total) return Reflect.apply(original, this, [feeds]);
    const run = { start: Number(feeds.total.data[0]) - feeds.ids!.size, cacheLocation: feeds['past.0']!.location };
    runs.push(run);
    before?.(run, runs.length - 1);
    return Reflect.apply(original, this, [feeds]);
  });
  return runs;
}
