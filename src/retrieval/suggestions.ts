/** Questions to offer in an empty view, drawn from the workspace's own headings. */
import type { IndexReader } from '../store/reader.ts';
import { readmePassages, topicsIn } from './readme.ts';

const maxSuggestions = 4;

export function suggestQuestions(reader: IndexReader): string[] {
  const readme = readmePassages(reader);
  const headings = readme.map(({ trail }) => trail.at(-1) ?? '');
  const documented = reader
    .passages(reader.searchWords(['default', 'defaults'], 30).map(({ id }) => id))
    .filter((passage) => passage.class === 'docs' && /\bdefault(:|s to)/i.test(passage.text))
    .flatMap(({ symbols }) => symbols.slice(0, 1));
  const questions = [
    ...(readme.length > 0 ? ['What does this project do?'] : []),
    ...headings.filter((heading) => heading.endsWith('?')).slice(0, 1),
    ...documented.slice(0, 1).map((name) => `What is the default of ${name}?`),
    ...topicsIn(readme).map(({ question }) => question),
  ];
  return questions.slice(0, maxSuggestions);
}
