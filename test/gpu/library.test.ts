/** Needs a WebGPU adapter. CI's is lavapipe, which runs on the CPU. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { test } from 'node:test';
import { generationModes } from '../../src/protocol/settings.ts';
import { roundingTolerance } from '../support/graphAgreement.ts';
import { libraryScript } from '../support/libraryProcess.ts';
import { watchRuns } from '../support/runtimeSpy.ts';
import { assertClose, emptyLibrary, expected, generate, idsOf, tinyLibrary } from '../support/tinyModels.ts';

const onGpu = { settings: { device: 'webgpu' } } as const;
const auto = { device: 'auto' } as const;

test('every network runs on the GPU, and gives what the CPU gives', async (t) => {
  const [gpu, cpu] = [await tinyLibrary(t, onGpu), await tinyLibrary(t)];
  const ids = await expected('llama', 'ids');
  for (const role of ['encoder', 'reranker'] as const) {
    const hidden = async ({ library }: typeof gpu) => (await library.encoder(role))!.run(ids);
    assertClose(await hidden(gpu), await hidden(cpu), roundingTolerance);
  }
  for (const mode of generationModes) {
    const request = { context: ids.slice(0, 16), lead: ids.slice(16), mode, maxTokens: 1 };
    const first = async ({ library }: typeof gpu) => (await generate((await library.decoder())!, request))[0]!;
    const [actual, wanted] = [await first(gpu), await first(cpu)];
    assert.equal(actual.id, wanted.id, mode);
    assertClose([actual.probability], [wanted.probability], 0.15);
  }
  assert.deepEqual([gpu.library.status().device, gpu.notices], ['webgpu', []]);
});

test('the cache stays on the GPU, and drafts change no token', async (t) => {
  const decoder = (await (await tinyLibrary(t, onGpu)).library.decoder())!;
  const runs = watchRuns(t);
  for (const mode of [...generationModes, 'expert'] as const) {
    const greedy = idsOf(await generate(decoder, { mode }));
    assert.deepEqual(idsOf(await generate(decoder, { mode, draftSource: [6, ...greedy.with(8, 7)] })), greedy);
  }
  assert.ok(runs.slice(1).every(({ cacheLocation }) => cacheLocation === 'gpu-buffer'));
});

test('a lost device gives one notice, and the answer is finished', async (t) => {
  const { library, notices } = await tinyLibrary(t, onGpu);
  const decoder = (await library.decoder())!;
  watchRuns(t, ({ cacheLocation }, index) => assert.ok(index < 4 || cacheLocation === 'cpu', 'device lost'));
  assert.equal((await generate(decoder)).length, 20);
  assert.deepEqual([decoder.device, notices.length], ['cpu', 1]);
});

test('the trial finds the results right, and turns a software adapter down for its speed', async (t) => {
  const { library, log, notices } = await tinyLibrary(t, { settings: auto });
  const { device } = (await library.decoder())!;
  const isSoftware = process.env.VK_ICD_FILENAMES?.includes('lvp_icd');
  assert.match(log[0]!, isSoftware ? /webgpu is not used: it is slower/ : /webgpu passed|slower/);
  assert.deepEqual([device === 'webgpu', notices], [log[0]!.includes('passed'), []]);
});

test('after a process dies on the GPU, the next start keeps off it', async (t) => {
  const { home } = await tinyLibrary(t);
  const dieDuringRun = (end: string) => {
    const code = `const encoder = await library.encoder('encoder'); setImmediate(() => ${end}); for (;;) await encoder.run([1]);`;
    spawnSync(process.execPath, libraryScript(home, 'webgpu', code));
    return globSync('gpu/*.tmp', { cwd: home }).length;
  };
  assert.equal(dieDuringRun('process.exit()'), 0);
  assert.equal(dieDuringRun("process.kill(process.pid, 'SIGTERM')"), 0);
  assert.equal(dieDuringRun("process.kill(process.pid, 'SIGKILL')"), 1);

  const next = emptyLibrary(t, { home, ...onGpu });
  assert.deepEqual([(await next.library.decoder())!.device, next.notices.length], ['cpu', 1]);
  const later = emptyLibrary(t, { home, settings: auto });
  await later.library.decoder();
  assert.match(later.log[0]!, /webgpu is not used: a process ended/);
  assert.deepEqual(later.notices, []);
});
