import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { passagesOfFile } from '../../src/documents/read.ts';
import { folderOf, writeFiles } from '../support/folders.ts';

const root = folderOf();
const split = (path: string, text: string) => passagesOfFile(writeFiles(root, { [path]: text }), path);
const repeat = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => line(at)).join('\n');
const trails = async (path: string, text: string) => (await split(path, text)).map(({ trail }) => trail.join(' > '));

test('splitting loses no line and misplaces none, whatever the text', async () => {
  const markup =
    `||  |# Title|## Sub|Title|=====|-----|---|title: x|\`\`\`|- item|  - inner|a:|  b: 1|[table]|+|term::|.. function:: f|${''}function f() {|}|class A:|    def m(self):|/**| */|// note|\tx = 1|<h2>Tag</h2>|日本語|😀|[[id]]|> quote|= Top`.split(
      '|',
    );
  const line = fc.oneof(
    { weight: 8, arbitrary: fc.constantFrom(...markup, '| a | b |', '|---|---|') },
    { weight: 2, arbitrary: fc.lorem({ maxCount: 60 }) },
    { weight: 1, arbitrary: fc.string() },
  );
  const extension = fc.constantFrom('md', 'mdx', 'rst', 'adoc', 'txt', 'json', 'yaml', 'toml', 'csv', 'js', 'py', 'kt');
  const property = fc.asyncProperty(
    fc.array(line, { maxLength: 200, size: 'max' }),
    extension,
    fc.constantFrom('\n', '\r\n'),
    async (lines, type, ending) => {
      const covered: number[] = [];
      for (const { startLine, endLine, text } of await split(`file.${type}`, lines.join(ending))) {
        const own = lines.slice(startLine - 1, endLine);
        assert.equal(text, own.join('\n'));
        assert.ok(own[0]!.trim() && own.at(-1)!.trim(), 'starts and ends on text');
        assert.ok(own.length === 1 || (own.length <= 40 && text.length <= 1200));
        own.forEach((each, at) => each.trim() && covered.push(startLine + at));
      }
      assert.deepEqual(
        covered,
        lines.flatMap((each, at) => (each.trim() ? at + 1 : [])),
      );
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 300 });
});

test('Markdown is cut at its headings, under the title of its front matter', async () => {
  const text =
    '---\ntitle: "Guide"\n---\n\n# Setup\n\n## The `init` *command*\n\nRun it.\n\n```sh\n# no heading\n```\n\n<a id="x"></a>\n\nOther\n-----\nMore.\n';
  const passages = await split('guide.mdx', text);
  assert.deepEqual(
    passages.map(({ startLine, endLine, trail }) => [startLine, endLine, ...trail]),
    [
      [1, 13, 'Guide', 'Setup', 'The init command'],
      [15, 19, 'Guide', 'Setup', 'Other'],
    ],
  );
});

test('a fence that fits stays whole, with its lead-in', async () => {
  const fence = `Call it like this:\n\n\`\`\`js\n${repeat(20, (at) => (at % 4 ? `step(${at});` : ''))}\n\`\`\``;
  const prose = repeat(12, (at) => `Paragraph ${at} says something at some length.\n`);
  const passages = await split('a.md', `# A\n\n${prose}\n${fence}\n\n${prose}`);
  assert.ok(passages.length > 1 && passages.some(({ text }) => text.includes(fence)));
});

test("a long table's later passages carry its header", async () => {
  const [first, ...later] = await trails(
    'a.md',
    `# Codes\n\n| Code | Meaning |\n|--|--|\n${repeat(90, (at) => `| E${at} | fault |`)}`,
  );
  assert.equal(first, 'Codes');
  assert.deepEqual(new Set(later), new Set(['Codes > Code | Meaning']));
  assert.equal((await trails('a.csv', `id,name\n${repeat(90, (at) => `${at},thing`)}`)).at(-1), 'id,name');
});

test('reStructuredText and AsciiDoc have headings, also in .txt files', async () => {
  const rst = '=====\nGuide\n=====\n\nIntro.\n\n``run`` options\n---------------\n\nText.\n\nNext\n----\n\nText.';
  const expected = ['Guide', 'Guide > run options', 'Guide > Next'];
  const asciiDoc = '= Guide\n\nIntro.\n\n== `run` options\n\n----\ncode\n== not one\n----\n\nNext\n----\nText.';
  for (const [path, text] of Object.entries({ 'a.rst': rst, 'a.txt': rst, 'a.adoc': asciiDoc, 'b.txt': asciiDoc })) {
    assert.deepEqual(await trails(path, text), expected, path);
  }
});

test('options named by headings and terms are symbols', async () => {
  assert.deepEqual((await split('a.md', '### `app.listen(port)`\n\nStarts.'))[0]!.symbols, ['app.listen', 'listen']);
  assert.deepEqual((await split('a.adoc', '--amend::\n\tReplaces the tip.'))[0]!.symbols, ['--amend']);
  assert.deepEqual((await split('a.rst', '.. py:data:: SECRET_KEY\n\n   Signs.'))[0]!.symbols, ['SECRET_KEY']);
});

test('a large class is cut at its members, and each keeps its comment', async () => {
  const member = (at: number) =>
    `  /** Does step ${at}. */\n  step${at}() {\n${repeat(12, (line) => `    this.run(${line});`)}\n  }\n`;
  const passages = await split('a.js', `export class Runner {\n${repeat(8, member)}}\n`);
  for (let at = 0; at < 8; at++) {
    const holder = passages.find(({ text }) => text.includes(member(at).trim()));
    assert.ok(holder?.symbols.includes(`step${at}`) && holder.trail[0] === 'Runner', `step${at}`);
  }
  assert.ok(passages.every(({ text }) => /\w/.test(text)));
});

test('definitions are found in every language that has a grammar', async () => {
  const samples = {
    js: 'const target = () => 1;',
    ts: 'export interface target { a: number }',
    tsx: 'function target() { return <a />; }',
    py: 'class A:\n    def target(self): pass',
    go: 'package a\nfunc (s *S) target() {}',
    rs: 'impl S { fn target() {} }',
    java: 'class A { void target() {} }',
    cs: 'class A { void target() {} }',
    c: 'static char *target(int a) { return 0; }',
    rb: 'module A\n  def target; end\nend',
    php: '<?php function target() {}',
    sh: 'target() { echo 1; }',
    ps1: 'function target { 1 }',
    css: 'target { color: red }',
    ini: '[a]\ntarget = 1',
    kt: 'private fun target() {}',
  };
  for (const [extension, text] of Object.entries(samples)) {
    assert.ok((await split(`a.${extension}`, text))[0]!.symbols.includes('target'), extension);
  }
});

test('the keys around a part of a data file are its trail', async () => {
  const entries = (line: (at: number) => string) => repeat(100, line);
  assert.equal(
    (await trails('a.yaml', `server:\n  limits:\n${entries((at) => `    key${at}: 1`)}`)).at(-1),
    'server > limits',
  );
  assert.equal(
    (await trails('a.json', `{\n  "limits": {\n${entries((at) => `    "key${at}": 1,`)}\n  }\n}`)).at(-1),
    'limits',
  );
  assert.equal((await trails('a.toml', `[server.limits]\n${entries((at) => `key${at} = 1`)}`)).at(-1), 'server.limits');
});

test('passages are classed by path and heading', async () => {
  const byPath = {
    'docs/testing.md': 'docs',
    'types/index.d.ts': 'source',
    'src/history.js': 'source',
    'package.json': 'config',
    'vite.config.js': 'config',
    'CHANGES.rst': 'changelog',
    LICENSE: 'policy',
    'examples/server.js': 'example',
    'lib/a.test.js': 'test',
  };
  for (const [path, expected] of Object.entries(byPath))
    assert.equal((await split(path, 'x'))[0]!.class, expected, path);
  const readme = await split(
    'README.md',
    '# Tool\n\nIt works.\n\n## Changelog\n\n### 1.0\n\nNew.\n\n## License\n\nMIT',
  );
  assert.deepEqual(
    readme.map((passage) => passage.class),
    ['docs', 'changelog', 'policy'],
  );
});

test('deep nesting is split like any other text', async () => {
  const texts = {
    'a.js': repeat(3000, () => '['),
    'a.md': repeat(300, (at) => `${'>'.repeat(at)} x`),
    'a.json': repeat(3000, () => '{"a":'),
  };
  for (const [path, text] of Object.entries(texts)) {
    assert.equal((await split(path, text)).map((passage) => passage.text).join('\n'), text);
  }
});
