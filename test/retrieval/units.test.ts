import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { splitUnits } from '../../src/retrieval/units.ts';

const unitsOf = (text, kind = 'prose') => splitUnits({ text, startLine: 10, kind });

test('a wrapped sentence keeps its lines and loses its markup', () => {
  const units = unitsOf(
    '## Pool\n\nIt holds [ten](./Pool.md#size)\nsockets, e.g. Redis ones. Set `a. B` to **grow** it.',
  );
  assert.deepEqual(
    units.map(({ text, startLine, endLine }) => [text, startLine, endLine]),
    [
      ['It holds ten sockets, e.g. Redis ones.', 12, 13],
      ['Set `a. B` to grow it.', 13, 13],
    ],
  );
});

test('lists, tables and fences are blocks of their own kind', () => {
  const units = unitsOf(
    'Modes:\n\n- fast\n- safe\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```js\n# no heading\nrun()\n```',
  );
  assert.deepEqual(
    [...Map.groupBy(units, ({ block }) => block).values()].map((block) => `${block[0].kind} x${block.length}`),
    ['sentence x1', 'item x2', 'row x2', 'code x2'],
  );
});

test('every word lies in a unit whose lines hold it', () => {
  const prefix = fc.constantFrom('', '- ', '1. ', '| ', '    ', '> ');
  const ending = fc.constantFrom('', '.', '. Next', ':', '\n', '?');
  fc.assert(
    fc.property(
      fc.array(fc.tuple(prefix, ending), { minLength: 1 }),
      fc.constantFrom('prose', 'code'),
      (parts, kind) => {
        const text = parts.map(([before, after], index) => `${before}Word${index}x${after}`).join('\n');
        const units = unitsOf(text, kind);
        for (const [offset, line] of text.split('\n').entries()) {
          const word = /Word\d+x/.exec(line)?.[0];
          const holders = units.filter((unit) => word && unit.text.includes(word));
          assert.equal(holders.length, word ? 1 : 0);
          assert.ok(holders.every(({ startLine, endLine }) => startLine <= 10 + offset && 10 + offset <= endLine));
        }
      },
    ),
    { seed: 1 },
  );
});

test("a full stop in a link's text ends no sentence, and a hard break leaves no backslash", () => {
  const units = splitUnits({ text: 'Type: `a`\\\nDefault: 1. [Read more.](#more)', startLine: 1, kind: 'prose' });
  assert.deepEqual(
    units.map(({ text }) => text),
    ['Type: `a` Default: 1.', 'Read more.'],
  );
});

test("reStructuredText's code keeps its lines, and bold text and reference links lose their markup", () => {
  const units = (text) =>
    splitUnits({ text, startLine: 1, kind: 'prose' }).map((unit) => `${unit.kind} ${unit.text.trim()}`);
  assert.deepEqual(
    units(
      'Title\n~~~~~\n\n.. image:: a.png\n\nUse:\n\n.. code:: python\n\n    import a\n\n    for b in a:\nOr::\n\n  go on\n\nDone.',
    ),
    ['sentence Use:', 'code import a', 'code for b in a:', 'sentence Or::', 'code go on', 'sentence Done.'],
  );
  assert.deepEqual(units('**Fast.** See [the guide][guide] on a[0][1]. Use `pip <https://pip.test>`_.'), [
    'sentence Fast.',
    'sentence See the guide on a[0][1].',
    'sentence Use pip.',
  ]);
});

test('a table without outer bars has the same rows as one with them', () => {
  const kinds = (text) => splitUnits({ text, startLine: 1, kind: 'prose' }).map(({ kind }) => kind);
  assert.deepEqual(kinds('Key | Default\n--- | ---\n`a` | 1\n`b` | 2'), ['row', 'row', 'row']);
  assert.deepEqual(kinds('Run `a | b`, or\nrun a | b.\n\n- a | b\n- c | d'), ['sentence', 'item', 'item']);
});
