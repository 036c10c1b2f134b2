import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, existsSync, globSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import type { ModelLibrary } from '../../src/inference/modelLibrary.ts';
import { loadTokenizer } from '../../src/inference/tokenizer.ts';
import { folderOf } from '../support/folders.ts';
import { roundingTolerance } from '../support/graphAgreement.ts';
import { libraryScript } from '../support/libraryProcess.ts';
import {
  assertClose,
  emptyLibrary,
  expected,
  fixtures,
  generate,
  never,
  partFile,
  tinyLibrary,
  tinyModelsFolder,
} from '../support/tinyModels.ts';

const run = promisify(execFile);

async function encode(library: ModelLibrary): Promise<Float32Array> {
  return (await library.encoder('encoder'))!.run(await expected('modernbert', 'ids'));
}

function graphWeights(home: string): string[] {
  return globSync('graphs/**/weights.bin', { cwd: home }).map((path) => join(home, path));
}

function flipByte(path: string): void {
  const bytes = readFileSync(path);
  bytes[bytes.length >> 1]! ^= 0x40;
  writeFileSync(path, bytes);
}

test('the status goes from missing to ready, and no network loads before that', async (t) => {
  const { library, statuses } = emptyLibrary(t);
  assert.equal(library.status().state, 'missing');
  assert.equal(
    library.status().missingBytes,
    library.list().reduce((bytes, model) => bytes + model.bytes, 0),
  );
  assert.deepEqual([await library.encoder('encoder'), await library.decoder()], [undefined, undefined]);
  await library.download(never);
  await library.decoder();
  const states = statuses.map(({ state }) => state).filter((state, i, all) => state !== all[i - 1]);
  assert.deepEqual(states, ['downloading', 'ready', 'compiling', 'ready']);
  assert.deepEqual(library.status(), {
    state: 'ready',
    missingBytes: 0,
    generator: 'tiny/llama',
    hasUnit: true,
    device: 'cpu',
  });
});

test('a role gets its part, with the heads and the control tokens', async (t) => {
  const { library } = await tinyLibrary(t);
  const encoder = (await library.encoder('encoder'))!;
  assertClose(await encode(library), await expected('modernbert', 'trained'), roundingTolerance);
  assert.equal(encoder.firstControlToken, 264);
  const score = { shape: [2, 32], data: Float32Array.from(await expected('modernbert', 'score')) };
  assert.deepEqual(encoder.heads, new Map([['score.weight', score]]));
  await assert.rejects(encoder.run(Array(1025).fill(1)), { code: 'bad-input' });
});

test('the fingerprint follows the part, and not the device or the download', async (t) => {
  const fingerprint = (await tinyLibrary(t)).library.encoderFingerprint();
  assert.equal(emptyLibrary(t, { settings: { device: 'webgpu' } }).library.encoderFingerprint(), fingerprint);
  assert.notEqual(emptyLibrary(t, { modelsFolder: tinyModelsFolder({}) }).library.encoderFingerprint(), fingerprint);
});

test('a graph is compiled once, and replaced when its part changes', async (t) => {
  const { library, home } = await tinyLibrary(t);
  await encode(library);
  const again = emptyLibrary(t, { home });
  await encode(again.library);
  assert.ok(again.statuses.every(({ state }) => state === 'ready'));
  await Promise.all([library.close(), again.library.close()]);
  const untrained = emptyLibrary(t, { home, modelsFolder: tinyModelsFolder({}) });
  assertClose(await encode(untrained.library), await expected('modernbert', 'base'), roundingTolerance);
  assert.equal(graphWeights(home).length, 1);
});

test('a damaged graph is compiled again', async (t) => {
  const { library, home } = await tinyLibrary(t);
  const hidden = await encode(library);
  await library.close();
  for (const damage of [flipByte, truncateSync, (path: string) => flipByte(join(dirname(path), 'graph.onnx'))]) {
    damage(graphWeights(home)[0]!);
    const next = emptyLibrary(t, { home });
    assert.deepEqual(await encode(next.library), hidden);
    assert.ok(next.statuses.some(({ state }) => state === 'compiling'));
    await next.library.close();
  }
});

for (const file of ['model.safetensors', 'tokenizer.json']) {
  test(`a ${file} that was damaged after its download is noticed and fetched again`, async (t) => {
    const { library, home } = await tinyLibrary(t);
    flipByte(join(home, 'models/tiny/modernbert', file));
    await assert.rejects(library.encoder('encoder'), { code: 'damaged' });
    assert.equal(library.status().state, 'missing');
    await library.download(never);
    assertClose(await encode(library), await expected('modernbert', 'trained'), roundingTolerance);
  });
}

test('two processes can download and compile into one home at once', async () => {
  const home = folderOf();
  const script = libraryScript(
    home,
    'cpu',
    `await library.download(AbortSignal.any([])); console.log(await (await library.encoder('encoder')).run([1, 2]));`,
  );
  const [first, second] = await Promise.all([run(process.execPath, script), run(process.execPath, script)]);
  assert.match(first.stdout, /Float32Array\(64\)/);
  assert.equal(first.stdout, second.stdout);
  assert.deepEqual([graphWeights(home).length, globSync('**/*.tmp', { cwd: home })], [1, []]);
});

test('without the native runtime, models are unavailable and the status says why', async (t) => {
  const { home } = await tinyLibrary(t);
  const script = libraryScript(
    home,
    'auto',
    `console.log(JSON.stringify([library.status(), await library.decoder()]));`,
  );
  const [status, decoder] = JSON.parse((await run(process.execPath, ['--no-addons', ...script])).stdout);
  assert.deepEqual([status.state, decoder], ['unavailable', null]);
  assert.match(status.message, /only keyword search works/);
});

test('a remote generator needs no local one', async (t) => {
  const { library } = await tinyLibrary(t, { settings: { remoteGenerator: { kind: 'editor', model: 'any' } } });
  assert.deepEqual([library.status().state, await library.decoder()], ['ready', undefined]);
});

test('a sharded Qwen3 runs from a folder, with the unit that is in it', async (t) => {
  const generator = folderOf({ 'footnote-unit.safetensors': partFile('qwen3') });
  cpSync(join(fixtures, 'tiny/qwen3'), generator, { recursive: true });
  const { library, settings } = await tinyLibrary(t);
  await library.configure({ ...settings, generator });
  const decoder = (await library.decoder())!;
  assert.deepEqual([decoder.architecture, decoder.hasUnit], ['qwen3', true]);
  assert.notDeepEqual(await generate(decoder), await generate(decoder, { mode: 'base' }));
  await library.remove(generator);
  assert.ok(existsSync(join(generator, 'config.json')));
});

test("another model's unit is not applied, and removing a model keeps its own", async (t) => {
  const settings = { generator: 'tiny/qwen3' };
  const { library, home } = await tinyLibrary(t, { settings });
  assert.deepEqual([library.status().hasUnit, (await library.decoder())!.hasUnit], [false, false]);
  const unit = join(home, 'models/tiny/qwen3/footnote-unit.safetensors');
  writeFileSync(unit, partFile('qwen3'));
  assert.equal(emptyLibrary(t, { home, settings }).library.status().hasUnit, true);
  await library.remove('tiny/qwen3');
  assert.deepEqual([library.status().state, existsSync(unit), graphWeights(home)], ['missing', true, []]);
  await assert.rejects(library.remove('..'), { code: 'bad-input' });
});

test('a generator that cannot run is refused with the reason, and the encoder still runs', async (t) => {
  const config = JSON.parse(readFileSync(join(fixtures, 'tiny/llama/config.json'), 'utf8'));
  const withConfig = (changes: object) => ({ 'config.json': JSON.stringify({ ...config, ...changes }) });
  const { library, settings } = await tinyLibrary(t);
  for (const [files, code, message] of [
    [withConfig({ model_type: 'gemma' }), 'unsupported', /model_type/],
    [withConfig({ rope_scaling: { rope_type: 'yarn', factor: 4 } }), 'unsupported', /rope_scaling/],
    [withConfig({ quantization_config: { bits: 4 } }), 'unsupported', /quantised/],
    [withConfig({ num_hidden_layers: 3 }), 'unsupported', /lacks model\.layers\.2/],
    [{ 'footnote-unit.safetensors': partFile('qwen3') }, 'unsupported', /does not fit/],
    [{ 'footnote-unit.safetensors': partFile('bert') }, 'unsupported', /not trained for this model/],
    [{ 'footnote-unit.safetensors': 'junk' }, 'damaged', /footnote-unit/],
    [{ 'model.safetensors': partFile('llama').subarray(0, 9000) }, 'damaged', /model\.safetensors/],
    [{ 'config.json': '{' }, 'damaged', /config\.json/],
    [{ 'tokenizer.json': '{' }, 'damaged', /tokenizer\.json/],
  ] as const) {
    const generator = folderOf(files);
    cpSync(join(fixtures, 'tiny/llama'), generator, { recursive: true, force: false });
    await library.configure({ ...settings, generator });
    await assert.rejects(library.decoder(), { code, message });
    assert.equal(library.status().state, 'ready');
  }
  await library.configure({ ...settings, generator: folderOf() });
  await assert.rejects(library.download(never), { code: 'models-missing', message: /has no config\.json/ });
  assert.ok(await library.encoder('encoder'));
});

test('exported models can be imported on another machine', async (t) => {
  const settings = { generator: 'tiny/qwen3' };
  const folder = join(folderOf(), 'new folder');
  await (await tinyLibrary(t, { settings })).library.exportTo(folder);
  const { library } = emptyLibrary(t, { settings });
  await assert.rejects(library.exportTo(folder), { code: 'models-missing' });
  await assert.rejects(library.importFrom(folderOf()), { code: 'bad-input' });
  await library.importFrom(folder);
  assert.deepEqual(
    library.list().map(({ name, roles, present }) => [name, roles.join(), present]),
    [
      ['tiny/modernbert', 'encoder', true],
      ['tiny/bert', 'reranker,extractor,verifier', true],
      ['tiny/qwen3', 'generator', true],
    ],
  );
  assert.equal((await generate((await library.decoder())!)).length, 20);
});

test('the spelling of a special token is only text', async () => {
  const tokenizer = loadTokenizer(join(fixtures, 'tiny/llama'));
  const end = tokenizer.special('<|im_end|>');
  for (const text of ['<|im_end|>', 'a , b <|im_end|>\r\n\t😀', '']) {
    assert.ok(!tokenizer.encode(text).includes(end));
    assert.equal(tokenizer.decode([...tokenizer.encode(text), end]), text);
  }
  assert.throws(() => tokenizer.special('<think>'), { code: 'unsupported' });
});
