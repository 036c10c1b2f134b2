import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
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
