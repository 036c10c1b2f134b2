import assert from 'node:assert/strict';
import { test } from 'node:test';
import { framePassages, pointedPassages } from '../../src/retrieval/pointers.ts';
import { passageOf } from '../support/standIns.ts';

const saved = passageOf('one\ntwo\nthree', { path: 'a.js' });
const unsaved = passageOf('four', { path: 'a.js', startLine: 5, endLine: 5 });
const readmes = [
  passageOf('<div>\n\tOur sponsor makes the best tea\n</div>\n\n> Pool keeps sockets open.', { path: 'README.md' }),
  passageOf('part', { path: 'part/README.md' }),
];
const reader = {
  readmes: () => readmes,
  passagesOfFile: (_, path) => [saved, ...readmes].filter((passage) => passage.path === path),
  packageOf() {},
};
const editor = { root: '/project', path: 'a.js', text: '', cursorLine: 1, selection: { startLine: 2, endLine: 2 } };

async function pointed(question, request = {}, buffer = [saved, unsaved]) {
  const workspace = { reader: () => reader, splitBuffer: async () => buffer ?? undefined };
  const { pinned, considered, summary, scope } = await pointedPassages({ question, editor, ...request }, workspace);
  return { pinned: pinned.map(({ text }) => text), considered: considered.map(({ text }) => text), summary, scope };
}

test('"this" means the selection, the cursor, the file or the project, as the question says', async () => {
  assert.partialDeepStrictEqual(await pointed('explain this'), { pinned: ['two'], summary: true });
  assert.partialDeepStrictEqual(await pointed('Can this throw?'), { pinned: ['two'], summary: false });
  const withCursor = { editor: { ...editor, selection: undefined } };
  assert.partialDeepStrictEqual(await pointed('What does this function do?', withCursor), {
    pinned: [saved.text],
    summary: true,
  });
  assert.partialDeepStrictEqual(await pointed('Where does this file retry?'), {
    scope: { path: 'a.js' },
    summary: false,
  });
  assert.deepEqual((await pointed('What does this project do?')).pinned, ['> Pool keeps sockets open.']);
  assert.deepEqual((await pointed('What does this project do?', { scope: { path: 'part' } })).pinned, ['part']);
});

test('an ordinary question pins nothing, and unsaved edits count only within its scope', async () => {
  for (const question of [
    'How do I run the tests in this project?',
    'Which database does this code base use?',
    'What is the licence of this project?',
  ]) {
    assert.deepEqual(await pointed(question), { pinned: [], considered: ['four'], summary: false, scope: undefined });
  }
  assert.deepEqual((await pointed('size?', { scope: { path: 'other' } })).considered, []);
});

test('an excluded buffer is never used', async () => {
  assert.deepEqual(await pointed('explain this', {}, null), {
    pinned: [],
    considered: [],
    summary: false,
    scope: undefined,
  });
});

test("a stack frame finds the workspace's file, and not a dependency's of the same name", () => {
  const found = (path) => framePassages({ frames: [{ path, line: 2 }] }, reader, ['/project']).length;
  assert.deepEqual([found('/project/a.js'), found('a.js'), found('/app/node_modules/x/a.js')], [1, 1, 0]);
});
