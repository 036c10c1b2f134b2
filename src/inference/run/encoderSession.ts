/** A compiled encoder, open on one device. */
import type { InferenceSession, Tensor } from 'onnxruntime-node';
import type { EncoderConfig } from '../weights/config.ts';
import { floatTensor, int32Tensor, openGraph, range, type Placement } from './runtime.ts';

/** Added to a score, it leaves nothing after the softmax. */
const outOfReach = -1e4;

export class EncoderSession {
  private readonly session: InferenceSession;
  private readonly config: EncoderConfig;

  private constructor(session: InferenceSession, config: EncoderConfig) {
    this.session = session;
    this.config = config;
  }

  static async open(folder: string, config: EncoderConfig, placement: Placement): Promise<EncoderSession> {
    return new EncoderSession(await openGraph(folder, placement), config);
  }

  /** The last hidden states, [ids.length, width]. */
  async run(ids: number[], segments: number[] = ids.map(() => 0)): Promise<Float32Array> {
    const dims = [1, ids.length];
    const { config } = this;
    const feeds: Record<string, Tensor> =
      config.architecture === 'modernbert'
        ? { window: attentionWindow(ids.length, config.reach) }
        : {
            positions: int32Tensor(range(config.firstPosition, config.firstPosition + ids.length), dims),
            segments: int32Tensor(segments, dims),
          };
    const { hidden } = await this.session.run({ ...feeds, ids: int32Tensor(ids, dims) });
    const states = hidden!.data as Float32Array;
    // A lost GPU can hand back zeros or NaN without an error.
    if (!states.some((value) => Math.abs(value) > 0)) throw new Error('The encoder gave no result.');
    return states;
  }

  release(): Promise<void> {
    return this.session.release();
  }
}

function attentionWindow(tokens: number, reach: number): Tensor {
  const bias = new Float32Array(tokens * tokens).fill(outOfReach);
  for (let row = 0; row < tokens; row++) {
    bias.fill(0, row * tokens + Math.max(0, row - reach), row * tokens + Math.min(tokens, row + reach + 1));
  }
  return floatTensor(bias, [1, 1, tokens, tokens]);
}
