/** Controls that open a place, and the preview of its text on hover or focus. */
import type { Place, Quotation } from '../src/protocol/places.ts';
import { lastSegment, placeLabel, type Footnotes } from '../src/protocol/wording.ts';
import { clickable } from './controls.ts';
import { element, type Child } from './dom.ts';
import { send } from './host.ts';
import { sourceText } from './richText.ts';

const margin = 8;
const preview = element('div', { id: 'preview', role: 'tooltip', hidden: true });
let folders: Record<string, string> = {};

document.body.append(preview);
document.addEventListener('keydown', ({ key }) => key === 'Escape' && hidePreview());

export function setFolders(names: Record<string, string>): void {
  folders = names;
}

/** With several folders open, a path starts with its folder's name. */
export function fullLabel(place: Place): string {
  const isPlain = Object.keys(folders).length === 1 && place.root in folders;
  return (isPlain ? '' : `${folders[place.root] ?? lastSegment(place.root)}/`) + placeLabel(place);
}

/** The file's name first and its folder after it, as the editor's own lists have them. */
export function placeName(place: Place): HTMLElement {
  const label = fullLabel(place);
  const cut = label.lastIndexOf('/');
  return element(
    'span',
    { class: 'place' },
    element('span', { class: 'file' }, label.slice(cut + 1)),
    cut > 0 && element('span', { class: 'folder' }, ` ${label.slice(0, cut)}`),
  );
}

/** With Ctrl, Cmd or Alt held it opens to the side. */
export function opener(quotation: Quotation, className: string, ...content: Child[]): HTMLElement {
  return clickable(element('button', { class: className }, ...content), (event) => {
    hidePreview();
    send({ type: 'open', quotation, beside: event.ctrlKey || event.metaKey || event.altKey });
  });
}

export function citationMark(quotation: Quotation, number: number): HTMLElement {
  const mark = opener(quotation, 'citation', String(number));
  mark.ariaLabel = `Citation ${number}: ${fullLabel(quotation)}`;
  return withPreview(mark, quotation);
}

export function footnoteList({ quotations }: Footnotes): HTMLElement | false {
  const rows = quotations.map((quotation, index) => {
    const number = element('span', { class: 'number' }, String(index + 1));
    return element('li', {}, withPreview(opener(quotation, 'row footnote', number, placeName(quotation)), quotation));
  });
  return rows.length > 0 && element('ol', { class: 'rows', 'aria-label': 'Citations' }, ...rows);
}

export function hidePreview(): void {
  preview.hidden = true;
}

function withPreview(control: HTMLElement, quotation: Quotation): HTMLElement {
  control.setAttribute('aria-describedby', preview.id);
  control.addEventListener('mouseenter', () => showPreview(control, quotation));
  control.addEventListener('focus', () => control.matches(':focus-visible') && showPreview(control, quotation));
  for (const event of ['mouseleave', 'blur']) control.addEventListener(event, hidePreview);
  return control;
}

function showPreview(control: HTMLElement, quotation: Quotation): void {
  preview.replaceChildren(placeName(quotation), sourceText(quotation));
  preview.hidden = false;
  const { top, bottom, left } = control.getBoundingClientRect();
  const fitsBelow = bottom + preview.offsetHeight + margin < window.innerHeight;
  const leftmost = window.innerWidth - preview.offsetWidth - margin;
  preview.style.top = `${fitsBelow ? bottom + margin / 2 : Math.max(0, top - preview.offsetHeight - margin / 2)}px`;
  preview.style.left = `${Math.max(margin, Math.min(left, leftmost))}px`;
}
