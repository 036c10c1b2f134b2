/** `npm run bench:robustness`: what neighbouring packages, and one false memory, cost a search. */
import { basename, dirname, join, resolve } from 'node:path';
import { program } from 'commander';
import type { SearchRequest } from '../src/protocol/search.ts';
import { defaultSettings } from '../src/protocol/settings.ts';
import { openFootnote } from './footnote.ts';
import { cacheFolder, loadQuestions } from './questionSets.ts';
import { hitRate, isAnswerable, type LabelledQuestion, type Span } from './scoring.ts';
import { formatShare, table } from './tables.ts';

const { workspaces } = program
  .name('npm run bench:robustness --')
  .option('--workspaces <folder>', 'is to hold the three workspaces and nothing else', join(cacheFolder, 'monorepo'))
  .parse()
  .opts<{ workspaces: string }>();

const sets = await loadQuestions('benchmark', resolve(workspaces));
const searches = new Map<string, { labelled: LabelledQuestion; results: Span[] }[]>();
const root = dirname(sets[0]!.folder);
const engine = await openFootnote(root, defaultSettings);

for (const { folder, questions } of sets) {
  const prefix = `${basename(folder)}/`;
  const search = async (row: string, labelled: LabelledQuestion, request: Partial<SearchRequest>): Promise<void> => {
    const { results } = await engine.request('search', {
      question: labelled.question,
      history: labelled.history,
      top: 5,
      ...request,
    });
    const own = results.map((result) => ({
      ...result,
      path: result.path.startsWith(prefix) ? result.path.slice(prefix.length) : '',
    }));
    searches.set(row, [...(searches.get(row) ?? []), { labelled, results: own }]);
  };
  const scope = { path: basename(folder) };
  const facts = questions.filter(({ kind }) => kind === 'fact');
  for (const [index, labelled] of questions.filter(isAnswerable).entries()) {
    await search("under one root, with the package's manifest open", labelled, {
      editor: { root, path: `${prefix}package.json`, text: '', cursorLine: 1 },
    });
    if (labelled.kind !== 'vague') continue;
    // Another question's subject, which the answer has nothing to do with.
    const detail = facts[index % facts.length]!.question.replace(/\W+$/, '');
    await search('vague questions', labelled, { scope });
    await search('the same, with one more false detail', labelled, {
      scope,
      question: `${labelled.question} I think it also had to do with ${detail}.`,
    });
  }
}
await engine.dispose();
console.log(
  table(
    ['Search', 'hit@5'],
    Array.from(searches, ([row, found]) => [row, formatShare(hitRate(found, 5))]),
  ),
);
