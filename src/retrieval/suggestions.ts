/** Questions to offer in an empty view, drawn from the workspace's own headings. */
import type { IndexReader } from '../store/reader.ts';

const maxSuggestions = 4;
const topics: [heading: RegExp, question: string][] = [
  [/^(install|set ?up|getting started|quick ?start)/i, 'How do I install it?'],
  [/^(running )?(the )?test(s|ing)\b/i, 'How do I run the tests?'],
  [/^licen[cs]e/i, 'Which licence does it use?'],
];

export function suggestQuestions(reader: IndexReader): string[] {
  const [readme] = reader.readmes(1);
  const headings = readme ? reader.passagesOfFile(readme.root, readme.path).map(({ trail }) => trail.at(-1) ?? '') : [];
  const documented = reader
    .passages(reader.searchWords(['default', 'defaults'], 30).map(({ id }) => id))
    .filter((passage) => passage.class === 'docs' && /\bdefault(:|s to)/i.test(passage.text))
    .flatMap(({ symbols }) => symbols.slice(0, 1));
  const questions = [
    ...(readme ? ['What does this project do?'] : []),
    ...headings.filter((heading) => heading.endsWith('?')).slice(0, 1),
    ...documented.slice(0, 1).map((name) => `What is the default of ${name}?`),
    ...topics.filter(([pattern]) => headings.some((heading) => pattern.test(heading))).map(([, question]) => question),
  ];
  return questions.slice(0, maxSuggestions);
}
