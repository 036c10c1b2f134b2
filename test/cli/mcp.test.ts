import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Command } from 'commander';
import { answerOptions, settingsOf, workspaceOptions } from '../../src/cli/options.ts';
import { mcpArguments, mcpSecrets } from '../../src/extension/mcpArguments.ts';
import { defaultSettings } from '../../src/protocol/settings.ts';
import { kettleFiles } from '../support/commandLine.ts';
import { folderOf } from '../support/folders.ts';
import { connectMcp } from '../support/mcpClient.ts';

test('serves three read-only tools that see edits and honour exclusions', async (t) => {
  const root = folderOf({ ...kettleFiles, 'private/plan.md': 'The secret limescale plan.\n' });
  const { client, call } = await connectMcp(t, ['--dir', root, '--exclude', 'private/**', '--no-download'], {
    FOOTNOTE_HOME: folderOf(),
  });
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map(({ name, annotations }) => [name, annotations?.readOnlyHint]),
    [
      ['search', true],
      ['ask', true],
      ['verify', true],
    ],
  );

  const found = await call('search', { question: 'limescale' });
  assert.match(found.text, /^1\. README\.md:\d+-11[^]*kettle descale/);
  assert.doesNotMatch(JSON.stringify(found), /secret/);

  writeFileSync(join(root, 'cosy.md'), 'Knit a cosy.\n');
  assert.partialDeepStrictEqual((await call('search', { question: 'cosy', top: 1 })).structuredContent, {
    results: [{ path: 'cosy.md' }],
  });

  for (const [tool, input, message] of [
    ['search', { question: '' }, /is empty/],
    ['ask', { question: 'Which port?' }, /needs the models/],
    ['verify', { text: 'The port is 80.' }, /needs the models/],
  ] as const) {
    const { isError, text } = await call(tool, input);
    assert.ok(isError);
    assert.match(text, message);
  }
});

test("the editor's server searches all folders, each under its own exclusions", async (t) => {
  const outer = folderOf({ 'a.md': 'pear one', 'b.md': 'pear two', 'in/a.md': 'pear three', 'in/b.md': 'pear four' });
  const [inner, gone, home] = [join(outer, 'in'), join(outer, 'gone'), folderOf()];
  const settings = { ...defaultSettings, excludeByRoot: { [outer]: ['**/a.md'], [inner]: ['b.md'] } };
  const options = { roots: [outer, inner, gone], home, settings };
  const { call } = await connectMcp(t, mcpArguments(options)!, { FOOTNOTE_HOME: home });
  const { text } = await call('search', { question: 'pear' });
  assert.deepEqual(text.match(/pear \w+/g)?.sort(), ['pear three', 'pear two']);
  assert.equal(mcpArguments({ ...options, settings: { ...settings, includeFolders: [gone] } }), undefined);
});

test("the editor's server gets its endpoint, with the key in the environment alone", (t) => {
  const { env } = process;
  t.after(() => void (process.env = env));
  for (const [model, apiKey] of [
    ['tiny', 'sesame'],
    ['', undefined],
  ] as const) {
    const remoteGenerator = { kind: 'endpoint', url: 'http://127.0.0.1/v1', model, apiKey } as const;
    const options = { roots: [folderOf()], home: folderOf(), settings: { ...defaultSettings, remoteGenerator } };
    const args = mcpArguments(options)!;
    assert.doesNotMatch(args.join(' '), /sesame/);
    process.env = { ...env, FOOTNOTE_API_KEY: 'inherited', ...mcpSecrets(options) };
    const command = new Command();
    for (const option of [...answerOptions, ...workspaceOptions]) command.addOption(option);
    const flags = command.parse(args, { from: 'user' }).opts();
    assert.deepEqual(settingsOf(flags).remoteGenerator, { ...remoteGenerator, apiKey: apiKey ?? '' });
  }
});
