import assert from 'node:assert/strict';
import { globSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { WorkerProcess } from '../../src/indexing/workerProcess.ts';
import { abandonedPaths } from '../../src/inference/library/files.ts';
import { passageClasses } from '../../src/protocol/places.ts';
import { never, tinyLibrary, tinyModelsFolder } from '../support/tinyModels.ts';

test('stopping an index worker in the middle of a run does not count against the GPU', async (t) => {
  const { home } = await tinyLibrary(t);
  const options = { home, modelsFolder: tinyModelsFolder(), settings: { device: 'webgpu' } };
  const passage = { options, class: passageClasses[0], text: 'word '.repeat(60) };
  const worker = new WorkerProcess(join(import.meta.dirname, '../../src/engine/indexWorker.ts'));
  t.after(() => worker.stop());
  assert.equal((await worker.call('embed', passage, never))!.device, 'webgpu');

  const marks = () => globSync('gpu/*.tmp', { cwd: home });
  const crashes = () => abandonedPaths(join(home, 'gpu')).map((path) => basename(path));
  const stop = new AbortController();
  const embedding = assert.rejects(async () => {
    for (;;) await worker.call('embed', passage, stop.signal);
  });
  while (marks().length === 0) await setTimeout(1);
  stop.abort();
  await embedding;
  while (marks().length > crashes().length) await setTimeout(10);
  assert.deepEqual(crashes(), []);
});
