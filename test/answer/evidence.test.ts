import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crossCheck } from '../../src/answer/crossCheck.ts';
import { excerptText, selectEvidence } from '../../src/answer/evidence.ts';
import { notesOn } from '../../src/answer/notes.ts';
import { bestQuotation, quotedClaim } from '../../src/answer/quotation.ts';
import { rankUnits } from '../../src/answer/selector.ts';
import { excerptOf, passageOf, readOf } from '../support/standIns.ts';

const selected = (text, telling) => selectEvidence(rankUnits([readOf(text, telling)], ''), 1000).map(excerptText);

test('a row keeps its header, a list and a code block stay whole, and a pronoun keeps its subject', () => {
  assert.deepEqual(selected('| name | default |\n|-|-|\n| a | 1 |\n| b | 2 |', /b \|/), [
    '| name | default |\n| b | 2 |',
  ]);
  assert.deepEqual(selected('Other.\n\nModes:\n\n- fast\n- safe', /Modes/), ['Modes:\n- fast\n- safe']);
  assert.deepEqual(selected('Other.\n\n```js\npool({\n  size: 2\n})\n```', /size/), ['pool({\nsize: 2\n})']);
  assert.deepEqual(selected('Other. Use `size`. It defaults to 10.', /10/), ['Use `size`. It defaults to 10.']);
});

test('the budget goes to the better passage first', () => {
  const candidates = [readOf('The best holds 10.', /10/, {}, 2), readOf('The next holds 20.', /20/, {}, 1)];
  assert.equal(selectEvidence(rankUnits(candidates, ''), 30).map(excerptText).join(), 'The best holds 10.');
  assert.equal(selectEvidence(rankUnits(candidates, ''), 300).length, 2);
});

test('warnings, lists and examples are quoted word for word', () => {
  const text =
    'Set `trust` to skip checks:\n\n- host\n- port\n\n> **Warning:** this is\n> insecure.\n\n```js\npool({\n  trust: true\n})\n```';
  const notes = notesOn('How do I skip checks?', 'Set `trust`.', [excerptOf(text, /skip/)]);
  assert.deepEqual(Object.fromEntries(notes.map((note) => [note.kind, note.text])), {
    warning: '> **Warning:** this is\n> insecure.',
    list: '- host\n- port',
    example: 'pool({\n  trust: true\n})',
  });
});

test('a default that the code gives otherwise is shown', async () => {
  const cited = [excerptOf('`idleTimeout` defaults to 10 seconds.', /10/)];
  const against = async (line) => {
    const code = passageOf(line, { path: 'src/pool.js', kind: 'code', class: 'source' });
    const reader = { searchWords: () => [{ id: 0 }], definitions: () => [], passages: () => [code] };
    const workspace = { reader: () => reader, refresh: async () => false };
    return (
      await crossCheck({ question: 'idle time?' }, '`idleTimeout` defaults to 10 seconds.', cited, workspace)
    ).map(({ label, text }) => `${label}: ${text}`);
  };
  assert.deepEqual(await against('wait = options.idleTimeout ?? 30_000'), [
    'The code says: wait = options.idleTimeout ?? 30_000',
  ]);
  assert.deepEqual(await against('wait = options.idleTimeout ?? 10 * 1000'), []);
  assert.deepEqual(await against('connect({ idleTimeout: 5 })'), []);
});

test('what the docs say of a name comes with its one definition in the code', async () => {
  const answer = '`closeIdle` ends unused sockets.';
  const text = '// Call closeIdle often.\nfunction closeIdle() {}';
  const code = passageOf(text, { path: 'src/pool.js', kind: 'code', class: 'source', symbols: ['closeIdle'] });
  const among = async (...found) => {
    const workspace = { reader: () => ({ definitions: () => [], passages: () => found }), refresh: async () => false };
    const notes = await crossCheck({ question: 'close?' }, answer, [excerptOf(answer, /ends/)], workspace);
    return notes.map((note) => note.text);
  };
  assert.deepEqual(await among(code), ['function closeIdle() {}']);
  assert.deepEqual(await among(code, { ...code, path: 'src/other.js' }), []);
});

test('a quotation takes the passage whose likely sentences add up, with what they refer to', () => {
  const sources = [
    readOf('Alone.', /./),
    readOf('Use `size`. It is 10.\n\nThis long sentence in between is about something else altogether.\n\nOr 20.', /./),
  ];
  const shares = { 'Alone.': 0.4, 'It is 10.': 0.3, 'Or 20.': 0.29 };
  const ranked = sources
    .flatMap((source) => source.reading.units.map((unit) => ({ source, unit, probability: shares[unit.text] ?? 0 })))
    .sort((a, b) => b.probability - a.probability);
  assert.equal(excerptText(bestQuotation(ranked)), 'Use `size`. It is 10.\nOr 20.');
});

test('a quoted sentence brings the example that it announces, or is left out', () => {
  const source = readOf('Do it so:\n\n```\ngo()\n```\n\nOr in this order:\n\n- one', /./);
  const shares = { 'Do it so:': 0.6, 'Or in this order:': 0.4 };
  const ranked = source.reading.units
    .map((unit) => ({ source, unit, probability: shares[unit.text] ?? 0 }))
    .sort((a, b) => b.probability - a.probability);
  assert.equal(excerptText(bestQuotation(ranked)), 'Do it so:\ngo()');
});

test('quoted code is one unbroken stretch, with its comment and its language', () => {
  const far = Array.from({ length: 14 }, (_, at) => `step(${at});`).join('\n');
  const text = `// Doubles\n// each time.\nconst wait = 2;\n\nconst cap = 60;\n\n${far}\n\nconst other = 3;`;
  const source = readOf(text, /./, { path: 'src/retry.js', kind: 'code' });
  const shares = { 'const wait = 2;': 0.5, 'const other = 3;': 0.3, 'const cap = 60;': 0.2 };
  const ranked = source.reading.units
    .map((unit) => ({ source, unit, probability: shares[unit.text] ?? 0 }))
    .sort((a, b) => b.probability - a.probability);
  const claim = quotedClaim(bestQuotation(ranked));
  assert.equal(claim.text, '```js\n// Doubles\n// each time.\nconst wait = 2;\n\nconst cap = 60;\n```');
  assert.equal(claim.citations.length, 1);
});

test('a quotation marks its gaps and fences its code', () => {
  const excerpt = excerptOf(
    'One kept. Skipped. Two kept.\n\n```\n  if (kept) {\n    skipped()\n    kept()\n```',
    /kept/,
    { trail: ['Pool'] },
  );
  assert.equal(quotedClaim(excerpt).text, '**Pool**: One kept. … Two kept.\n```\nif (kept) {\n…\n  kept()\n```');
});
