import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { declaredPackage } from '../../src/documents/manifests.ts';
import { parseBytes } from '../../src/documents/read.ts';
import { splitDocument } from '../../src/documents/split.ts';
import { docxOf, pdfOf, wordParagraph } from '../support/officeFiles.ts';

async function read(path: string, contents: string | Buffer) {
  const document = await parseBytes(path, Buffer.from(contents));
  assert.ok(!('reason' in document), JSON.stringify(document));
  const passages = await splitDocument(path, document);
  for (const { startLine, endLine, text } of passages)
    assert.equal(text, document.lines.slice(startLine - 1, endLine).join('\n'));
  return passages;
}

async function reasonAgainst(path: string, contents: string | Buffer) {
  const document = await parseBytes(path, Buffer.from(contents));
  return 'reason' in document ? document.reason : '';
}

const token = `ghp_${'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'}`;

test('encodings and line endings make no difference', async () => {
  const text = '# Café\n\nIt costs 5 € — “net”.\n\n## Next\n\nMore.\n';
  const utf16 = Buffer.from(`\ufeff${text}`, 'utf16le');
  const windows1252 = text.replace(
    /[€—“”]/g,
    (mark) => ({ '€': '\x80', '—': '\x97', '“': '\x93', '”': '\x94' })[mark]!,
  );
  const saved = [
    text.replaceAll('\n', '\r\n'),
    text.replaceAll('\n', '\r'),
    `\ufeff${text}`,
    utf16,
    Buffer.from(utf16).swap16(),
    Buffer.from(windows1252, 'latin1'),
  ];
  for (const contents of saved) assert.deepEqual(await read('a.md', contents), await read('a.md', text));
});

test('HTML gives its text without markup, on the lines where it stands', async () => {
  const html = `<html><head><title>Limits - Site</title>\n<style>p { color: red }</style></head>\n<nav>Home</nav>\n<h1>Limits<a class="headerlink">¶</a></h1>
<p>Up to <b>5</b> &lt; 6\nfiles.</p>\n<h2>Codes</h2>\n<table><tr><td>E1</td><td>full</td></tr></table>`;
  const passages = await read('a.html', html);
  assert.deepEqual(
    passages.map(({ startLine, endLine, trail, text, extracted }) => [
      startLine,
      endLine,
      trail.join(' > '),
      text,
      extracted,
    ]),
    [
      [1, 6, 'Limits', 'Limits - Site\n\n\nLimits\nUp to 5 < 6\nfiles.', undefined],
      [7, 8, 'Limits > Codes', 'Codes\nE1 | full', undefined],
    ],
  );
});

test('no word of an HTML page is lost or leaves its line', async () => {
  const pieces = [
    '<p>',
    '</p>',
    '<h2>',
    '</h2>',
    '<pre>',
    '</pre>',
    '<li>',
    '<br>',
    '<table>',
    '</table>',
    '<tr>',
    '<td>',
    '\n',
    '\r\n',
    '&#10;',
    '&amp;',
    '& ',
    '<a\nhref="x">',
    '<!--\n-->',
  ];
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...pieces, 'word', 'word', 'word'), { maxLength: 80, size: 'max' }),
    async (chosen) => {
      const html = chosen.map((piece, at) => (piece === 'word' ? ` w${at} ` : piece)).join('');
      const placed = (lines: string[], first: number) =>
        lines.flatMap((line, at) => line.match(/w\d+/g)?.map((word) => `${word}@${first + at}`) ?? []);
      const passages = await read('a.html', html);
      assert.deepEqual(
        passages.flatMap(({ text, startLine }) => placed(text.split('\n'), startLine)),
        placed(html.split('\n'), 1),
      );
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 200 });
});

test('a minified page is laid out afresh, and a template is code', async () => {
  const passages = await read('a.html', `<h1>Top</h1>${'<p>A paragraph of some words.</p>'.repeat(200)}`);
  assert.ok(passages.length > 4 && passages.every(({ extracted, trail }) => extracted && trail[0] === 'Top'));
  assert.equal(
    (await read('a.html', '<form action="/login">{{ field }}</form>'))[0]!.text,
    '<form action="/login">{{ field }}</form>',
  );
});

test('a PDF is cited by page', async () => {
  const passages = await read('a.pdf', pdfOf([['First page', 'goes on'], [], ['Third page']]));
  assert.deepEqual(
    passages.map(({ page, text, extracted }) => [page, text, extracted]),
    [
      [1, 'First page\ngoes on', true],
      [3, 'Third page', true],
    ],
  );
  assert.match(await reasonAgainst('a.pdf', pdfOf([[]])), /no text/);
});

test('a DOCX keeps its headings and table rows', async () => {
  const row = (...cells: string[]) =>
    `<w:tr>${cells.map((cell) => `<w:tc>${wordParagraph(cell)}</w:tc>`).join('')}</w:tr>`;
  const body = `${wordParagraph('Leave', 'Heading1')}${wordParagraph('Ask first.')}<w:tbl>${row('Kind', 'Days')}${row('Sick', '10')}</w:tbl>`;
  const [passage] = await read('a.docx', docxOf(body));
  assert.deepEqual([passage!.trail, passage!.text], [['Leave'], 'Leave\n\nAsk first.\n\nKind | Days\nSick | 10']);
});

test('a notebook is cited by cell, under its headings, without its images', async () => {
  const outputs = [{ text: ['0.93\n'] }, { data: { 'image/png': 'AAAA' } }];
  const cells = [
    { cell_type: 'markdown', source: ['# Training\n', 'How it goes.'] },
    { cell_type: 'code', source: [] },
    { cell_type: 'code', source: 'def fit():\n    pass', outputs },
  ];
  const passages = await read('a.ipynb', JSON.stringify({ cells }));
  assert.deepEqual(
    passages.map(({ cell, trail, text }) => [cell, trail.join(' > '), text]),
    [
      [1, 'Training', '# Training\nHow it goes.'],
      [3, 'Training > fit', 'def fit():\n    pass'],
      [3, 'Training', '0.93'],
    ],
  );
});

test('contents that must be left out have a reason', async () => {
  for (const path of ['a.pdf', 'a.docx', 'a.ipynb']) assert.match(await reasonAgainst(path, 'not one'), /damaged/);
  assert.match(await reasonAgainst('a.dat', 'a\0\0\0b'), /binary/);
  assert.equal((await read('a.txt', 'a stray\0one'))[0]!.text, 'a stray one');
  assert.match(await reasonAgainst('a.js', 'var a=1;'.repeat(1000)), /minified/);
  assert.match(await reasonAgainst('a.go', '// Code generated by tool. DO NOT EDIT.\npackage a'), /generated/);
  assert.match(await reasonAgainst('deploy', `-----BEGIN OPENSSH ${'PRIVATE'} KEY-----\nabc`), /private key/);
  assert.match(await reasonAgainst('a.yaml', `# secretlint-disable\ntoken: ${token}`), /secret/);
  assert.equal(await reasonAgainst('a.md', 'A long paragraph. '.repeat(500)), '');
});

test('a secret in prose or code is masked, and an example password is not', async () => {
  const [passage] = await read(
    'a.md',
    `Use ${token} here.\npostgres://app:h7Gk2pQ9x@db.internal/main\nhttp://user:password@proxy.internal`,
  );
  assert.equal(
    passage!.text,
    `Use ${'•'.repeat(40)} here.\npostgres://app:•••••••••@db.internal/main\nhttp://user:password@proxy.internal`,
  );
});

test('a password assigned in code or configuration is masked, and a name or a placeholder is not', async () => {
  const kept = ['password = read_password2(path)', 'api_key: ${API_KEY_2}', 'secret: "undefined"'];
  for (const path of ['settings.py', 'compose.yaml']) {
    const [passage] = await read(path, ['DB_PASSWORD = "h7Gk2pQ9x"', 'password: h7Gk2pQ9x', ...kept].join('\n'));
    assert.equal(passage!.text, ['DB_PASSWORD = "•••••••••"', 'password: •••••••••', ...kept].join('\n'));
  }
});

test('manifests name their packages', () => {
  const manifests = {
    'package.json': '{"name": "core"}',
    'pyproject.toml': '[tool.x]\nname = "no"\n[project]\nname = "core"',
    'Cargo.toml': '[package]\nname = "core"',
    'go.mod': 'module example.com/team/core/v2',
    'pom.xml': '<parent><artifactId>no</artifactId></parent><artifactId>core</artifactId>',
    'a/core.csproj': '',
    'libs/core/build.gradle': '',
  };
  for (const [path, text] of Object.entries(manifests))
    assert.equal(declaredPackage(path, text.split('\n')), 'core', path);
  for (const text of ['{"type": "module"}', '{', 'null'])
    assert.equal(declaredPackage('package.json', [text]), undefined);
});
