/** One turn of a thread: a question, a search or a checked text, in whatever state it is. */
import type { Understanding } from '../src/protocol/search.ts';
import type { Device } from '../src/protocol/settings.ts';
import type { AskTurn, Found, Listing, SearchTurn, Turn, VerifyTurn } from '../src/protocol/view.ts';
import { classNames, count, deviceNames, Footnotes, scopeLabel } from '../src/protocol/wording.ts';
import { answerSections, spokenAnswer } from './answer.ts';
import { footnoteList } from './citations.ts';
import { verdictList } from './claims.ts';
import { busy, fold, link, remark } from './controls.ts';
import { element, type Section } from './dom.ts';
import { send } from './host.ts';
import { placeList, resultList } from './results.ts';

export function turnSections(turn: Turn): Section[] {
  const title = element('h2', { class: 'question' }, turn.title);
  if (turn.kind === 'ask') return [title, ...askSections(turn)];
  const body = turn.kind === 'search' ? searchSections(turn) : verifySections(turn);
  return [title, ...body, !!turn.note && remark('info', turn.note), stateLine(turn)];
}

/** What a screen reader is told when a turn ends. */
export function announcement(turn: Turn): string {
  if (turn.state !== 'done') return turn.error ?? 'Stopped.';
  if (turn.kind === 'verify') return verdictSummary(turn);
  if (turn.kind === 'ask' && turn.answer) return spokenAnswer(turn.answer, turn.guard);
  return (turn.kind === 'ask' && turn.listing?.heading) || count(turn.found?.sources.length ?? 0, 'result');
}

export function stateLine(turn: Turn, retry?: HTMLElement): Section {
  if (turn.state === 'failed') return remark('error', `${turn.error} `, retry);
  if (turn.state === 'cancelled') return remark('debug-stop', 'Stopped before it was complete. ', retry);
  if (turn.state === 'done') return false;
  if (turn.kind === 'verify') return busy('Checking…');
  return busy(turn.found ? 'Writing the answer…' : 'Searching…');
}

function askSections(turn: AskTurn): Section[] {
  if (turn.listing) return listingSections(turn.listing);
  const found = turn.answer ?? turn.found;
  const retry = link('Ask again', () => send({ type: 'askAgain', turnId: turn.id }));
  return [
    !!turn.about && element('p', { class: 'muted' }, `About ${turn.about}`),
    turn.scope && element('p', { class: 'muted' }, `Only in ${scopeLabel(turn.scope)}`),
    ...readings(turn.title, found?.understanding),
    ...answerSections(turn),
    !!turn.note && remark('info', `${turn.note} `, turn.state === 'done' && !turn.answer && retry),
    stateLine(turn, retry),
    found && found.sources.length > 0 && sourcesSection(turn, found),
    found && (found.sources.length > 0 || !!turn.class) && turn.state === 'done' && footer(turn, found),
  ];
}

/** What the question was taken to mean, where that is not simply what was typed. */
function readings(question: string, understanding?: Understanding): Section[] {
  if (!understanding) return [];
  const { meaning, corrections } = understanding;
  const squeezed = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const mended = corrections.reduce((text, { typed, corrected }) => text.replace(typed, () => corrected), question);
  const pairs = corrections.map(({ typed, corrected }) => `“${typed}” as “${corrected}”`);
  return [
    !squeezed(mended).includes(squeezed(meaning)) && element('p', { class: 'muted reading' }, `Taken as: ${meaning}`),
    pairs.length > 0 && element('p', { class: 'muted' }, `Read ${pairs.join(', ')}`),
  ];
}

function sourcesSection({ id, answer }: AskTurn, found: Found): HTMLElement {
  const isAbstention = answer?.outcome === 'abstained';
  const summary = count(found.sources.length, isAbstention ? 'nearest passage' : 'best-matching passage');
  const isOpen = !answer || isAbstention || found.sources.some((source) => source.clues);
  return fold(`${id}:sources`, summary, isOpen, resultList(id, found));
}

function footer({ id, answer }: AskTurn, { understanding }: Found): HTMLElement {
  const className = understanding.class ? classNames[understanding.class] : 'Any';
  const change = (): void => send({ type: 'changeClass', turnId: id });
  const mode = answer && answer.mode !== 'expert' && `${answer.mode} mode`;
  const device = answer && (deviceNames[answer.device as Device] ?? answer.device);
  return element(
    'p',
    { class: 'muted footer' },
    link(`Class: ${className}`, change, 'Ask again, favouring another class of passage'),
    answer && element('span', {}, `${(answer.ms / 1000).toFixed(1)} s on ${device}`, mode && `, ${mode}`),
  );
}

function listingSections({ heading, places, note }: Listing): Section[] {
  return [element('p', {}, heading), placeList(places), !!note && remark('info', note)];
}

function searchSections({ id, found }: SearchTurn): Section[] {
  if (!found) return [];
  if (found.sources.length === 0) return [remark('circle-slash', 'Nothing matches. Try other words.')];
  return [
    element('p', { class: 'muted' }, `${count(found.sources.length, 'best-matching passage')}; there may be more.`),
    resultList(id, found),
  ];
}

function verifySections(turn: VerifyTurn): Section[] {
  if (!turn.sentences) return [];
  const footnotes = new Footnotes(turn.sentences);
  return [element('p', {}, verdictSummary(turn)), verdictList(turn.sentences, footnotes), footnoteList(footnotes)];
}

function verdictSummary({ sentences = [] }: VerifyTurn): string {
  const supported = sentences.filter((claim) => claim.verdict === 'supported').length;
  return `The workspace supports ${supported} of ${count(sentences.length, 'sentence')}.`;
}
