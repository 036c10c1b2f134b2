import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Parser } from 'htmlparser2';
import { highlight, highlightExample, markdownToHtml } from '../../webview/markdown.ts';
import { hostileMarkdown } from '../support/hostileMarkdown.ts';

const inertTags = new Set(
  'p span strong em s code pre ul ol li blockquote br hr table thead tbody tr th td'.split(' '),
);
const inertAttributes = new Set(['class', 'title', 'start']);

/** Also fails on any element or attribute that could load, link or run. */
function inertText(html: string): string {
  let text = '';
  new Parser({
    onopentagname: (name) => assert.ok(inertTags.has(name), name),
    onattribute: (name) => assert.ok(inertAttributes.has(name), name),
    ontext: (piece) => (text += piece),
  }).end(html);
  return text;
}

test('no Markdown yields a link, an image, a style or a script', () => {
  fc.assert(
    fc.property(hostileMarkdown, (text) => void inertText(markdownToHtml(text))),
    { seed: 1, numRuns: 2000 },
  );
});

test('highlighting keeps the code as it is', () => {
  fc.assert(
    fc.property(hostileMarkdown, fc.constantFrom('js', 'html', 'md', 'unknown', 'constructor'), (code, language) => {
      assert.equal(inertText(highlight(code, language)), code);
      assert.equal(inertText(highlightExample(code)), code);
    }),
    { seed: 2, numRuns: 300 },
  );
});

test('links, images and HTML keep their words', () => {
  const html = markdownToHtml('See [the guide](command:quit), ![a plot](https://example.com/a.png) and <b>this</b>.');
  assert.equal(inertText(html).trim(), 'See the guide, a plot and <b>this</b>.');
});

test('code, lists and tables are rendered', () => {
  assert.match(markdownToHtml('```js\nconst a = 1\n```'), /<span class="hljs-keyword">const<\/span>/);
  assert.match(markdownToHtml('3. Run `make`'), /<ol start="3">\s*<li>Run <code>make<\/code>/);
  assert.match(markdownToHtml('| a |\n| -: |\n| 1 |'), /<td>1<\/td>/);
});
