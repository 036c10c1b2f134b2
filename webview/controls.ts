/** The small controls that every part of the view is made of. */
import { element, type Child } from './dom.ts';
import { remember, remembered } from './host.ts';

export function icon(name: string): HTMLElement {
  return element('span', { class: `codicon codicon-${name}`, 'aria-hidden': 'true' });
}

export function clickable<Control extends HTMLElement>(control: Control, act: (event: MouseEvent) => void): Control {
  control.addEventListener('click', act);
  return control;
}

export function button(label: string, act: () => void, appearance = 'secondary'): HTMLElement {
  return clickable(element('vscode-button', { appearance }, label), act);
}

export function iconButton(name: string, label: string, act: () => void): HTMLElement {
  const attributes = { 'aria-label': label, title: label, appearance: 'icon' };
  return clickable(element('vscode-button', attributes, icon(name)), act);
}

export function link(label: string, act: () => void, title?: string): HTMLElement {
  return clickable(element('button', { class: 'link', title }, label), act);
}

/** A line of text behind an icon. */
export function remark(iconName: string, ...content: Child[]): HTMLElement {
  return element('div', { class: `remark ${iconName}` }, icon(iconName), element('div', {}, ...content));
}

export function busy(text: string): HTMLElement {
  // The ring calls itself an alert, which a screen reader would interrupt for.
  const ring = element('vscode-progress-ring', { 'aria-hidden': 'true' });
  return element('div', { class: 'remark' }, ring, element('div', {}, text));
}

/** A section that stays as the user left it. */
export function fold(key: string, summary: string, open: boolean, ...content: Child[]): HTMLElement {
  const heading = clickable(element('summary', {}, icon('chevron-right'), summary), () =>
    remember({ folds: { ...remembered.folds, [key]: !details.open } }),
  );
  const details = element('details', { open: remembered.folds[key] ?? open }, heading, ...content);
  return details;
}
