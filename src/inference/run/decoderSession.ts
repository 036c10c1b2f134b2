/** A compiled decoder, open on one device. It is given whole sequences, and computes only what it has not cached. */
import type { InferenceSession, Tensor } from 'onnxruntime-node';
import type { Device, GenerationMode } from '../../protocol/settings.ts';
import { keepsCacheOnDevice } from '../compile/decoderGraph.ts';
import type { DecodedToken } from '../networks.ts';
import type { DecoderConfig } from '../weights/config.ts';
import { pickByContrast } from './contrast.ts';
import { DeviceCache, HostCache, type KvCache } from './kvCache.ts';
import { floatTensor, int32Tensor, openGraph, range, type Placement } from './runtime.ts';

export interface Sequence {
  tokens: number[];
  /** This many tokens are read at sigma 0, whatever the mode. */
  contextLength: number;
  /** How many of the last tokens to predict from. */
  count: number;
  signal: AbortSignal;
}

/** A cache, and what was read into it. */
interface Branch {
  cache: KvCache;
  tokens: number[];
  sigmas: number[];
}

const modeSigmas = { expert: -1, base: 0, 'anti-expert': 1 };

export class DecoderSession {
  private readonly session: InferenceSession;
  private readonly config: DecoderConfig;
  private readonly chunkTokens: number;
  private readonly hasUnit: boolean;
  private readonly main: Branch;
  /** The anti-expert's side of `contrast`. */
  private side?: Branch;

  constructor(session: InferenceSession, config: DecoderConfig, device: Device) {
    this.session = session;
    this.config = config;
    this.chunkTokens = chunkTokens(config, device);
    this.hasUnit = session.inputNames.includes('sigma');
    const cache = keepsCacheOnDevice(device) ? new DeviceCache(config) : new HostCache(config);
    this.main = { cache, tokens: [], sigmas: [] };
  }

  static async open(folder: string, config: DecoderConfig, placement: Placement): Promise<DecoderSession> {
    const session = await openGraph(
      folder,
      placement,
      keepsCacheOnDevice(placement.device) ? cacheOutputs(config) : [],
    );
    return new DecoderSession(session, config, placement.device);
  }

  /** The token that follows each of the last `count`. Without units, every mode is the base. */
  async predict(sequence: Sequence, mode: GenerationMode): Promise<DecodedToken[]> {
    if (mode === 'contrast' && this.hasUnit) return this.contrast(sequence);
    this.dropSide();
    const sigma = mode !== 'contrast' && this.hasUnit ? modeSigmas[mode] : 0;
    const { token, probability } = await this.read(this.main, sequence, sigma, false);
    return Array.from(probability!.data as Float32Array, (value, i) => ({
      id: Number(token!.data[i]),
      probability: value,
    }));
  }

  /** [count, vocabulary] */
  async logits(sequence: Sequence, sigma: number, branch = this.main): Promise<Float32Array> {
    const { logits } = await this.read(branch, sequence, sigma, true);
    return logits!.data as Float32Array;
  }

  async release(): Promise<void> {
    this.dropSide();
    this.main.cache.release();
    await this.session.release();
  }

  private async contrast(sequence: Sequence): Promise<DecodedToken[]> {
    const base = await this.logits(sequence, modeSigmas.base);
    const { cache, tokens, sigmas } = this.main;
    const context = range(0, sequence.contextLength);
    if (!this.side || context.some((i) => this.side!.tokens[i] !== tokens[i])) {
      this.dropSide();
      this.side = { cache: cache.fork(), tokens, sigmas };
    }
    const antiExpert = await this.logits(sequence, modeSigmas['anti-expert'], this.side);
    const row = (logits: Float32Array, i: number) =>
      logits.subarray(i * this.config.vocabulary, (i + 1) * this.config.vocabulary);
    return range(0, sequence.count).map((i) => pickByContrast(row(base, i), row(antiExpert, i)));
  }

  /** Runs in chunks, because a run blocks the event loop. The last chunk holds every token that is predicted from. */
  private async read(
    branch: Branch,
    sequence: Sequence,
    sigma: number,
    withLogits: boolean,
  ): Promise<Record<string, Tensor>> {
    const { tokens, contextLength, count, signal } = sequence;
    const sigmas = tokens.map((_, position) => (position < contextLength ? 0 : sigma));
    const firstKept = tokens.length - count;
    // Attention sums in another order for a lone token, which 8-bit rounding can blow up into a different pick. With
    // two or more in every run, the result is the same to the bit however the sequence is cut up or drafted.
    const latestStart = Math.min(firstKept, tokens.length - 2);
    let start = 0;
    while (start < latestStart && branch.tokens[start] === tokens[start] && branch.sigmas[start] === sigmas[start])
      start++;

    for (;;) {
      signal.throwIfAborted();
      const left = tokens.length - start;
      const evenEnd = start + Math.ceil(left / Math.ceil(left / this.chunkTokens));
      const isLast = evenEnd > firstKept;
      const end = isLast ? tokens.length : evenEnd;
      branch.tokens = tokens.slice(0, start);
      const outputs = await this.run(
        branch.cache,
        start,
        tokens.slice(start, end),
        sigmas.slice(start, end),
        isLast ? count : 1,
        withLogits,
      );
      branch.tokens = tokens.slice(0, end);
      branch.sigmas = sigmas;
      if (isLast) return outputs;
      start = end;
    }
  }

  private async run(
    cache: KvCache,
    start: number,
    ids: number[],
    sigmas: number[],
    count: number,
    withLogits: boolean,
  ): Promise<Record<string, Tensor>> {
    const end = start + ids.length;
    const shown = range(0, withLogits ? count : 0);
    const feeds = {
      ...cache.feeds(start, end),
      ...(this.hasUnit && { sigma: floatTensor(Float32Array.from(sigmas), [1, ids.length, 1]) }),
      ids: int32Tensor(ids, [1, ids.length]),
      last: int32Tensor([end - 1], [1]),
      total: int32Tensor([end], []),
      keep: int32Tensor(range(ids.length - count, ids.length), [count]),
      shown: int32Tensor(shown, [shown.length]),
    };
    const outputs = await this.session.run(feeds);
    cache.update(
      start,
      cacheOutputs(this.config).map((name) => outputs[name]!),
    );
    // A lost GPU can hand back zeros or NaN without an error.
    if (!(outputs.probability!.data as Float32Array).every((value) => value > 0))
      throw new Error('The generator gave no result.');
    return outputs;
  }

  private dropSide(): void {
    this.side?.cache.release();
    this.side = undefined;
  }
}

function cacheOutputs({ layers }: DecoderConfig): string[] {
  return range(0, 2 * layers).map((slot) => `kv.${slot}`);
}

/** About an eighth of a second of work for two cores. */
function chunkTokens({ layers, width, mlpWidth }: DecoderConfig, device: Device): number {
  const weightCount = layers * width * 3 * (width + mlpWidth);
  return device === 'cpu' ? Math.min(256, Math.max(16, Math.round(3.2e10 / weightCount))) : 256;
}
