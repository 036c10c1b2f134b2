import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { dedent, excerpt, markTerms, readsAsMarkdown } from '../../src/protocol/excerpt.ts';

test('marking loses no text, whatever the terms hold', () => {
  fc.assert(
    fc.property(fc.string(), fc.array(fc.string({ maxLength: 3 })), (text, terms) => {
      assert.equal(
        markTerms(text, terms)
          .map((run) => run.text)
          .join(''),
        text,
      );
    }),
    { seed: 1 },
  );
});

test('marks words and the parts of names, but not the middle of a word', () => {
  const runs = markTerms('Import httpPort, or PORT, to report a port', ['port']);
  assert.deepEqual(
    runs.filter((run) => run.marked).map((run) => run.text),
    ['Port', 'PORT', 'port'],
  );
});

test('an excerpt shows the matching lines without their markup', () => {
  const text = '## Limits\none\ntwo\nthree\nfour\n- Set [`retries`](#retries) to **0**.';
  assert.equal(excerpt({ path: 'a.md', text }, ['retries']), 'Set retries to 0.');
  assert.equal(excerpt({ path: 'a.sh', text: '# a `b`' }, []), '# a `b`');
});

test('a gist is shown instead of the lines that merely match', () => {
  assert.equal(excerpt({ path: 'a.md', text: 'retry\nUse `limit`.', gist: 'Use `limit`.' }, ['retry']), 'Use limit.');
});

test('an excerpt of a long line starts near the match', () => {
  assert.match(excerpt({ path: 'a.txt', text: `${'filler '.repeat(200)}needle` }, ['needle']), /^….{0,40}needle$/);
});

test('dedent keeps relative indentation', () => {
  assert.equal(dedent('    if (a)\n\n      b();'), 'if (a)\n\n  b();');
});

test('an example or table rows from a Markdown file are shown as code', () => {
  const note = { root: '/w', path: 'a.md', startLine: 1, endLine: 2, label: '' };
  assert.equal(readsAsMarkdown({ ...note, kind: 'list', text: '- a\n- b' }), true);
  assert.equal(readsAsMarkdown({ ...note, kind: 'list', text: '| a |\n| b |' }), false);
  assert.equal(readsAsMarkdown({ ...note, kind: 'example', text: 'a()\nb()' }), false);
});
