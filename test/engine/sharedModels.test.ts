import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Engine } from '../../src/engine/engine.ts';
import { defaultSettings } from '../../src/protocol/settings.ts';
import { repository } from '../support/commandLine.ts';
import { folderOf } from '../support/folders.ts';
import { never, tinyLibrary, tinyModelsFolder } from '../support/tinyModels.ts';

const looks: Record<string, (engine: Engine) => Promise<string>> = {
  'the status': async (engine) => (await engine.status()).index.phase,
  'a question': (engine) => engine.question(never, async ({ workspace }) => workspace.progress().phase, false),
};

for (const [name, phaseOf] of Object.entries(looks)) {
  test(`${name} takes up the models that another window has fetched`, async (t) => {
    const home = folderOf();
    const engine = new Engine({
      modelsFolder: tinyModelsFolder(),
      workerPath: join(repository, 'src/engine/indexWorker.ts'),
      notify: () => {},
      editorModel: async () => {},
    });
    t.after(() => engine.close());
    await engine.configure({ roots: [folderOf()], home, settings: defaultSettings });
    assert.equal(await phaseOf(engine), 'waiting-for-model');
    await tinyLibrary(t, { home });
    assert.equal(await phaseOf(engine), 'ready');
  });
}
