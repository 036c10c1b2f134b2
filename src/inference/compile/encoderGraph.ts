/**
 * The graph of a BERT, RoBERTa or ModernBERT, for one text at a time: batches were no faster, and need masks.
 * In: `ids` [1, tokens], and for BERT `positions` and `segments` [1, tokens], for ModernBERT `window`
 * [1, 1, tokens, tokens], which is added to the local layers' attention scores. Out: `hidden` [1, tokens, width].
 */
import type { Device } from '../../protocol/settings.ts';
import type { BertConfig, EncoderConfig, ModernBertConfig } from '../weights/config.ts';
import { stack, unstack, type Matrix, type Weights } from '../weights/matrix.ts';
import type { Graph, Value } from './graph.ts';
import { Layers, type Rounding } from './layers.ts';

/** How many control tokens a model has before any have been trained. */
const untrainedControlTokens = 8;

/** Without trained control tokens, each is a copy of `unknownToken`. */
export function encoderGraph(config: EncoderConfig, weights: Weights, device: Device, unknownToken: number): Graph {
  const layers = new Layers(weights, device);
  const { graph } = layers;
  const table =
    config.architecture === 'modernbert'
      ? 'embeddings.tok_embeddings'
      : `${config.architecture}.embeddings.word_embeddings`;
  const words = weights.matrix(`${table}.weight`, config.vocabulary, config.width);
  const ids = graph.input('ids', 'int32', [1, 'tokens']);
  const embedded = layers.lookUp(stack([words, controlTokens(weights, words, unknownToken)]), ids);
  const hidden =
    config.architecture === 'modernbert' ? modernBert(layers, config, embedded) : bert(layers, config, embedded);
  graph.output('hidden', 'float32', hidden);
  return graph;
}

function controlTokens(weights: Weights, words: Matrix, unknownToken: number): Matrix {
  const trainedRows = weights.rowsOf('control_tokens');
  if (trainedRows) return weights.matrix('control_tokens', trainedRows, words.columns);
  const unknown: Matrix = { ...words, rows: 1, read: () => words.read(unknownToken, 1) };
  return stack(Array(untrainedControlTokens).fill(unknown));
}

function bert(layers: Layers, config: BertConfig, embedded: Value): Value {
  const { graph, weights } = layers;
  const { architecture, width, mlpWidth, epsilon } = config;
  const addAndNorm = (name: string, x: Value, skip: Value) => {
    const affine = ['weight', 'bias'].map((kind) => layers.vector(`${name}.LayerNorm.${kind}`, width));
    return graph.op('LayerNormalization', [graph.op('Add', [x, skip]), ...affine], { epsilon });
  };
  const lookUp = (table: string, rows: number, input: string) =>
    graph.op('Gather', [
      graph.floats(weights.matrix(`${architecture}.embeddings.${table}_embeddings.weight`, rows, width)),
      graph.input(input, 'int32', [1, 'tokens']),
    ]);

  // RoBERTa's norms leave a few channels far larger than the rest.
  const afterNorm = architecture === 'roberta' ? 'per-token' : 'whole';
  const places = graph.op('Add', [
    lookUp('position', config.firstPosition + config.maxTokens, 'positions'),
    lookUp('token_type', config.segments, 'segments'),
  ]);
  let x = addAndNorm(`${architecture}.embeddings`, embedded, places);
  for (let index = 0; index < config.layers; index++) {
    const layer = `${architecture}.encoder.layer.${index}`;
    const dense = (name: string, input: Value, outputs: number, inputs: number, rounding: Rounding = 'whole') =>
      layers.project(input, layers.linear(`${layer}.${name}.dense`, outputs, inputs), rounding);

    const qkv = ['query', 'key', 'value'].map((name) => layers.linear(`${layer}.attention.self.${name}`, width, width));
    const attended = graph.op('ms.MultiHeadAttention', layers.projectEach(x, qkv, afterNorm), {
      num_heads: config.heads,
    });
    x = addAndNorm(`${layer}.attention.output`, dense('attention.output', attended, width, width), x);
    const inner = graph.op('ms.Gelu', [dense('intermediate', x, mlpWidth, width, afterNorm)]);
    x = addAndNorm(`${layer}.output`, dense('output', inner, width, mlpWidth), x);
  }
  return x;
}

function modernBert(layers: Layers, config: ModernBertConfig, embedded: Value): Value {
  const { graph, weights } = layers;
  const { width, mlpWidth, epsilon } = config;
  const norm = (name: string, x: Value) =>
    graph.op('LayerNormalization', [x, layers.vector(`${name}.weight`, width)], { epsilon });
  const projectInto = (count: number, name: string, x: Value, outputs: number) => {
    const pieces = unstack(weights.matrix(`${name}.weight`, count * outputs, width), count);
    return layers.projectEach(
      x,
      pieces.map((weight) => ({ weight })),
      'whole',
    );
  };
  const window = graph.input('window', 'float32', [1, 1, 'tokens', 'tokens']);
  const globalTables = layers.rotaryTables(config.globalFrequencies, config.maxTokens);
  const localTables = layers.rotaryTables(config.localFrequencies, config.maxTokens);
  const firstPosition = graph.integers([0]);

  let x = norm('embeddings.norm', embedded);
  for (let index = 0; index < config.layers; index++) {
    const layer = `layers.${index}`;
    const isGlobal = index % config.globalEvery === 0;
    const rotate = (heads: Value) =>
      graph.op('ms.RotaryEmbedding', [heads, firstPosition, ...(isGlobal ? globalTables : localTables)]);

    const [q, k, v] = projectInto(3, `${layer}.attn.Wqkv`, index === 0 ? x : norm(`${layer}.attn_norm`, x), width);
    const inputs = [rotate(q!), rotate(k!), v!, '', '', isGlobal ? '' : window];
    const attended = graph.op('ms.MultiHeadAttention', inputs, { num_heads: config.heads });
    x = graph.op('Add', [x, layers.project(attended, layers.linear(`${layer}.attn.Wo`, width, width), 'whole')]);

    const [inner, gate] = projectInto(2, `${layer}.mlp.Wi`, norm(`${layer}.mlp_norm`, x), mlpWidth);
    const gated = graph.op('Mul', [graph.op('ms.Gelu', [inner!]), gate!]);
    // The gated product is the one input here with large outliers.
    x = graph.op('Add', [x, layers.project(gated, layers.linear(`${layer}.mlp.Wo`, width, mlpWidth), 'per-token')]);
  }
  return norm('final_norm', x);
}
