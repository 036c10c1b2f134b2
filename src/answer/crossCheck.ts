/** Docs go stale, so the name in an answer is looked up in the code and the other docs. */
import type { Workspace } from '../indexing/workspace.ts';
import type { Note } from '../protocol/answers.ts';
import type { Question } from '../protocol/search.ts';
import { overlaps } from '../retrieval/spans.ts';
import { splitUnits } from '../retrieval/units.ts';
import { isIdentifier, typedWords } from '../retrieval/words.ts';
import type { IndexReader, StoredPassage } from '../store/reader.ts';
import { quote, type Excerpt } from './evidence.ts';
import { termsOf } from './exactCheck.ts';

const literal = String.raw`(\d[\d_,]*(?:\.\d+)?(?: ?\* ?\d[\d_]*)*(?: ?[a-z]+\b)?|true|false|(?<=['"])[\w.-]+(?=['"]))`;
const statedDefault = new RegExp(String.raw`\bdefault(?:s to|s? ?:| (?:value )?(?:is|was|of))\W{1,4}${literal}`, 'i');
const labels: Partial<Record<StoredPassage['class'], string>> = {
  source: 'The code says',
  docs: 'The docs say',
  changelog: 'The changelog says',
};
const passagesSearched = 15;

/** The places that give another default or, if there are none, where the code defines what the docs speak of. */
export async function crossCheck(
  request: Question,
  answer: string,
  [cited]: Excerpt[],
  workspace: Workspace,
): Promise<Note[]> {
  const name = cited && subjectOf(answer, cited);
  if (!name) return [];
  const lookUp = (reader: IndexReader): Note[] => {
    const disputes = disagreements(name, request, answer, cited, reader);
    return disputes.length > 0 ? disputes : definition(name, cited, reader);
  };
  const notes = lookUp(workspace.reader());
  const stale = notes.length > 0 && (await workspace.refresh(notes.map(({ root, path }) => ({ root, path }))));
  return stale ? lookUp(workspace.reader()) : notes;
}

function subjectOf(answer: string, { passage }: Excerpt): string | undefined {
  const names = termsOf(answer).filter(({ kind }) => kind !== 'number');
  return [...names.map(({ written }) => written), ...passage.symbols]
    .map((word) => word.replace(/^-+|^.*\./, ''))
    .find((word) => /^[a-z][\w-]{3,}$/i.test(word) && !/^(true|false|null)$/i.test(word));
}

/** The verifier cannot tell whether code behaves as prose says, so the reader is shown where to look. */
function definition(name: string, { passage: cited }: Excerpt, reader: IndexReader): Note[] {
  if (cited.class !== 'docs' || !isIdentifier(name)) return [];
  const [passage, ...others] = reader
    .passages(reader.definitions(name, passagesSearched, { root: cited.root, package: cited.package }))
    .filter((found) => found.class === 'source' && found.symbols.includes(name) && !found.path.endsWith('.d.ts'));
  const line =
    passage &&
    splitUnits(passage).find(
      ({ text }) => !/^\s*(\/[/*]|[*#])/.test(text) && typedWords(text).some((word) => word.split('.').includes(name)),
    );
  return line && others.length === 0
    ? [{ ...quote(passage, [line]), kind: 'definition', label: 'The docs say so; the code defines it here' }]
    : [];
}

function disagreements(
  name: string,
  { question, scope }: Question,
  answer: string,
  cited: Excerpt,
  reader: IndexReader,
): Note[] {
  if (!/default/i.test(`${question} ${answer}`) || !/\d|\b(true|false)\b|['"]\w+['"]/i.test(answer)) return [];
  const statements = reader
    .passages(reader.searchWords([name], passagesSearched, scope).map(({ id }) => id))
    .filter((passage) => labels[passage.class] && !overlaps(passage, cited.passage))
    .flatMap((passage) => defaultsOf(name, passage))
    .map((statement) => ({ ...statement, agrees: agrees(statement.value, answer) }));
  // Where one place of a kind agrees, the others of that kind are most likely about something else of the same name.
  const kindOf = ({ passage }: { passage: StoredPassage }): string => `${passage.class} ${passage.package ?? ''}`;
  return [...Map.groupBy(statements, kindOf).values()]
    .filter((group) => group.every((statement) => !statement.agrees))
    .map(([first]) => {
      const { passage, unit } = first!;
      const elsewhere = passage.package && passage.package !== cited.passage.package ? ` (${passage.package})` : '';
      return { ...quote(passage, [unit]), kind: 'disagreement', label: labels[passage.class]! + elsewhere };
    });
}

function defaultsOf(
  name: string,
  passage: StoredPassage,
): { passage: StoredPassage; unit: { startLine: number; endLine: number }; value: string }[] {
  const spelling = name.replace(/(?<=[a-z])(?=[A-Z])|[-_]/g, '[-_]?');
  const mention = new RegExp(String.raw`\b${spelling}\b`, 'i');
  const fallback = new RegExp(
    String.raw`(?:\b${spelling} *(?:\|\||\?\?)|\bdefault_?${spelling} *[:=]) *['"]?${literal}`,
    'i',
  );
  const assignment = new RegExp(String.raw`\b${spelling}['"]? *[:=] *['"]?${literal}`, 'i');
  const inDefaults = /default/i.test([...passage.trail, ...passage.symbols].join());
  const titled = passage.kind === 'prose' && mention.test(passage.trail.at(-1) ?? '');
  return splitUnits(passage).flatMap((unit) => {
    const inCode =
      passage.kind === 'code' ? (fallback.exec(unit.text) ?? (inDefaults ? assignment.exec(unit.text) : null)) : null;
    const value = (inCode ?? (titled || mention.test(unit.text) ? statedDefault.exec(unit.text) : null))?.[1];
    return value ? [{ passage, unit, value }] : [];
  });
}

function agrees(value: string, answer: string): boolean {
  if (/^\d/.test(value)) return termsOf(answer).some((term) => term.kind === 'number' && term.standsIn(value));
  return answer.toLowerCase().includes(value.toLowerCase());
}
