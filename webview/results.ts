/** Lists of passages and places, with the matching words marked. */
import type { Quotation } from '../src/protocol/places.ts';
import type { SearchResult } from '../src/protocol/search.ts';
import type { Found } from '../src/protocol/view.ts';
import { count } from '../src/protocol/wording.ts';
import { fullLabel, opener, placeName } from './citations.ts';
import { fold, icon } from './controls.ts';
import { element, type Child } from './dom.ts';
import { excerpt, markTerms } from '../src/protocol/excerpt.ts';

export function resultList(key: string, { sources, understanding }: Found): HTMLElement {
  const rows = sources.map((result, index) => {
    const trail = [...new Set([result.package, ...result.trail])].filter(Boolean).join(' › ');
    return element(
      'li',
      {},
      resultRow(result, understanding.terms, trail),
      clueList(result),
      alsoIn(`${key}:${index}`, result),
    );
  });
  return element('ol', { class: 'rows results' }, ...rows);
}

export function placeList(places: Quotation[]): HTMLElement {
  return element('ol', { class: 'rows results' }, ...places.map((place) => element('li', {}, resultRow(place, []))));
}

function resultRow(quotation: Quotation, terms: string[], trail?: string): HTMLElement {
  const row = opener(
    quotation,
    'row result',
    placeName(quotation),
    !!trail && element('span', { class: 'trail', title: trail }, ...marked(trail, terms)),
    element('span', { class: 'excerpt' }, ...marked(excerpt(quotation, terms), terms)),
  );
  row.title = fullLabel(quotation);
  return row;
}

function marked(text: string, terms: string[]): Child[] {
  return markTerms(text, terms).map((run) => (run.marked ? element('mark', {}, run.text) : run.text));
}

function clueList({ clues }: SearchResult): Child {
  const rows = clues?.map(({ text, matched }) =>
    element('li', {}, icon(matched ? 'check' : 'close'), `${matched ? 'Matches' : 'Does not match'}: ${text}`),
  );
  return rows && element('ul', { class: 'clues' }, ...rows);
}

function alsoIn(key: string, { alsoIn: places }: SearchResult): Child {
  // The copies differ a little, so there is no text to find again.
  const rows = places.map((place) => element('li', {}, opener({ ...place, text: '' }, 'row', placeName(place))));
  const summary = `Also in ${count(places.length, 'file')}`;
  return rows.length > 0 && fold(key, summary, false, element('ul', { class: 'rows' }, ...rows));
}
