/** The layers that the architectures share, each in the form that is fastest on the device. */
import type { Device } from '../../protocol/settings.ts';
import { stack, zeros, type Matrix, type Weights } from '../weights/matrix.ts';
import { Graph, type Value } from './graph.ts';
import { blockSize, quantiseBlocks, quantiseRows, rotated, rotationBlock } from './quantise.ts';

export interface Linear {
  weight: Matrix;
  bias?: Matrix;
}

/**
 * How a CPU rounds a layer's input to 8 bits. A GPU leaves it in floats.
 * - `whole`: one scale for all tokens. The cheapest, and enough for inputs without outliers.
 * - `per-token`: rotated, then scaled token by token, so that no token's result depends on the others in the run.
 */
export type Rounding = 'whole' | 'per-token';

interface RoundedInput {
  bytes: Value;
  scale: Value;
  zero: Value;
}

/** Activations are [1, tokens, width] throughout. */
export class Layers {
  readonly graph = new Graph();
  readonly weights: Weights;
  readonly device: Device;
  private rotation?: Value;

  constructor(weights: Weights, device: Device) {
    this.weights = weights;
    this.device = device;
  }

  /** The layer `NAME.weight`, with `NAME.bias` if the model has it. */
  linear(name: string, outputs: number, inputs: number): Linear {
    return {
      weight: this.weights.matrix(`${name}.weight`, outputs, inputs),
      bias: this.weights.has(`${name}.bias`) ? this.weights.matrix(`${name}.bias`, outputs, 1) : undefined,
    };
  }

  vector(name: string, length: number): Value {
    return this.graph.floats(this.weights.matrix(name, length, 1));
  }

  lookUp(table: Matrix, ids: Value): Value {
    const { rows, columns } = table;
    const [bytes, scales] = this.blockWeights(table, [rows, columns]);
    const attributes = { bits: 8, block_size: blockSize, gather_axis: 0, quantize_axis: 1 };
    return this.graph.op('ms.GatherBlockQuantized', [bytes!, ids, scales!], attributes);
  }

  project(x: Value, layer: Linear, rounding: Rounding): Value {
    return this.projectEach(x, [layer], rounding)[0]!;
  }

  /** Several layers that read one input. A CPU rounds it once; a GPU, which pays for each call, multiplies once. */
  projectEach(x: Value, layers: Linear[], rounding: Rounding): Value[] {
    const { graph } = this;
    if (this.device !== 'cpu') {
      const joined = this.blockProduct(x, joinLayers(layers));
      if (layers.length === 1) return [joined];
      const widths = graph.integers(layers.map(({ weight }) => weight.rows));
      return graph.opWithOutputs('Split', [joined, widths], Array(layers.length).fill(true), { axis: 2 });
    }
    if (rounding === 'whole') {
      const [bytes, scale, zero] = graph.opWithOutputs('DynamicQuantizeLinear', [x], [true, true, true]);
      return layers.map((layer) => this.integerProduct({ bytes: bytes!, scale: scale!, zero: zero! }, layer));
    }
    const input = this.roundPerToken(x, layers[0]!.weight.columns);
    return layers.map((layer) => this.integerProduct(input, { ...layer, weight: rotated(layer.weight) }));
  }

  /** RoPE's cosines and sines, each [positions, frequencies]. */
  rotaryTables(frequencies: number[], positions: number): Value[] {
    const count = frequencies.length;
    return [Math.cos, Math.sin].map((wave) =>
      this.graph.floats({
        rows: positions,
        columns: count,
        read: async () =>
          new Float32Array(positions * count).map((_, i) => wave(Math.floor(i / count) * frequencies[i % count]!)),
      }),
    );
  }

  private roundPerToken(x: Value, width: number): RoundedInput {
    const { graph } = this;
    const scalar = (value: number) => graph.constant('float32', [], Float32Array.of(value));
    this.rotation ??= graph.constant('float32', [blockSize, blockSize], rotationBlock());
    const blocks = graph.op('Reshape', [x, graph.integers([-1, blockSize])]);
    const spread = graph.op('Reshape', [graph.op('MatMul', [blocks, this.rotation]), graph.integers([1, -1, width])]);
    const largest = graph.op('ReduceMax', [graph.op('Abs', [spread]), graph.integers([2])]);
    const scale = graph.op('Mul', [largest, scalar(1 / 127)]);
    const zero = graph.constant('uint8', [], Uint8Array.of(128));
    return { bytes: graph.op('QuantizeLinear', [graph.op('Div', [spread, scale]), scalar(1), zero]), scale, zero };
  }

  private integerProduct(input: RoundedInput, { weight, bias }: Linear): Value {
    const { graph } = this;
    const [bytes, scales] = graph.weights(
      [
        { type: 'int8', dims: [weight.columns, weight.rows] },
        { type: 'float32', dims: [weight.rows] },
      ],
      () => quantiseRows(weight),
    );
    const weightZero = graph.constant('int8', [], Int8Array.of(0));
    const product = graph.op('ms.MatMulIntegerToFloat', [
      input.bytes,
      bytes!,
      input.scale,
      scales!,
      input.zero,
      weightZero,
    ]);
    // The operator's own bias input would be multiplied by a per-token scale.
    return bias ? graph.op('Add', [product, graph.floats(bias)]) : product;
  }

  private blockProduct(x: Value, { weight, bias }: Linear): Value {
    const { rows, columns } = weight;
    const [bytes, scales] = this.blockWeights(weight, [rows, columns / blockSize, blockSize]);
    const attributes = { K: columns, N: rows, bits: 8, block_size: blockSize };
    const product = this.graph.op('ms.MatMulNBits', [x, bytes!, scales!], attributes);
    return bias ? this.graph.op('Add', [product, this.graph.floats(bias)]) : product;
  }

  private blockWeights(matrix: Matrix, dims: number[]): Value[] {
    return this.graph.weights(
      [
        { type: 'uint8', dims },
        { type: 'float32', dims: [matrix.rows, matrix.columns / blockSize] },
      ],
      () => quantiseBlocks(matrix),
    );
  }
}

/** One layer whose output is theirs side by side. */
export function joinLayers(layers: Linear[]): Linear {
  const biases = layers.map(({ weight, bias }) => bias ?? zeros(weight.rows, 1));
  return {
    weight: stack(layers.map(({ weight }) => weight)),
    bias: layers.some(({ bias }) => bias) ? stack(biases) : undefined,
  };
}
