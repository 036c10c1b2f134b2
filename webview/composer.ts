/** The question box, with the scope and the guard under it. */
import { maxQuestionLength } from '../src/protocol/search.ts';
import type { ViewContext } from '../src/protocol/view.ts';
import { count, scopeLabel } from '../src/protocol/wording.ts';
import { clickable, icon, iconButton, remark } from './controls.ts';
import { element, patch } from './dom.ts';
import { remember, remembered, run, send } from './host.ts';

export class Composer {
  private readonly input = element('vscode-text-area', { placeholder: 'Ask about this workspace' }, 'Question');
  private readonly problem = element('div', { role: 'alert' });
  private readonly toolbar = element('div', { class: 'toolbar' });
  private isRunning = false;
  readonly root = element('div', {}, this.problem, element('div', { class: 'composer' }, this.input, this.toolbar));

  constructor() {
    this.input.value = remembered.typed;
    this.input.addEventListener('input', () => {
      this.problem.replaceChildren();
      remember({ typed: this.input.value });
      send({ type: 'typing' });
    });
    let isInChord = false;
    this.input.addEventListener('keydown', (event) => {
      // The editor hears the second key of a chord such as Ctrl+K Q, but cannot stop a webview from typing it too.
      if (isInChord) event.preventDefault();
      isInChord = event.key === 'k' && (navigator.userAgent.includes('Mac') ? event.metaKey : event.ctrlKey);
      // An input method uses both keys for its own candidates.
      if (event.isComposing) return;
      if (event.key === 'Escape' && this.isRunning) run('stop')();
      if (event.key !== 'Enter' || event.shiftKey) return;
      event.preventDefault();
      this.submit();
    });
  }

  focus(): void {
    this.input.focus();
  }

  update({ folders, scope, guard }: ViewContext, isRunning: boolean): void {
    this.isRunning = isRunning;
    this.root.hidden = Object.keys(folders).length === 0;
    const where = scope ? scopeLabel(scope) : 'Workspace';
    patch(this.toolbar, [
      chip(scope ? 'filter-filled' : 'filter', where, `Searching: ${where}. Narrow or widen`, run('narrow')),
      chip(guard === 'off' ? 'warning' : 'shield', `Guard: ${guard}`, `Guard: ${guard}. Change`, run('setGuard')),
      isRunning ? iconButton('debug-stop', 'Stop', () => this.stop()) : iconButton('send', 'Ask', () => this.submit()),
    ]);
  }

  private stop(): void {
    run('stop')();
    this.focus();
  }

  private submit(): void {
    this.focus();
    const question = this.input.value.trim();
    const problem = problemWith(question);
    this.problem.replaceChildren(problem ? remark('warning', problem) : '');
    if (problem) return;
    send({ type: 'ask', question });
    this.input.value = '';
    remember({ typed: '' });
  }
}

function problemWith(question: string): string | undefined {
  if (!question) return 'Type a question first.';
  if (question.length <= maxQuestionLength) return undefined;
  const limit = maxQuestionLength.toLocaleString('en');
  return `This question has ${count(question.length, 'character')}, and the limit is ${limit}. Keep the part that matters.`;
}

function chip(iconName: string, text: string, label: string, act: () => void): HTMLElement {
  const attributes = { class: 'chip', title: label, 'aria-label': label };
  return clickable(element('button', attributes, icon(iconName), element('span', {}, text)), act);
}
