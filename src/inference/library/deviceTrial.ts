/** Runs small seeded models on a GPU and on the CPU. The runtime accepts a software adapter, and names none. */
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Device } from '../../protocol/settings.ts';
import { decoderGraph } from '../compile/decoderGraph.ts';
import { encoderGraph } from '../compile/encoderGraph.ts';
import type { Graph } from '../compile/graph.ts';
import { DecoderSession } from '../run/decoderSession.ts';
import { EncoderSession } from '../run/encoderSession.ts';
import { probeDevice, range, type Placement } from '../run/runtime.ts';
import { decoderConfig, encoderConfig } from '../weights/config.ts';
import { randomWeights } from '../weights/randomWeights.ts';

const small = { vocab_size: 256, num_hidden_layers: 2, max_position_embeddings: 256 };
/** The default generator's layers, so that the times say how that would run. */
const decoder = decoderConfig({
  ...small,
  model_type: 'llama',
  hidden_size: 960,
  intermediate_size: 2560,
  num_attention_heads: 15,
  num_key_value_heads: 5,
});
const encoder = encoderConfig({
  ...small,
  model_type: 'modernbert',
  hidden_size: 64,
  intermediate_size: 64,
  num_attention_heads: 2,
  norm_eps: 1e-5,
  global_attn_every_n_layers: 2,
  local_attention: 8,
  global_rope_theta: 80_000,
  local_rope_theta: 10_000,
});

const promptTokens = 128;
/** Rounding alone makes the devices differ by about 0.02. */
const maxError = 0.1;
/** A GPU's fixed cost per run weighs more on two layers than on a whole model. */
const maxSlowdown = 1.5;

interface Outcome {
  hidden: Float32Array;
  logits: Float32Array;
  ms: number;
}

/** Rejects, with the reason, unless the device gives the CPU's results about as fast or faster. */
export async function tryDevice(device: Device, threads: number, scratch: string, signal: AbortSignal): Promise<void> {
  await probeDevice(device);
  const cpu = await exercise({ device: 'cpu', threads }, Infinity, scratch, signal);
  const gpu = await exercise({ device, threads }, 20 * cpu.ms, scratch, signal);
  const error = Math.max(relativeError(gpu.hidden, cpu.hidden), relativeError(gpu.logits, cpu.logits));
  if (!(error < maxError)) throw new Error(`its results differ from the CPU's by ${error.toFixed(2)}`);
  if (gpu.ms > maxSlowdown * cpu.ms) {
    throw new Error(`it is slower than the CPU: ${gpu.ms.toFixed(1)} ms against ${cpu.ms.toFixed(1)} ms`);
  }
}

/** The length of the difference, as a share of the length of `expected`. */
export function relativeError(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  let difference = 0;
  let length = 0;
  for (let i = 0; i < Math.max(actual.length, expected.length); i++) {
    difference += (actual[i]! - expected[i]!) ** 2;
    length += expected[i]! ** 2;
  }
  return Math.sqrt(difference / length);
}

async function exercise(
  placement: Placement,
  hopelessMs: number,
  scratch: string,
  signal: AbortSignal,
): Promise<Outcome> {
  const { device } = placement;
  const save = async (name: string, graph: Graph) => {
    const folder = join(scratch, `${name}-${device}`);
    await mkdir(folder, { recursive: true });
    await graph.save(folder, signal);
    return folder;
  };
  const encoderFolder = await save('encoder', encoderGraph(encoder, randomWeights(), device, 0));
  const decoderFolder = await save('decoder', decoderGraph(decoder, randomWeights(64), device));

  const encoding = await EncoderSession.open(encoderFolder, encoder, placement);
  const hidden = await encoding.run(range(0, 32)).finally(() => encoding.release());
  const decoding = await DecoderSession.open(decoderFolder, decoder, placement);
  const read = (tokens: number[]) => decoding.logits({ tokens, contextLength: 0, count: 2, signal }, -1);
  try {
    // The first run compiles shaders. The second continues it, and so checks the cache.
    await read(range(0, promptTokens));
    const logits = await read(range(0, promptTokens + 2));
    const times: number[] = [];
    while (times.length < 4 && !(times[0]! > hopelessMs)) {
      const start = performance.now();
      await read(range(1, promptTokens + 1).map((token) => token + times.length));
      times.push(performance.now() - start);
    }
    return { hidden, logits, ms: Math.min(...times) };
  } finally {
    await decoding.release();
  }
}
