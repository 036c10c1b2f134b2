/** Docs go stale: when an answer states a default, looks its name up in the code and the other docs. */
import type { Workspace } from '../indexing/workspace.ts';
import type { Note } from '../protocol/answers.ts';
import type { Question } from '../protocol/search.ts';
import { overlaps } from '../retrieval/spans.ts';
import { splitUnits } from '../retrieval/units.ts';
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

export async function disagreements(
  request: Question,
  answer: string,
  [cited]: Excerpt[],
  workspace: Workspace,
): Promise<Note[]> {
  const notes = indexedDisagreements(request, answer, cited, workspace.reader());
  const stale = notes.length > 0 && (await workspace.refresh(notes.map(({ root, path }) => ({ root, path }))));
  return stale ? indexedDisagreements(request, answer, cited, workspace.reader()) : notes;
}

function indexedDisagreements(
  { question, scope }: Question,
  answer: string,
  cited: Excerpt | undefined,
  reader: IndexReader,
): Note[] {
  if (!cited || !/default/i.test(`${question} ${answer}`) || !/\d|\b(true|false)\b|['"]\w+['"]/i.test(answer))
    return [];
  const name = [
    ...termsOf(answer)
      .filter(({ kind }) => kind !== 'number')
      .map(({ written }) => written),
    ...cited.passage.symbols,
  ]
    .map((word) => word.replace(/^-+|^.*\./, ''))
    .find((word) => /^[a-z][\w-]{3,}$/i.test(word) && !/^(true|false|null)$/i.test(word));
  if (!name) return [];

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
