/** Loads ONNX Runtime, and opens a compiled graph on a device. */
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type * as Ort from 'onnxruntime-node';
import type { Device } from '../../protocol/settings.ts';
import { Graph, graphFile } from '../compile/graph.ts';

export type Runtime = typeof Ort;

export interface Placement {
  device: Device;
  threads: number;
}

let loaded: Runtime | undefined;
let saturates: Promise<boolean> | undefined;

/** Throws where the native library is missing or cannot load. */
export function runtime(): Runtime {
  if (loaded) return loaded;
  // The library reads this as it loads. Without it, it reports to its maker.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  // The tiled kernel is no faster at our lengths, and how it rounds depends on how a sequence is cut into runs.
  process.env.ORT_GQA_DISABLE_FLASH_ATTENTION = '1';
  loaded = createRequire(import.meta.filename)('onnxruntime-node') as Runtime;
  loaded.env.logLevel = 'fatal';
  return loaded;
}

/** Why models cannot run on this machine, if they cannot. */
export function runtimeProblem(): string | undefined {
  try {
    runtime();
    return undefined;
  } catch (error) {
    const reason = (error as Error).message.split('\n')[0];
    return `ONNX Runtime cannot load on ${process.platform}-${process.arch}, so only keyword search works here (${reason}).`;
  }
}

/** Node counts a container's CPU quota. Past four, half are likely to be hyperthreads, which slow these kernels. */
export function defaultThreads(): number {
  const cores = availableParallelism();
  return Math.min(cores, 8, Math.max(4, Math.floor(cores / 2)));
}

export async function openGraph(
  folder: string,
  { device, threads }: Placement,
  outputsOnDevice: string[] = [],
): Promise<Ort.InferenceSession> {
  return runtime().InferenceSession.create(join(folder, graphFile), {
    executionProviders: [device],
    intraOpNumThreads: device === 'cpu' ? threads : 1,
    // Failures arrive as exceptions.
    logSeverityLevel: 4,
    // Shapes change from run to run, and the runtime would keep a plan for each.
    enableMemPattern: false,
    ...(outputsOnDevice.length > 0 && {
      preferredOutputLocation: Object.fromEntries(outputsOnDevice.map((name) => [name, 'gpu-buffer' as const])),
    }),
    extra: {
      session: {
        // Workers wait briefly for the next operator and then sleep, so that a build beside us keeps its cores.
        intra_op: { spin_duration_us: '50' },
        force_spinning_stop: '1',
        // Converts the weights to unsigned bytes, which are safe from saturation but slower on every x64.
        x64quantprecision: device === 'cpu' && (await (saturates ??= productsSaturate())) ? '1' : '0',
      },
      // On a CPU the fused kernel is several times slower than the two that it replaces.
      ...(device === 'cpu' && { optimization: { disable_specified_optimizers: 'SkipLayerNormFusion' } }),
    },
  });
}

/** Rejects at once where the device is absent, which saves compiling a model to find out. */
export async function probeDevice(device: Device): Promise<void> {
  const graph = new Graph();
  graph.output('y', 'float32', graph.op('Abs', [graph.input('x', 'float32', [1])]));
  await runOnce(graph, device, floatTensor(Float32Array.of(1), [1]));
}

/** An x64 without VNNI adds pairs of 8-bit products in 16 bits, and clips the sum without a word. */
async function productsSaturate(): Promise<boolean> {
  const size = 32;
  const graph = new Graph();
  const weights = graph.constant('int8', [size, size], new Int8Array(size * size).fill(127));
  graph.output('y', 'int32', graph.op('MatMulInteger', [graph.input('x', 'uint8', [2, size]), weights]));
  const y = await runOnce(graph, 'cpu', new (runtime().Tensor)('uint8', new Uint8Array(2 * size).fill(255), [2, size]));
  return y.data[0] !== size * 255 * 127;
}

async function runOnce(graph: Graph, device: Device, x: Ort.Tensor): Promise<Ort.Tensor> {
  const options = { executionProviders: [device], intraOpNumThreads: 1 };
  const session = await runtime().InferenceSession.create(graph.encode(), options);
  try {
    return (await session.run({ x })).y!;
  } finally {
    await session.release();
  }
}

export function int32Tensor(values: number[], dims: number[]): Ort.Tensor {
  return new (runtime().Tensor)('int32', Int32Array.from(values), dims);
}

export function floatTensor(values: Float32Array, dims: number[]): Ort.Tensor {
  return new (runtime().Tensor)('float32', values, dims);
}

export function range(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, offset) => start + offset);
}
