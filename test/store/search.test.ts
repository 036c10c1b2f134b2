import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { splitWords } from '../../src/store/words.ts';
import { folderOf } from '../support/folders.ts';
import { builtStore, pathsOf, pathsWith, sections } from '../support/indexes.ts';
import { wordVector } from '../support/wordVectors.ts';

const root = folderOf({
  'README.md': '# Top\n\nStart here.',
  'package.json': '{"name": "top"}',
  'camel.md': 'Set bodyLimit on the HTTPServer.',
  'parts.md': 'The limit of the body is parsed.',
  'snake.md': 'Use max_retry_count, --save-dev or reply.send here.',
  'mon café/résumé.md': 'Un déjà vu.',
  'zh.md': '默认的请求超时时间是三十秒。',
  'ja.md': 'データベースの接続を設定します。',
  'ko.md': '데이터베이스 연결을 설정합니다.',
  'api/package.json': '{"name": "@team/api"}',
  'api/README.md': '# API\n\nThe shared word.',
  'api/src/a.js': 'function parseBody() { shared(); }',
  'api/test/a.js': 'function parseBody() {}',
  'api/plugin/package.json': '{"name": "plugin"}',
  'api/plugin/many.md': sections(400, 'shared'),
  'api-v2/a.md': 'The shared word.',
});
const second = folderOf({ 'other.md': 'The shared word.' });
const store = await builtStore([root, second]);

test('names split into parts and wholes', () => {
  assert.deepEqual(splitWords('parseHTTPBody URLs a.b_c'), {
    parts: ['parse', 'http', 'body', 'urls', 'a', 'b', 'c'],
    wholes: ['parsehttpbody', 'bc', 'a·bc'],
  });
});

test('a name matches whole first, and by its parts', () => {
  assert.equal(pathsWith(store, 'bodyLimit')[0], 'camel.md');
  assert.ok(pathsWith(store, 'bodyLimit').includes('parts.md'));
  for (const word of ['limit', 'server', 'BODYLIMIT', 'body_limit'])
    assert.ok(pathsWith(store, word).includes('camel.md'), word);
  for (const word of ['retry', 'maxRetryCount', '--save-dev', 'reply.send', 'sends'])
    assert.deepEqual(pathsWith(store, word), ['snake.md'], word);
  assert.deepEqual(
    ['bodyLimit', 'limitBody', 'reply.send', 'send.reply', 'limits'].map((word) => store.passageFrequency(word)),
    [1, 0, 1, 0, 2],
  );
});

test('accents, Chinese, Japanese and Korean are found', () => {
  const expected = {
    deja: 'mon café/résumé.md',
    ['résumé'.normalize('NFD')]: 'mon café/résumé.md',
    超时时间是多少: 'zh.md',
    秒: 'zh.md',
    データベース: 'ja.md',
    연결: 'ko.md',
  };
  for (const [word, path] of Object.entries(expected)) assert.equal(pathsWith(store, word)[0], path, word);
});

test('a phrase needs its words in a row', () => {
  assert.deepEqual(pathsOf(store, store.searchPhrase('limit of the body', 5)), ['parts.md']);
  assert.deepEqual(store.searchPhrase('body of the limit', 5), []);
});

test('any text is a harmless query', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string(),
    fc.constantFrom('', '"', 'NOT', 'a OR', 'text:', 'c++', '*', 'NEAR(', '\ud800'),
  );
  const property = fc.property(text, (query) => {
    assert.ok(store.searchWords([query], 3).length <= 3 && store.searchPhrase(query, 3).length <= 3);
    assert.ok(store.definitions(query, 3).length <= 3 && store.passageFrequency(query) >= 0);
    assert.deepEqual(store.searchWords(['start'], 3, { package: `?${query}` }), []);
  });
  fc.assert(property, { seed: 11, numRuns: 200 });
});

test('definitions come before those in tests, in any case', () => {
  assert.deepEqual(
    store.passages(store.definitions('PARSEBODY', 5)).map(({ path }) => path),
    ['api/src/a.js', 'api/test/a.js'],
  );
});

test('each passage knows its nearest package', () => {
  assert.deepEqual(store.packages(), ['@team/api', 'plugin', 'top']);
  assert.equal(store.passagesOfFile(root, 'api/src/a.js')[0]!.package, '@team/api');
  assert.equal(store.packageOf(root, 'api-v2/a.md'), 'top');
  assert.equal(store.packageOf(second, 'other.md'), undefined);
});

test('a scope narrows keywords and vectors alike', async () => {
  const vector = await wordVector('shared word');
  const cases = [
    [{ package: '@team/api' }, /^api\/(?!plugin)/],
    [{ package: 'plugin' }, /^api\/plugin\//],
    [{ path: 'api/' }, /^api\//],
    [{ path: 'api/README.md' }, /^api\/README/],
    [{ root: second }, /^other/],
  ] as const;
  for (const [scope, pattern] of cases) {
    for (const paths of [pathsWith(store, 'shared', scope), pathsOf(store, store.searchVector(vector, 5, scope))]) {
      assert.ok(paths.length > 0 && paths.every((path) => pattern.test(path)), JSON.stringify(scope));
    }
  }
});

test('the vocabulary is unstemmed, and READMEs come shallowest first', () => {
  assert.equal(store.vocabulary('p').find(({ word }) => word === 'parsed')?.passages, 1);
  assert.deepEqual(
    store.readmes(5).map(({ path }) => path),
    ['README.md', 'api/README.md'],
  );
});
