import assert from 'node:assert/strict';
import { test } from 'node:test';
import { introductionLine, sectionAsked } from '../../src/retrieval/readme.ts';
import { passageOf } from '../support/standIns.ts';

const section = passageOf('pip install kettle', { root: '/w', path: 'README.md', trail: ['Installation', 'PyPI'] });
const reader = { readmes: () => [section], passagesOfFile: () => [section] };

test('a question that the README has a section for points at that section', () => {
  for (const question of ['How do I install it?', 'install'])
    assert.deepEqual(sectionAsked(question, reader), [section]);
  for (const question of ['How do I install a plugin?', 'licence'])
    assert.deepEqual(sectionAsked(question, reader), []);
  assert.deepEqual(sectionAsked('install', reader, { root: '/w', path: 'docs' }), []);
});

test('the introduction follows an underlined title and the badges', () => {
  assert.equal(
    introductionLine(passageOf('Kettle: better tea for all\n=====\n.. image:: a b c\nIt boils water for you.')),
    3,
  );
});
