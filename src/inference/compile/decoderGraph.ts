/**
 * The graph of a Llama or Qwen3, with an anti-expert unit beside each MLP where the weights have them.
 *
 * In: `ids` [1, tokens]; `sigma` [1, tokens, 1], with units only; `past.N` [1, kvHeads, capacity, headWidth], keys and
 * values by turns; `total`, the count of cached and new tokens, and `last`, one less; `keep`, the new tokens to predict
 * from. Out: `kv.N`; for each kept token the best next `token` and its `probability`; and the `logits` of those kept
 * tokens that the input `shown` lists.
 *
 * On WebGPU `kv.N` is the whole cache, which stays there. Elsewhere it is only the positions in the input `rows`,
 * because the runtime copies every output.
 */
import type { Device } from '../../protocol/settings.ts';
import type { DecoderConfig } from '../weights/config.ts';
import { readAll, type Matrix, type Weights } from '../weights/matrix.ts';
import { elementTypes, type Graph, type Value } from './graph.ts';
import { joinLayers, Layers, type Linear } from './layers.ts';

export function keepsCacheOnDevice(device: Device): boolean {
  return device === 'webgpu';
}

export function decoderGraph(config: DecoderConfig, weights: Weights, device: Device): Graph {
  const layers = new Layers(weights, device);
  const { graph } = layers;
  const { vocabulary, width, epsilon } = config;
  const attend = attention(layers, config);
  const feedForward = mlp(layers, config);
  const addAndNorm = (name: string, residual: Value, change: Value) => {
    const inputs = [residual, change, layers.vector(`${name}.weight`, width)];
    const outputs = graph.opWithOutputs('ms.SkipSimplifiedLayerNormalization', inputs, [true, false, false, true], {
      epsilon,
    });
    return { normed: outputs[0]!, residual: outputs[1]! };
  };

  const words = weights.matrix('model.embed_tokens.weight', vocabulary, width);
  const embedded = layers.lookUp(words, graph.input('ids', 'int32', [1, 'tokens']));
  let x = { residual: embedded, normed: rmsNorm(layers, config, 'model.layers.0.input_layernorm', embedded, width) };
  for (let index = 0; index < config.layers; index++) {
    x = addAndNorm(`model.layers.${index}.post_attention_layernorm`, x.residual, attend(index, x.normed));
    const nextNorm = index + 1 < config.layers ? `model.layers.${index + 1}.input_layernorm` : 'model.norm';
    x = addAndNorm(nextNorm, x.residual, feedForward(index, x.normed));
  }

  const kept = graph.op('Gather', [x.normed, graph.input('keep', 'int32', ['kept'])], { axis: 1 });
  const head = config.tiedHead ? { weight: words } : layers.linear('lm_head', vocabulary, width);
  const logits = layers.project(kept, head, 'per-token');
  graph.output('token', 'int64', graph.op('ArgMax', [logits], { axis: 2 }));
  graph.output('probability', 'float32', graph.op('ReduceMax', [graph.op('Softmax', [logits]), graph.integers([2])]));
  // Not fetching them is no way to save the copy: on WebGPU, an output stays bound to its last shape once fetched.
  graph.output(
    'logits',
    'float32',
    graph.op('Gather', [logits, graph.input('shown', 'int32', ['shown'])], { axis: 1 }),
  );
  return graph;
}

type Sublayer = (index: number, x: Value) => Value;

function attention(layers: Layers, config: DecoderConfig): Sublayer {
  const { graph, device } = layers;
  const { width, heads, kvHeads, headWidth } = config;
  // CUDA's attention kernel takes half floats only.
  const cast = (type: 'float16' | 'float32') => (x: Value) =>
    device === 'cuda' && x ? graph.op('Cast', [x], { to: elementTypes[type] }) : x;
  const [narrow, widen] = [cast('float16'), cast('float32')];
  const tables = layers.rotaryTables(config.frequencies, config.maxTokens).map(narrow);
  const lengths = [graph.input('last', 'int32', [1]), graph.input('total', 'int32', [])];
  const rows = keepsCacheOnDevice(device) ? undefined : graph.input('rows', 'int32', ['tokens']);

  const normHeads = (name: string, x: Value, count: number) => {
    const normed = rmsNorm(
      layers,
      config,
      name,
      graph.op('Reshape', [x, graph.integers([1, -1, headWidth])]),
      headWidth,
    );
    return graph.op('Reshape', [normed, graph.integers([1, -1, count * headWidth])]);
  };
  const queryKeyValue = (layer: string, x: Value): Value[] => {
    const projections = Object.entries({ q: heads, k: kvHeads, v: kvHeads }).map(([name, count]) =>
      layers.linear(`${layer}.${name}_proj`, count * headWidth, width),
    );
    if (config.architecture === 'llama') return [layers.project(x, joinLayers(projections), 'per-token'), '', ''];
    const [q, k, v] = layers.projectEach(x, projections, 'per-token');
    return [normHeads(`${layer}.q_norm`, q!, heads), normHeads(`${layer}.k_norm`, k!, kvHeads), v!];
  };

  return (index, x) => {
    const layer = `model.layers.${index}.self_attn`;
    const slots = [2 * index, 2 * index + 1];
    const past = slots.map((slot) => graph.input(`past.${slot}`, 'float32', [1, kvHeads, 'capacity', headWidth]));
    const [attended, ...present] = graph.opWithOutputs(
      'ms.GroupQueryAttention',
      [...queryKeyValue(layer, x).map(narrow), ...past.map(narrow), ...lengths, ...tables],
      [true, true, true],
      { num_heads: heads, kv_num_heads: kvHeads, do_rotary: 1 },
    );
    present.forEach((cache, i) => {
      graph.output(`kv.${slots[i]}`, 'float32', rows ? widen(graph.op('Gather', [cache, rows], { axis: 2 })) : cache);
    });
    return layers.project(widen(attended!), layers.linear(`${layer}.o_proj`, width, heads * headWidth), 'per-token');
  };
}

/** MLP(h) = MLP_base(h) + sigma · down(silu(up(alpha · h))), with alpha = softmax(gate(h))[0]. */
function mlp(layers: Layers, { width, mlpWidth }: DecoderConfig): Sublayer {
  const { graph, weights } = layers;
  const silu = (x: Value) => graph.op('ms.QuickGelu', [x], { alpha: 1 });
  const unitWidth = weights.rowsOf('units.0.up.weight') ?? 0;
  const sigma = unitWidth > 0 ? graph.input('sigma', 'float32', [1, 'tokens', 1]) : undefined;

  return (index, h) => {
    const [layer, unit] = [`model.layers.${index}.mlp`, `units.${index}`];
    const readers: Linear[] = ['gate', 'up'].map((name) => layers.linear(`${layer}.${name}_proj`, mlpWidth, width));
    if (sigma) {
      readers.push({ weight: weights.matrix(`${unit}.up.weight`, unitWidth, width) });
      readers.push({ weight: gateMargin(weights.matrix(`${unit}.gate.weight`, 2, width), unitWidth) });
    }
    const [gate, up, unitUp, margin] = layers.projectEach(h, readers, 'per-token');
    const down = layers.linear(`${layer}.down_proj`, width, mlpWidth);
    const base = layers.project(graph.op('Mul', [silu(gate!), up!]), down, 'per-token');
    if (!sigma) return base;

    const marginBias = graph.floats(gateMargin(weights.matrix(`${unit}.gate.bias`, 2, 1), unitWidth));
    const alpha = graph.op('Sigmoid', [graph.op('Add', [margin!, marginBias])]);
    // alpha is one number a token, so up(alpha · h) = alpha · up(h), and the unit shares the MLP's rounded input.
    const inner = graph.op('Mul', [silu(graph.op('Mul', [unitUp!, alpha])), sigma]);
    const unitDown = graph.floats(transposed(weights.matrix(`${unit}.down.weight`, width, unitWidth)));
    return graph.op('Add', [base, graph.op('MatMul', [inner, unitDown])]);
  };
}

/** softmax(z)[0] = sigmoid(z0 - z1). The row is repeated, since the kernels are slow on an odd count of outputs. */
function gateMargin(gate: Matrix, copies: number): Matrix {
  const { columns } = gate;
  const margin = async () => {
    const both = await readAll(gate);
    return both.subarray(0, columns).map((first, i) => first - both[columns + i]!);
  };
  return { rows: copies, columns, read: async (_, rowCount) => repeat(await margin(), rowCount) };
}

function repeat(row: Float32Array, count: number): Float32Array {
  return new Float32Array(row.length * count).map((_, i) => row[i % row.length]!);
}

function transposed(matrix: Matrix): Matrix {
  const { rows, columns } = matrix;
  return {
    rows: columns,
    columns: rows,
    async read(firstRow, rowCount) {
      const values = await readAll(matrix);
      return new Float32Array(rowCount * rows).map(
        (_, i) => values[(i % rows) * columns + firstRow + Math.floor(i / rows)]!,
      );
    },
  };
}

function rmsNorm(layers: Layers, { epsilon }: DecoderConfig, name: string, x: Value, width: number): Value {
  return layers.graph.op('SimplifiedLayerNormalization', [x, layers.vector(`${name}.weight`, width)], { epsilon });
}
