import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scriptAnswer } from '../../src/answer/scripts.ts';
import { passageOf } from '../support/standIns.ts';

const passages = [
  passageOf('{\n  "scripts": {\n    "lint": "eslint ."', { path: 'package.json' }),
  passageOf('all: test\n\ntest:\n\tgo test\n\nfmt:', { path: 'Makefile' }),
];
const workspace = {
  refresh: async () => false,
  reader: () => ({ passagesOfFile: (_, path) => passages.filter((each) => each.path === path) }),
};

async function cited(question) {
  const claim = await scriptAnswer({ question }, { candidates: [{ passage: passages[0] }] }, workspace);
  return claim?.citations.map(({ path, startLine, text }) => `${path}:${startLine} ${text}`)[0];
}

test("a project's own script answers how to run it, and no other question", async () => {
  assert.equal(await cited('How do I run the tests?'), 'Makefile:3 test:\n\tgo test');
  assert.equal(await cited('how to lint'), 'package.json:3     "lint": "eslint ."');
  assert.equal(await cited('How do I build it?'), undefined);
  assert.equal(await cited('How do I test a route?'), undefined);
});
