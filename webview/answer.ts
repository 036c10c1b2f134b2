/** An answer: its text first, then what qualifies it. */
import type { Answer, Note } from '../src/protocol/answers.ts';
import type { AskTurn } from '../src/protocol/view.ts';
import { count, Footnotes, notChecked, quotedLabel, wrongOnPurpose } from '../src/protocol/wording.ts';
import { footnoteList, fullLabel, opener, placeName } from './citations.ts';
import { runningText, verdictList } from './claims.ts';
import { button, fold, icon, link, remark } from './controls.ts';
import { element, type Section } from './dom.ts';
import { send } from './host.ts';
import { noteText, richText } from './richText.ts';

const noteIcons: Record<Note['kind'], string> = {
  warning: 'warning',
  disagreement: 'git-compare',
  definition: 'symbol-method',
  list: 'list-unordered',
  example: 'code',
};

/** What has been written so far. */
export function answerText({ answer, guard, draft, sentences = answer?.sentences ?? [] }: AskTurn): Section[] {
  if (answer?.outcome === 'abstained')
    return [remark('circle-slash', element('p', { class: 'abstention' }, answer.answer))];
  const footnotes = new Footnotes(sentences);
  return [
    answer?.quoted && element('p', { class: 'muted' }, quotedLabel),
    sentences.length > 0 && runningText(sentences, footnotes, guard !== 'off'),
    // A greeting's reply has no sentences to check.
    sentences.length === 0 && answer && element('p', { class: 'answer' }, answer.answer),
    !!draft && element('p', { class: 'draft' }, draft),
    footnoteList(footnotes),
  ];
}

export function answerSections(turn: AskTurn): Section[] {
  const { answer } = turn;
  if (!answer) return answerText(turn);
  const isAnswered = answer.outcome === 'answered' && answer.sentences.length > 0;
  const { terms } = answer.understanding;
  return [
    isAnswered && answer.mode === 'anti-expert' && remark('error', wrongOnPurpose),
    ...answerText(turn),
    ...answer.notes.map(noteSection),
    ...answer.caveats.map((caveat) => remark('info', caveat)),
    isAnswered && (turn.guard === 'off' ? remark('warning', notChecked) : remark('shield', answer.confidenceNote)),
    answer.choices.length > 0 && questionList('Did you mean:', answer.choices),
    answer.outcome === 'abstained' &&
      terms.length > 0 &&
      element(
        'div',
        { class: 'actions' },
        button('Find in Files', () => send({ type: 'findInFiles', terms })),
      ),
    withheldSection(turn.id, answer),
  ];
}

/** The answer without its markup, and what a reader would see around it. */
export function spokenAnswer(answer: Answer, guard: AskTurn['guard']): string {
  const text = richText(answer.answer).textContent;
  if (answer.outcome === 'abstained') return text;
  const isDoubted = guard === 'flag' && answer.sentences.some((claim) => claim.verdict !== 'supported');
  return [
    answer.mode === 'anti-expert' && wrongOnPurpose,
    isDoubted && 'Parts of this answer are not supported.',
    answer.quoted && quotedLabel,
    text,
    ...new Footnotes(answer.sentences).quotations.map((quotation) => `From ${fullLabel(quotation)}.`),
    ...answer.notes.map(({ label }) => `Below: ${label}.`),
    ...answer.caveats,
    guard === 'off' ? notChecked : answer.confidenceNote,
  ]
    .filter(Boolean)
    .join(' ');
}

export function questionList(heading: string, questions: string[]): HTMLElement {
  const rows = questions.map((question) =>
    element(
      'li',
      {},
      link(question, () => send({ type: 'ask', question })),
    ),
  );
  return element('div', {}, element('p', { class: 'muted' }, heading), element('ul', { class: 'questions' }, ...rows));
}

function noteSection(note: Note): HTMLElement {
  return element(
    'div',
    { class: `note ${note.kind}` },
    element('p', { class: 'note-label' }, icon(noteIcons[note.kind]), note.label),
    noteText(note),
    opener(note, 'row', placeName(note)),
  );
}

function withheldSection(turnId: string, { withheld, sentences }: Answer): Section {
  if (withheld.length === 0) return false;
  const list = verdictList(withheld, new Footnotes([...sentences, ...withheld]));
  return fold(`${turnId}:withheld`, `${count(withheld.length, 'sentence')} withheld`, false, list);
}
