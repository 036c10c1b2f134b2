/** The keys and values of the tokens that a decoder has read, in main memory or on the GPU. */
import type { Tensor } from 'onnxruntime-node';
import type { DecoderConfig } from '../weights/config.ts';
import { floatTensor, int32Tensor, range } from './runtime.ts';

/** Positions from `start` on are overwritten, so dropping a rejected draft costs nothing. */
export interface KvCache {
  /** The inputs of a run that reads positions `start` to `end`. */
  feeds(start: number, end: number): Record<string, Tensor>;
  /** Takes that run's `kv.N` outputs. */
  update(start: number, outputs: Tensor[]): void;
  /** A cache with the same contents, which then goes its own way. */
  fork(): KvCache;
  release(): void;
}

/** The attention kernel copies the whole capacity on every run, so it is kept close to the length. */
const capacityStep = 64;

export class HostCache implements KvCache {
  private readonly config: DecoderConfig;
  /** Each [kvHeads, capacity, headWidth]. */
  private slots: Float32Array[];
  private capacity = 0;

  constructor(config: DecoderConfig) {
    this.config = config;
    this.slots = range(0, 2 * config.layers).map(() => new Float32Array(0));
  }

  feeds(start: number, end: number): Record<string, Tensor> {
    const { kvHeads, headWidth } = this.config;
    if (end > this.capacity || end + 2 * capacityStep < this.capacity) this.resize(end, start);
    const past = this.slots.map((slot) => floatTensor(slot, [1, kvHeads, this.capacity, headWidth]));
    return { ...pastFeeds(past), rows: int32Tensor(range(start, end), [end - start]) };
  }

  update(start: number, outputs: Tensor[]): void {
    outputs.forEach(({ data, dims }, slot) => this.write(this.slots[slot]!, start, data as Float32Array, dims[2]!));
  }

  fork(): KvCache {
    const copy = new HostCache(this.config);
    copy.slots = this.slots.map((slot) => slot.slice());
    copy.capacity = this.capacity;
    return copy;
  }

  release(): void {
    this.slots = [];
  }

  private resize(needed: number, kept: number): void {
    this.capacity = Math.ceil(needed / capacityStep) * capacityStep;
    this.slots = this.slots.map((old) => {
      const slot = new Float32Array(this.config.kvHeads * this.capacity * this.config.headWidth);
      this.write(slot, 0, old, kept);
      return slot;
    });
  }

  /** Copies the first `count` positions of each head of `source` to position `start` of that head in `slot`. */
  private write(slot: Float32Array, start: number, source: Float32Array, count: number): void {
    const { kvHeads, headWidth } = this.config;
    for (let head = 0; head < kvHeads; head++) {
      const from = (head * source.length) / kvHeads;
      slot.set(source.subarray(from, from + count * headWidth), (head * this.capacity + start) * headWidth);
    }
  }
}

/** One run's outputs are the next one's inputs. They are never written to, so forks share them. */
export class DeviceCache implements KvCache {
  private readonly config: DecoderConfig;
  private held?: { tensors: Tensor[]; owners: number };

  constructor(config: DecoderConfig) {
    this.config = config;
  }

  feeds(start: number): Record<string, Tensor> {
    if (start > 0) return pastFeeds(this.held!.tensors);
    const { layers, kvHeads, headWidth } = this.config;
    return pastFeeds(Array(2 * layers).fill(floatTensor(new Float32Array(0), [1, kvHeads, 0, headWidth])));
  }

  update(_start: number, outputs: Tensor[]): void {
    this.release();
    this.held = { tensors: outputs, owners: 1 };
  }

  fork(): KvCache {
    const copy = new DeviceCache(this.config);
    copy.held = this.held;
    if (this.held) this.held.owners++;
    return copy;
  }

  release(): void {
    // The garbage collector does not free GPU buffers.
    if (this.held && --this.held.owners === 0) this.held.tensors.forEach((tensor) => tensor.dispose());
    this.held = undefined;
  }
}

function pastFeeds(tensors: Tensor[]): Record<string, Tensor> {
  return Object.fromEntries(tensors.map((tensor, slot) => [`past.${slot}`, tensor]));
}
