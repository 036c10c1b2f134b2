/**
 * Checks a GPU's results against the CPU's, and times both. gpu_peer.py times PyTorch on the same work.
 * Usage: gpu.ts [--device webgpu|cuda] [--random] [--layers N]
 * Without --random it reads the models in FOOTNOTE_HOME. --layers shortens the models, for a software adapter.
 */
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { decoderGraph } from '../src/inference/compile/decoderGraph.ts';
import { encoderGraph } from '../src/inference/compile/encoderGraph.ts';
import type { Graph } from '../src/inference/compile/graph.ts';
import { Catalogue, holdsUnits } from '../src/inference/library/catalogue.ts';
import { relativeError, tryDevice } from '../src/inference/library/deviceTrial.ts';
import { DecoderSession } from '../src/inference/run/decoderSession.ts';
import { EncoderSession } from '../src/inference/run/encoderSession.ts';
import { generateTokens } from '../src/inference/run/generate.ts';
import { defaultThreads, probeDevice, range, runtime } from '../src/inference/run/runtime.ts';
import { Checkpoint } from '../src/inference/weights/checkpoint.ts';
import { decoderConfig, encoderConfig, readConfigFile } from '../src/inference/weights/config.ts';
import type { Weights } from '../src/inference/weights/matrix.ts';
import { randomWeights } from '../src/inference/weights/randomWeights.ts';
import type { Device } from '../src/protocol/settings.ts';
import shapes from './gpuShapes.json' with { type: 'json' };

type Role = 'encoder' | 'reranker' | 'extractor' | 'generator';

interface Result {
  output: Float32Array;
  figures: Record<string, number>;
}

const { values: options } = parseArgs({
  options: { device: { type: 'string', default: 'webgpu' }, random: { type: 'boolean' }, layers: { type: 'string' } },
});
const gpu = options.device as Device;
const threads = defaultThreads();
const signal = new AbortController().signal;
const scratch = mkdtempSync(join(tmpdir(), 'footnote-gpu-'));
/** The CPU rounds activations to 8 bits and a GPU does not. A wrong kernel is off by about 1. */
const maxError = 0.15;

function model(role: Role, withPart: boolean): { json: unknown; weights: Weights } {
  const shortened = (json: unknown) => ({
    ...(json as object),
    ...(options.layers && { num_hidden_layers: Number(options.layers) }),
  });
  if (options.random)
    return { json: shortened(shapes[role]), weights: randomWeights(withPart ? shapes.unitWidth : undefined) };
  if (!process.env.FOOTNOTE_HOME) throw new Error('Set FOOTNOTE_HOME to a home that has the models, or pass --random.');
  const catalogue = new Catalogue(process.env.FOOTNOTE_HOME, join(import.meta.dirname, '../models'));
  const base = catalogue.model(catalogue.defaultName(role));
  const part = withPart ? catalogue.part(role, base) : undefined;
  if (role === 'generator' && withPart && !holdsUnits(part)) console.log('  This generator has no units.');
  return { json: shortened(readConfigFile(base.folder)), weights: new Checkpoint(base.folder, part) };
}

async function saved(graph: Graph): Promise<string> {
  const folder = mkdtempSync(join(scratch, 'graph-'));
  await graph.save(folder, signal);
  return folder;
}

/** Differs from its first token on for each seed, so that nothing is cached. */
function prompt(length: number, seed: number): number[] {
  return range(0, length).map((i) => 1000 + ((seed + i * 7919) % 20_000));
}

/** The median, after a run that warms up. */
async function medianMs(runs: number, work: (run: number) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run <= runs; run++) {
    const start = performance.now();
    await work(run);
    times.push(performance.now() - start);
  }
  return times.slice(1).sort((a, b) => a - b)[runs >> 1]!;
}

async function measureEncoder(role: Role, device: Device): Promise<Result> {
  const { json, weights } = model(role, true);
  const config = encoderConfig(json);
  const session = await EncoderSession.open(await saved(encoderGraph(config, weights, device, 0)), config, {
    device,
    threads,
  });
  const time = (tokens: number) => medianMs(9, (run) => session.run(prompt(tokens, run)));
  const output = await session.run(prompt(shapes.passageTokens, 0));
  const figures = {
    'passage, tokens/s': (1000 * shapes.passageTokens) / (await time(shapes.passageTokens)),
    'question, ms': await time(16),
  };
  await session.release();
  return { output, figures };
}

async function measureGenerator(withUnits: boolean, device: Device): Promise<Result> {
  const { json, weights } = model('generator', withUnits);
  const { promptTokens, answerTokens } = shapes;
  const config = decoderConfig(json);
  const folder = await saved(decoderGraph(config, weights, device));
  const start = performance.now();
  const session = await DecoderSession.open(folder, config, { device, threads });
  const answer = async (seed: number, maxTokens: number, draftSource: number[] = []) => {
    const request = {
      context: prompt(promptTokens - 1, seed),
      lead: [1],
      maxTokens,
      stopTokens: [],
      draftSource,
      signal,
    };
    const tokens = generateTokens({ ...request, mode: 'expert' }, config.maxTokens, (sequence) =>
      session.predict(sequence, 'expert'),
    );
    const ids: number[] = [];
    for await (const { id } of tokens) ids.push(id);
    return ids;
  };
  const read = (length: number) =>
    session.logits({ tokens: prompt(length, 99), contextLength: 32, count: 8, signal }, -1);
  await read(promptTokens);
  const loadMs = performance.now() - start;
  const output = await read(promptTokens + 4);

  const prefillMs = await medianMs(3, (run) => answer(run, 1));
  const greedy = await answer(0, answerTokens);
  const decodeMs = await medianMs(3, () => answer(0, answerTokens));
  const draftedMs = await medianMs(3, () => answer(0, answerTokens, [1, ...greedy]));
  const drafted = await answer(0, answerTokens, [1, ...greedy]);
  await session.release();
  const figures = {
    'load and first run, ms': loadMs,
    'prefill, tokens/s': (1000 * promptTokens) / prefillMs,
    'decoding, tokens/s': (1000 * answerTokens) / decodeMs,
    'decoding when the evidence holds the whole answer, tokens/s': (1000 * answerTokens) / draftedMs,
    'tokens that drafting changed': drafted.filter((id, i) => id !== greedy[i]).length,
  };
  return { output, figures };
}

/** A failure is printed and the other parts still run, so that one run shows them all. */
async function compare(title: string, measure: (device: Device) => Promise<Result>): Promise<void> {
  console.log(`\n${title}`);
  try {
    const [onGpu, onCpu] = [await measure(gpu), await measure('cpu')];
    const error = relativeError(onGpu.output, onCpu.output);
    const rounded = ({ figures }: Result, name: string) => Number(figures[name]!.toFixed(1));
    const rows = Object.keys(onGpu.figures).map((name) => [
      name,
      { [gpu]: rounded(onGpu, name), cpu: rounded(onCpu, name) },
    ]);
    console.table(Object.fromEntries(rows));
    console.log(`Relative difference from the CPU: ${error.toFixed(4)}`);
    if (!(error < maxError)) throw new Error(`The results differ by more than ${maxError}.`);
  } catch (error) {
    console.log('FAILED', error);
    process.exitCode = 1;
  }
}

async function main(): Promise<void> {
  runtime().env.logLevel = 'warning';
  console.log(
    `ONNX Runtime ${runtime().env.versions.node}, Node ${process.versions.node}, ${threads} threads of ${cpus()[0]?.model}`,
  );
  console.log(`${options.random ? 'Seeded random' : 'Real'} weights, ${options.layers ?? 'all'} layers`);
  await probeDevice(gpu);
  await tryDevice(gpu, threads, scratch, signal).then(
    () => console.log(`${gpu} passes the trial, so "auto" would use it.`),
    (error: Error) => console.log(`"auto" would not use ${gpu}: ${error.message}`),
  );
  await compare('Encoder', (device) => measureEncoder('encoder', device));
  await compare('Reranker', (device) => measureEncoder('reranker', device));
  await compare('Extractor', (device) => measureEncoder('extractor', device));
  await compare('Generator with units, in expert mode', (device) => measureGenerator(true, device));
  await compare('Generator without units', (device) => measureGenerator(false, device));
}

void main().finally(() => rmSync(scratch, { recursive: true, force: true }));
