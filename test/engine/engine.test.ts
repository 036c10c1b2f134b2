/** The real engine, through the real client, with no models. */
import assert from 'node:assert/strict';
import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { EngineClient } from '../../src/client/engineClient.ts';
import { describeFault } from '../../src/engine/faults.ts';
import { defaultSettings } from '../../src/protocol/settings.ts';
import { engineSource, kettleFiles } from '../support/commandLine.ts';
import { folderOf } from '../support/folders.ts';

function start(t: TestContext, roots: string[], home = folderOf()) {
  const options = { roots, home, settings: defaultSettings };
  const engine = new EngineClient(engineSource, options);
  t.after(() => engine.dispose());
  const find = async (question: string) =>
    (await engine.request('search', { question })).results.map(({ path }) => path);
  return { engine, options, find };
}

test('searches by keyword without models, and asking says what is missing', async (t) => {
  const root = folderOf(kettleFiles);
  const { engine, find } = start(t, [root]);
  const log: string[] = [];
  engine.on('log', (line) => log.push(line));

  assert.equal((await engine.request('syncIndex', { until: 'complete' })).files, 2);
  assert.deepEqual(await find('limescale'), ['README.md']);
  assert.equal((await engine.request('status', null)).models.state, 'missing');
  assert.equal(await engine.request('warm', null), null);
  assert.ok((await engine.request('suggest', null)).length > 0);
  await assert.rejects(engine.request('ask', { question: 'What removes limescale?' }), { code: 'models-missing' });
  for (const question of ['', ' \n', 'limescale '.repeat(10_000)])
    await assert.rejects(find(question), { code: 'bad-input' });

  assert.match(log.join('\n'), /ask failed: models-missing/);
  assert.doesNotMatch(log.join('\n'), /limescale/);
  assert.deepEqual(readdirSync(root).sort(), ['README.md', 'src']);
});

test('without a folder, questions are refused and the models can still be managed', async (t) => {
  const root = folderOf(kettleFiles);
  const { engine, options, find } = start(t, []);
  await assert.rejects(find('port'), { code: 'no-folder', message: /No folder is open/ });
  assert.match((await engine.request('status', null)).index.message!, /No folder is open/);
  assert.ok((await engine.request('listModels', null)).every(({ present }) => !present));

  await engine.configure({ ...options, roots: [join(root, 'gone')] });
  await assert.rejects(find('port'), { code: 'no-folder', message: /gone is not there/ });

  const notice = new Promise<string>((resolve) => engine.on('notice', resolve));
  await engine.configure({ ...options, roots: [join(root, 'gone'), root] });
  await engine.request('syncIndex', { until: 'keywords' });
  assert.deepEqual(await find('limescale'), ['README.md']);
  assert.match(await notice, /gone is not there/);
});

test('a folder that goes away and comes back keeps its index', async (t) => {
  const parent = folderOf({ 'here/README.md': kettleFiles['README.md'] });
  const { engine, find } = start(t, [join(parent, 'here')]);
  await engine.request('syncIndex', { until: 'keywords' });
  renameSync(join(parent, 'here'), join(parent, 'away'));
  await assert.rejects(find('limescale'), { code: 'no-folder' });
  renameSync(join(parent, 'away'), join(parent, 'here'));
  assert.equal((await engine.request('indexReport', null)).files, 1);
});

test('a new exclusion holds for the very next request, and for a sync under way', async (t) => {
  const root = folderOf(kettleFiles);
  const { engine, options, find } = start(t, [root]);
  await engine.request('syncIndex', { until: 'keywords' });
  const syncing = engine.request('syncIndex', { until: 'complete' });
  void engine.configure({ ...options, settings: { ...defaultSettings, exclude: ['*.md'] } });
  assert.deepEqual(await find('limescale'), []);
  await assert.rejects(engine.request('readDocument', { root, path: 'README.md' }));
  await syncing;
  assert.equal((await engine.request('syncIndex', { until: 'keywords' })).files, 1);
});

test('after the engine is killed, the next question is answered from the same index', async (t) => {
  const { engine, find } = start(t, [folderOf(kettleFiles)]);
  await engine.request('syncIndex', { until: 'keywords' });
  const died = new Promise((resolve) => engine.on('died', resolve));
  process.kill(engine.pid!, 'SIGKILL');
  await died;
  assert.deepEqual(await find('boilWater'), ['src/boil.js']);
});

test('a pause in the options holds through a restart and new folders or exclusions, until resumed', async (t) => {
  const { engine, options, find } = start(t, [folderOf(kettleFiles)]);
  const paused = { ...options, pausedBy: 'pause' as const };
  const excluding = { ...paused, settings: { ...defaultSettings, exclude: ['*.js'] } };
  for (const change of [
    () => engine.configure(paused),
    () => engine.stop(),
    () => engine.configure(excluding),
    () => engine.configure({ ...excluding, roots: [...options.roots, folderOf()] }),
  ]) {
    await change();
    assert.equal((await engine.request('syncIndex', { until: 'keywords' })).files, 0);
    assert.equal((await engine.request('status', null)).index.phase, 'paused');
  }
  await engine.request('controlIndex', { action: 'resume' });
  await engine.request('syncIndex', { until: 'keywords' });
  assert.deepEqual(await find('limescale'), ['README.md']);
});

test('a home that cannot be written is named, and a better one takes effect', async (t) => {
  const root = folderOf(kettleFiles);
  const { engine, options } = start(t, [root], join(root, 'README.md', 'home'));
  await assert.rejects(engine.request('syncIndex', { until: 'keywords' }), { message: /FOOTNOTE_HOME/ });
  await engine.configure({ ...options, home: folderOf() });
  assert.equal((await engine.request('syncIndex', { until: 'keywords' })).files, 2);
});

test('a fault is logged by its place and not its words', () => {
  const logged = describeFault(new SyntaxError('Unexpected token in\n    at private text'));
  assert.match(logged, /^SyntaxError\n.*engine\.test\.ts/);
  assert.doesNotMatch(logged, /private/);
});
