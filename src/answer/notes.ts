/** Source text that belongs beside an answer word for word: warnings, whole lists and examples. */
import type { Note } from '../protocol/answers.ts';
import { blockOf, quote, type Excerpt, type ScoredUnit } from './evidence.ts';
import { termsOf } from './exactCheck.ts';

const warning =
  /\b(is|are|was|been|now) deprecated\b|[@:] ?deprecated|^\W*(deprecated|warning|caution|danger|security)\b|⚠|\b(security (risk|issue|hole|implication)|unsafe|insecure|dangerous|vulnerab)/i;
const asksForList = /\b(which|what) (\w+ ){0,2}\w+s (are|can|do|does)\b|\b(what are|list|all the|steps)\b/i;
const asksHow = /\b(how (do|can|would|should|to)|example|show me)\b/i;
const maxWarnings = 2;

export function notesOn(question: string, answer: string, cited: Excerpt[], isQuoted = false): Note[] {
  const [main] = cited;
  if (!main) return [];
  const showsCode = isQuoted && main.units.some(({ kind }) => kind === 'code');
  const notes = [
    ...cited.flatMap(warningsIn).slice(0, maxWarnings),
    ...wholeList(question, main),
    ...(showsCode ? [] : example(question, answer, main)),
  ];
  const firstAt = (note: Note): number =>
    notes.findIndex((other) => other.path === note.path && other.startLine === note.startLine);
  return notes.filter((note, index) => firstAt(note) === index);
}

/** In a list or table of options, a warning on another row is not about the answer. */
function warningsIn({ passage, reading, units: cited }: Excerpt): Note[] {
  const concerns = (unit: ScoredUnit): boolean =>
    unit.kind === 'sentence' ||
    cited.some((other) => Math.abs(other.startLine - unit.startLine) <= (unit.kind === 'code' ? 5 : 0));
  return reading.units
    .filter((unit) => warning.test(unit.text) && concerns(unit))
    .map((unit) => {
      const paragraph = unit.kind === 'sentence' ? blockOf(unit, reading.units) : [unit];
      // A bare "Warning" is the title of the paragraph after it.
      const next =
        paragraph.length === 1 && unit.text.length < 20 ? reading.units[reading.units.indexOf(unit) + 1] : undefined;
      const shown = next ? [unit, ...blockOf(next, reading.units)] : paragraph;
      return { ...quote(passage, shown), kind: 'warning', label: 'The source warns' };
    });
}

function wholeList(question: string, { passage, reading: { units }, units: cited }: Excerpt): Note[] {
  const last = cited.at(-1)!;
  const introduced = last.text.endsWith(':') ? units[units.indexOf(last) + 1] : undefined;
  const member = [introduced, ...(asksForList.test(question) ? cited : [])].find(
    (unit) => unit?.kind === 'item' || unit?.kind === 'row',
  );
  const list = member ? blockOf(member, units) : [];
  return list.length > 1 ? [{ ...quote(passage, list), kind: 'list', label: 'The whole list' }] : [];
}

/** The section's code block that uses a name from the answer. */
function example(question: string, answer: string, { passage, reading: { units }, units: cited }: Excerpt): Note[] {
  if (passage.kind !== 'prose' || !(asksHow.test(question) || cited.some(({ kind }) => kind === 'code'))) return [];
  const names = termsOf(answer).filter(({ kind }) => kind !== 'number');
  const line = [...cited, ...units].find(
    (unit) => unit.kind === 'code' && names.some((name) => name.standsIn(unit.text)),
  );
  return line ? [{ ...quote(passage, blockOf(line, units)), kind: 'example', label: 'Example from the source' }] : [];
}
