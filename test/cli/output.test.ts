import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { readBatch } from '../../src/cli/inputs.ts';
import { renderAnswer, renderVerification } from '../../src/cli/results.ts';
import { jsonLine, plainText } from '../../src/cli/terminal.ts';
import type { Answer, Claim } from '../../src/protocol/answers.ts';
import { folderOf } from '../support/folders.ts';

const layout = { severalRoots: false, wholePassages: false, guardOff: false };
const port = { root: '/w', path: 'README.md', startLine: 7, endLine: 7, text: 'Port 4180.' };
const code = { root: '/w', path: 'src/boil.js', startLine: 1, endLine: 3, text: 'boil()' };
const claims: Claim[] = [
  { text: 'It is 4180.', verdict: 'supported', support: 1, citations: [port] },
  { text: '```js\nboil()\n```', verdict: 'supported', support: 1, citations: [code, port] },
  { text: 'It is 80.', verdict: 'contradicted', support: 0, citations: [port], reason: 'The sources say otherwise.' },
];
const answer = {
  outcome: 'answered',
  answer: '',
  mode: 'expert',
  confidenceNote: 'Fairly sure.',
  sentences: claims,
  notes: [{ ...code, kind: 'warning', label: 'The source warns' }],
  caveats: ['This answer is incomplete.'],
  choices: [] as string[],
  sources: [{ ...port, trail: ['Kettle', 'Port'] }],
  understanding: { corrections: [{ typed: 'prot', corrected: 'port' }], terms: ['port'] },
} as Answer;

test('an answer numbers each place once, and shows doubts, notes and caveats', () => {
  const expected = `Read "prot" as "port".

It is 4180. [1]
\`\`\`js
boil()
\`\`\`
[2][1]
It is 80. (Contradicted. The sources say otherwise.) [1]

The source warns (src/boil.js:1-3):
  boil()

[1] README.md:7
[2] src/boil.js:1-3

Fairly sure.
This answer is incomplete.`;
  assert.equal(renderAnswer(answer, layout), expected);
});

test('quotations, anti-expert answers, unchecked answers and abstentions say what they are', () => {
  assert.match(renderAnswer({ ...answer, quoted: true }, layout), /Quoted from the source:\nIt is 4180/);
  assert.match(renderAnswer({ ...answer, mode: 'anti-expert' }, layout), /Wrong on purpose/);
  assert.match(renderAnswer(answer, { ...layout, guardOff: true }), /guard was off/);
  assert.match(
    renderAnswer({ ...answer, outcome: 'abstained', answer: 'Nothing found.', sentences: [] }, layout),
    /Nothing found\.\n\nNearest passages:\n {2}README\.md:7 {2}Kettle > Port\n {4}Port 4180/,
  );
});

test('a verdict comes with its reason and its lines', () => {
  assert.equal(
    renderVerification({ sentences: claims.slice(2) }, layout),
    'Contradicted: It is 80.\n  The sources say otherwise.\n  README.md:7\n    Port 4180.',
  );
});

test('no control character survives in plain text, and JSON loses none', () => {
  const unit = fc.oneof(fc.constantFrom(...'\x1b[]0;m\x07\x9b\r\b\x7f\n\u2028\u202e'), fc.string({ unit: 'binary' }));
  const property = fc.property(fc.string({ unit }), (text) => {
    assert.doesNotMatch(plainText(text), /(?![\t\n])[\p{Cc}\u202e]/u);
    assert.doesNotMatch(jsonLine(text), /[\p{Cc}\u2028]/u);
    assert.equal(JSON.parse(jsonLine(text)), text);
  });
  fc.assert(property, { seed: 1 });
  assert.equal(plainText('a\x1b[31m red\x1b[0m\tcafé\r\n'), 'a red\tcafé\n');
});

test('a batch file reads the same however it was saved', async () => {
  const content = '{"id":"é"}\n\n{"id":2}\n';
  const windows = `\ufeff${content.replaceAll('\n', '\r\n')}`;
  const files = { plain: content, windows, utf16: Buffer.from(windows, 'utf16le'), unfinished: content.trim() };
  const folder = folderOf(files);
  for (const name of Object.keys(files)) {
    assert.deepEqual(await readBatch(join(folder, name)), [
      { line: 1, fields: { id: 'é' } },
      { line: 3, fields: { id: 2 } },
    ]);
  }
});
