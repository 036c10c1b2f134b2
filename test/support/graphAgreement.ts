/** Tests that the graphs compiled for one device give PyTorch's outputs. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { decoderGraph } from '../../src/inference/compile/decoderGraph.ts';
import { encoderGraph } from '../../src/inference/compile/encoderGraph.ts';
import type { Graph } from '../../src/inference/compile/graph.ts';
import { relativeError } from '../../src/inference/library/deviceTrial.ts';
import { DecoderSession } from '../../src/inference/run/decoderSession.ts';
import { EncoderSession } from '../../src/inference/run/encoderSession.ts';
import { Checkpoint } from '../../src/inference/weights/checkpoint.ts';
import { decoderConfig, encoderConfig, readConfigFile } from '../../src/inference/weights/config.ts';
import { openSafetensors } from '../../src/inference/weights/safetensors.ts';
import type { Device } from '../../src/protocol/settings.ts';
import { folderOf } from './folders.ts';
import { assertClose, expected, fixtures, never } from './tinyModels.ts';

const unknownToken = 256;
const contextLength = 16;

/** What 8-bit rounding does to these small random models. */
export const roundingTolerance = 0.07;

/**
 * The graphs for `target` are run by the provider `device`. The fixtures' weights are exact in a GPU's 8-bit blocks,
 * except once a low-rank update is merged in.
 */
export function testAgreement(target: Device, device: Device, tolerance: number): void {
  const placement = { device, threads: 1 };

  for (const architecture of ['bert', 'modernbert']) {
    for (const kind of ['base', 'trained']) {
      test(`${target}: a ${kind} ${architecture} gives PyTorch's hidden states`, async (t) => {
        const config = encoderConfig(readConfigFile(join(fixtures, 'tiny', architecture)));
        const graph = encoderGraph(config, checkpoint(architecture, kind === 'trained'), target, unknownToken);
        const session = await EncoderSession.open(await saved(graph), config, placement);
        t.after(() => session.release());
        const hidden = await session.run(await expected(architecture, 'ids'), await expected(architecture, 'segments'));
        const wanted = await expected(architecture, kind);
        const allowed = kind === 'trained' ? roundingTolerance : tolerance;
        assertClose(hidden, wanted, allowed);
        const controlToken = [config.width, 2 * config.width];
        assertClose(hidden.slice(...controlToken), wanted.slice(...controlToken), allowed);
      });
    }
  }

  for (const architecture of ['llama', 'qwen3']) {
    const open = async (t: TestContext, withUnits: boolean) => {
      const config = decoderConfig(readConfigFile(join(fixtures, 'tiny', architecture)));
      const graph = decoderGraph(config, checkpoint(architecture, withUnits), target);
      const session = await DecoderSession.open(await saved(graph), config, placement);
      t.after(() => session.release());
      const ids = await expected(architecture, 'ids');
      const logits = (sigma: number, tokens = ids, count = ids.length - contextLength) =>
        session.logits({ tokens, contextLength, count, signal: never }, sigma);
      return { ids, logits };
    };

    test(`${target}: a ${architecture} gives PyTorch's logits at each sigma`, async (t) => {
      const { logits } = await open(t, true);
      for (const sigma of [-1, 0, 1])
        assertClose(await logits(sigma), await expected(architecture, `logits.${sigma}`), tolerance);
      assert.ok(
        relativeError(await logits(-1), await logits(0)) > 2 * roundingTolerance,
        'The units are too weak to test.',
      );
    });

    test(`${target}: a ${architecture} at sigma 0 is the model without units`, async (t) => {
      const [withUnits, without] = [await open(t, true), await open(t, false)];
      assertClose(await withUnits.logits(0), await without.logits(0), target === 'cpu' ? Number.MIN_VALUE : 1e-5);
    });

    test(`${target}: a ${architecture} forgets a rejected draft and a longer prompt`, async (t) => {
      const { ids, logits } = await open(t, true);
      await logits(1, Array(300).fill(9), 1);
      await logits(-1, [...ids.slice(0, -3), 1, 2, 3, 4, 5, 6], 7);
      const last = await logits(-1, ids, 1);
      assertClose(last, (await expected(architecture, 'logits.-1')).slice(-last.length), tolerance);
    });
  }
}

function checkpoint(architecture: string, withPart: boolean): Checkpoint {
  const part = withPart ? openSafetensors(join(fixtures, 'parts', `${architecture}.safetensors`)) : undefined;
  return new Checkpoint(join(fixtures, 'tiny', architecture), part);
}

async function saved(graph: Graph): Promise<string> {
  const folder = folderOf();
  await graph.save(folder, never);
  return folder;
}
