/** A model library over the tiny random models that models/train/make_fixtures.py writes, and PyTorch's outputs. */
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestContext } from 'node:test';
import { relativeError } from '../../src/inference/library/deviceTrial.ts';
import { ModelLibrary, type ModelLibraryOptions, type ModelSettings } from '../../src/inference/modelLibrary.ts';
import type { DecodedToken, DecodeRequest, DecoderNetwork } from '../../src/inference/networks.ts';
import { openSafetensors, readValues } from '../../src/inference/weights/safetensors.ts';
import type { ModelStatus } from '../../src/protocol/status.ts';
import { folderOf } from './folders.ts';

/** Also a model-source folder, with the models tiny/bert, tiny/modernbert, tiny/llama and tiny/qwen3. */
export const fixtures = join(import.meta.dirname, '../fixtures/models');
export const never = new AbortController().signal;

const roles = { encoder: 'modernbert', reranker: 'bert', extractor: 'bert', verifier: 'bert', generator: 'llama' };

export function sha256(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}

export function partFile(architecture: string): Buffer {
  return readFileSync(join(fixtures, 'parts', `${architecture}.safetensors`));
}

export function tinyManifest() {
  const pin = (architecture: string) => ({
    revision: 'abc123',
    files: readdirSync(join(fixtures, 'tiny', architecture)).map((name) => {
      const bytes = readFileSync(join(fixtures, 'tiny', architecture, name));
      return { name, bytes: bytes.length, sha256: sha256(bytes) };
    }),
  });
  return {
    version: 1,
    roles: Object.fromEntries(Object.entries(roles).map(([role, architecture]) => [role, `tiny/${architecture}`])),
    models: Object.fromEntries(Object.values(roles).map((architecture) => [`tiny/${architecture}`, pin(architecture)])),
  };
}

/** A stand-in for the package's models/ folder. `parts` gives, by role, the architecture whose part to ship. */
export function tinyModelsFolder(parts: Record<string, string> = roles, manifest = tinyManifest()): string {
  const files = Object.entries(parts).map(([role, architecture]) => [
    `parts/${role}.safetensors`,
    partFile(architecture),
  ]);
  return folderOf({ 'manifest.json': JSON.stringify(manifest), ...Object.fromEntries(files) });
}

export type TinyOptions = Partial<Omit<ModelLibraryOptions, 'settings'>> & { settings?: Partial<ModelSettings> };

/** With nothing downloaded yet, unless `home` has it. */
export function emptyLibrary(t: TestContext, options: TinyOptions = {}) {
  const home = options.home ?? folderOf();
  const settings: ModelSettings = { device: 'cpu', modelSource: fixtures, ...options.settings };
  const seen = { statuses: [] as ModelStatus[], notices: [] as string[], log: [] as string[] };
  const library = new ModelLibrary({
    modelsFolder: tinyModelsFolder(),
    threads: 1,
    onStatus: (status) => seen.statuses.push(status),
    onNotice: (notice) => seen.notices.push(notice),
    onLog: (line) => seen.log.push(line),
    ...options,
    home,
    settings,
  });
  t.after(() => library.close());
  return { library, home, settings, ...seen };
}

export async function tinyLibrary(t: TestContext, options: TinyOptions = {}) {
  const made = emptyLibrary(t, options);
  await made.library.download(never);
  return made;
}

export function newFolder(parent: string, ...names: string[]): string {
  const folder = join(parent, ...names);
  mkdirSync(folder, { recursive: true });
  return folder;
}

export async function expected(architecture: string, name: string): Promise<number[]> {
  const { tensors } = openSafetensors(join(fixtures, 'expected', `${architecture}.safetensors`));
  return [...(await readValues(tensors.get(name)!))];
}

export function assertClose(actual: ArrayLike<number>, wanted: ArrayLike<number>, tolerance: number): void {
  const error = relativeError(actual, wanted);
  assert.ok(error < tolerance, `The relative error is ${error}.`);
}

export function decodeRequest(request: Partial<DecodeRequest> = {}): DecodeRequest {
  const context = Array.from({ length: 40 }, (_, i) => (i * 37) % 256);
  return {
    context,
    lead: [5, 6],
    mode: 'expert',
    maxTokens: 20,
    stopTokens: [],
    draftSource: [],
    signal: never,
    ...request,
  };
}

export function generate(decoder: DecoderNetwork, request: Partial<DecodeRequest> = {}): Promise<DecodedToken[]> {
  return Array.fromAsync(decoder.generate(decodeRequest(request)));
}

export function idsOf(tokens: DecodedToken[]): number[] {
  return tokens.map(({ id }) => id);
}
