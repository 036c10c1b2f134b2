import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import markdownIt from 'markdown-it';
import { inertMarkdown } from '../../src/extension/inertMarkdown.ts';
import { threadMarkdown } from '../../src/extension/turnMarkdown.ts';
import type { Claim } from '../../src/protocol/answers.ts';
import type { AskTurn } from '../../src/protocol/view.ts';
import { hostileMarkdown } from '../support/hostileMarkdown.ts';

const permissive = markdownIt({ html: true, linkify: true });
permissive.validateLink = () => true;
permissive.linkify.set({ fuzzyLink: false });

function liveTokens(markdown: string): string[] {
  const tokens = permissive.parse(markdown, {}).flatMap((token) => [token, ...(token.children ?? [])]);
  return tokens.map(({ type }) => type).filter((type) => /link|image|html/.test(type));
}

function claim(text: string, path: string, verdict: Claim['verdict'] = 'supported'): Claim {
  return { text, verdict, support: 1, citations: [{ root: '/w', path, startLine: 2, endLine: 3, text }] };
}

function stopped(title: string, sentences: Claim[]): AskTurn {
  return { id: '1', kind: 'ask', state: 'cancelled', guard: 'flag', title, sentences };
}

test('no question, sentence or file name becomes a link, an image or HTML', () => {
  fc.assert(
    fc.property(fc.array(hostileMarkdown, { minLength: 4, maxLength: 4 }), ([title, first, second, path]) => {
      assert.deepEqual(liveTokens(threadMarkdown([stopped(title!, [claim(first!, path!), claim(second!, 'a')])])), []);
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test('words and code survive', () => {
  assert.equal(
    inertMarkdown('Set `a[0]` and max_size, as [the guide](x.md) says.'),
    'Set `a[0]` and max_size, as the guide says.',
  );
  assert.equal(inertMarkdown('```js\nf(<a/>)\n```'), '```js\nf(<a/>)\n```');
  assert.equal(inertMarkdown('2. Run it'), '2. Run it');
});

test('a copied thread numbers each place once, and keeps its warnings', () => {
  const turn = stopped('Why?', [claim('One.', 'a.md'), claim('Two.', 'a.md'), claim('Three.', 'b.md', 'contradicted')]);
  const expected = [
    '## Why?',
    'One. \\[1\\] Two. \\[1\\]',
    'Three. \\[2\\] **(Contradicted)**',
    '1. a.md:2-3\n2. b.md:2-3',
    'Stopped before it was complete.\n',
  ];
  assert.equal(threadMarkdown([turn]), expected.join('\n\n'));
});
