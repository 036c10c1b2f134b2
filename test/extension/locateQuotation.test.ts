import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { locateQuotation } from '../../src/extension/locateQuotation.ts';

const quotation = { startLine: 3, endLine: 4, text: 'The limit is\nten seconds.' };

test('finds the text wherever it has moved, however its lines end or are indented', () => {
  const filler = fc.array(fc.constantFrom('', '  ', 'The limit is', 'other text'));
  fc.assert(
    fc.property(filler, filler, fc.constantFrom('\n', '\r\n'), (before, after, lineEnd) => {
      const text = [...before, '\tThe limit is', '  ten seconds.', ...after].join(lineEnd);
      assert.deepEqual(locateQuotation(text, quotation), { startLine: before.length + 1, endLine: before.length + 2 });
    }),
    { seed: 1 },
  );
});

test('prefers the copy nearest to where it was', () => {
  const text = ['same', 'aaaa', 'bbbb', 'cccc', 'dddd', 'same'].join('\n');
  assert.deepEqual(locateQuotation(text, { startLine: 5, endLine: 5, text: 'same' }), { startLine: 6, endLine: 6 });
  assert.deepEqual(locateQuotation(text, { startLine: 2, endLine: 2, text: 'same' }), { startLine: 1, endLine: 1 });
});

test('finds nothing once the words have changed', () => {
  assert.equal(locateQuotation('\n\nThe limit is\ntwo seconds.', quotation), undefined);
});
