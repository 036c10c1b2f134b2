import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { missingTerms } from '../../src/answer/exactCheck.ts';

const evidence =
  'pool.md > idleTimeout\nDefault: `10000` ms since v2.1.0. Use `pool.drain()`, `-f` or `save-dev`. Max 1048576, kept 60 * 1000.';

test('names, flags, numbers and versions must stand in the evidence', () => {
  const cases = {
    '`idleTimeout` defaults to 10 seconds since 2.1.0.': [],
    'Call `pool.drain()` with `--save-dev` or `-f`; the limit is 1 MiB, or 1,048,576, for 1 minute.': [],
    '`idleTimeout` defaults to 10000 seconds.': ['10000'],
    'It defaults to 1000 ms since 2.1.1.': ['2.1.1'],
    'Set `idleTimeoutMs`, `--save`, `-F` or `pool.flush()` to 100.': [
      'idleTimeoutMs',
      '--save',
      '-F',
      'pool.flush',
      '100',
    ],
    'See docs/pool.txt.': ['docs/pool.txt'],
    '```js\npool.drain(force)\n```': ['force'],
  };
  for (const [claim, missing] of Object.entries(cases)) assert.deepEqual(missingTerms(claim, evidence), missing, claim);
});

test('a name from the question may be repeated or denied, but proves nothing', () => {
  const asked = { question: 'Is retryJitter 5000, and how do I drain lodash?', exists: () => false };
  assert.deepEqual(missingTerms('Set `retryJitter` to drain it.', evidence, asked), ['retryJitter']);
  assert.deepEqual(missingTerms('The default is 5000.', evidence, asked), ['5000']);
  assert.deepEqual(missingTerms('No, it is not 5000.', evidence, asked), []);
  assert.deepEqual(missingTerms('Call `pool.drain(lodash)`.', evidence, asked), []);
});

test('signs, number words, units named apart and flags are read as a person would', () => {
  assert.deepEqual(missingTerms('The default is -1.', 'The default is 1.'), ['-1']);
  assert.deepEqual(missingTerms('It waits five seconds.', 'It waits 30 seconds.'), ['5']);
  assert.deepEqual(missingTerms('It waits 30 seconds.', 'Timeout in milliseconds. Default: 30'), ['30']);
  assert.deepEqual(missingTerms('Pass --force.', 'This will force it.'), ['--force']);
  assert.deepEqual(missingTerms('```run --turbo```', 'run it'), ['--turbo']);
  const asked = { question: 'Is the limit 5000?', exists: () => false };
  assert.deepEqual(missingTerms('The limit is 5000 if not set.', 'The limit is 3000 if not set.', asked), ['5000']);
});

test('any text stands in itself', () => {
  const token = fc.constantFrom(
    ...'` a.b --no-x -v x_y fooBar 1 2.5 1,000 v1.2.3 1.2.x ms a/b.c $el @s/p ( ) - . é 名 ::'.split(' '),
    ' ',
  );
  fc.assert(
    fc.property(fc.array(token, { maxLength: 12 }), (tokens) => {
      assert.deepEqual(missingTerms(tokens.join(''), tokens.join('')), []);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
