/** Builds an ONNX graph. Weights are computed only while it is saved, one tensor at a time. */
import { open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import onnxProto, { type onnx as Proto } from 'onnx-proto';
import { readAll, type Matrix } from '../weights/matrix.ts';

const { onnx } = onnxProto;

export const graphFile = 'graph.onnx';
export const weightsFile = 'weights.bin';

export const elementTypes = { float32: 1, uint8: 2, int8: 3, int32: 6, int64: 7, float16: 10 } as const;
type ElementType = keyof typeof elementTypes;

/** The name of a tensor in the graph. The empty name skips an optional input. */
export type Value = string;

type Attributes = Record<string, number>;
type Data = Float32Array | Uint8Array | Int8Array | BigInt64Array;

interface Layout {
  type: ElementType;
  dims: number[];
}

const contribDomain = 'com.microsoft';
const floatAttributes = new Set(['alpha', 'epsilon']);
/** So that the runtime can map a tensor straight from the file. */
const pageBytes = 4096;

export class Graph {
  private readonly nodes: Proto.INodeProto[] = [];
  private readonly inputs: Proto.IValueInfoProto[] = [];
  private readonly outputs: Proto.IValueInfoProto[] = [];
  private readonly constants: Proto.ITensorProto[] = [];
  private readonly deferred: { tensors: Proto.ITensorProto[]; compute: () => Promise<Data[]> }[] = [];
  private readonly outputNames = new Map<Value, string>();
  private valueCount = 0;

  /** A dimension that is a string varies from run to run. */
  input(name: string, type: ElementType, dims: (number | string)[]): Value {
    const dim = dims.map((size) => (typeof size === 'string' ? { dimParam: size } : { dimValue: size }));
    this.inputs.push({ name, type: { tensorType: { elemType: elementTypes[type], shape: { dim } } } });
    return name;
  }

  output(name: string, type: ElementType, value: Value): void {
    this.outputNames.set(value, name);
    this.outputs.push({ name, type: { tensorType: { elemType: elementTypes[type] } } });
  }

  /** One of ONNX Runtime's own operators is written `ms.Name`. */
  op(type: string, inputs: Value[], attributes: Attributes = {}): Value {
    return this.opWithOutputs(type, inputs, [true], attributes)[0]!;
  }

  /** Gives the outputs that are marked in `wanted`. */
  opWithOutputs(type: string, inputs: Value[], wanted: boolean[], attributes: Attributes = {}): Value[] {
    const { FLOAT, INT } = onnx.AttributeProto.AttributeType;
    const outputs = wanted.map((isWanted) => (isWanted ? this.newName() : ''));
    this.nodes.push({
      opType: type.replace('ms.', ''),
      domain: type.startsWith('ms.') ? contribDomain : '',
      input: inputs.slice(0, inputs.findLastIndex(Boolean) + 1),
      output: outputs,
      attribute: Object.entries(attributes).map(([name, value]) =>
        floatAttributes.has(name) ? { name, type: FLOAT, f: value } : { name, type: INT, i: value },
      ),
    });
    return outputs.filter(Boolean);
  }

  /** A small tensor, stored in the graph itself. */
  constant(type: ElementType, dims: number[], data: Data): Value {
    const name = this.newName();
    this.constants.push({ name, dataType: elementTypes[type], dims, rawData: bytesOf(data) });
    return name;
  }

  integers(values: number[]): Value {
    return this.constant('int64', [values.length], BigInt64Array.from(values, BigInt));
  }

  /** Tensors that one computation fills, stored in the weights file. */
  weights(layouts: Layout[], compute: () => Promise<Data[]>): Value[] {
    const tensors = layouts.map(({ type, dims }) => ({ name: this.newName(), dataType: elementTypes[type], dims }));
    this.deferred.push({ tensors, compute });
    return tensors.map(({ name }) => name);
  }

  /** The matrix as it is, unquantised. */
  floats(matrix: Matrix): Value {
    const dims = matrix.columns === 1 ? [matrix.rows] : [matrix.rows, matrix.columns];
    return this.weights([{ type: 'float32', dims }], async () => [await readAll(matrix)])[0]!;
  }

  async save(folder: string, signal: AbortSignal): Promise<void> {
    const stored = await this.saveWeights(join(folder, weightsFile), signal);
    await writeFile(join(folder, graphFile), this.encode(stored));
  }

  /** The ONNX file. `stored` says where the tensors of `weights` were written. */
  encode(stored: Proto.ITensorProto[] = []): Uint8Array {
    const rename = (values: Value[]) => values.map((value) => this.outputNames.get(value) ?? value);
    const model = onnx.ModelProto.encode({
      irVersion: 10,
      opsetImport: [
        { domain: '', version: 21 },
        { domain: contribDomain, version: 1 },
      ],
      graph: {
        name: 'footnote',
        node: this.nodes.map((node) => ({ ...node, input: rename(node.input!), output: rename(node.output!) })),
        input: this.inputs,
        output: this.outputs,
        initializer: [...this.constants, ...stored],
      },
    });
    return model.finish();
  }

  private async saveWeights(path: string, signal: AbortSignal): Promise<Proto.ITensorProto[]> {
    const stored: Proto.ITensorProto[] = [];
    const file = await open(path, 'w');
    try {
      let offset = 0;
      for (const { tensors, compute } of this.deferred) {
        signal.throwIfAborted();
        for (const [index, data] of (await compute()).entries()) {
          const place = { location: weightsFile, offset, length: data.byteLength };
          stored.push({
            ...tensors[index],
            dataLocation: onnx.TensorProto.DataLocation.EXTERNAL,
            externalData: Object.entries(place).map(([key, value]) => ({ key, value: String(value) })),
          });
          const padding = new Uint8Array((pageBytes - (data.byteLength % pageBytes)) % pageBytes);
          await writeFile(file, [bytesOf(data), padding]);
          offset += data.byteLength + padding.length;
        }
      }
    } finally {
      await file.close();
    }
    return stored;
  }

  private newName(): Value {
    return `v${this.valueCount++}`;
  }
}

function bytesOf(data: Data): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}
