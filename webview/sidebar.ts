/** The sidebar's page: the thread, then notices and the question box. */
import type { MessageToView, Turn, ViewContext } from '../src/protocol/view.ts';
import { hidePreview } from './citations.ts';
import { Composer } from './composer.ts';
import { element, patch } from './dom.ts';
import { remember, remembered } from './host.ts';
import { notices } from './notices.ts';
import { announcement, turnSections } from './turn.ts';
import { welcome } from './welcome.ts';

export class Sidebar {
  private readonly thread = element('main', { 'aria-label': 'Thread' });
  private readonly welcome = element('div', { class: 'welcome' });
  private readonly notices = element('div', { class: 'notices' });
  private readonly spoken = element('div', { class: 'spoken', role: 'status' });
  private readonly composer = new Composer();
  private readonly turns = new Map<string, { turn: Turn; article: HTMLElement }>();
  private context?: ViewContext;

  constructor() {
    document.body.append(this.thread, element('footer', {}, this.notices, this.composer.root), this.spoken);
    this.thread.addEventListener('scroll', () => {
      hidePreview();
      remember({ scroll: { turnId: this.lastTurnId(), top: this.thread.scrollTop } });
    });
  }

  receive(message: MessageToView): void {
    if (message.type === 'context') {
      this.context = message.context;
      patch(this.notices, notices(message.context));
      patch(this.welcome, welcome(message.context));
    }
    if (message.type === 'thread') this.showThread(message.turns);
    if (message.type === 'turn') this.updateTurn(message.turn);
    const isRunning = [...this.turns.values()].some(({ turn }) => turn.state === 'running');
    if (this.context) this.composer.update(this.context, isRunning);
    if (message.type === 'focus') this.composer.focus();
  }

  private showThread(turns: Turn[]): void {
    this.turns.clear();
    this.thread.replaceChildren(this.welcome);
    const last = turns.map((turn) => this.draw(turn)).at(-1);
    const { scroll } = remembered;
    if (scroll?.turnId === this.lastTurnId()) this.thread.scrollTop = scroll.top;
    else last?.scrollIntoView();
  }

  private updateTurn(turn: Turn): void {
    const isNew = !this.turns.has(turn.id);
    const article = this.draw(turn);
    if (isNew) article.scrollIntoView();
    const words = turn.state === 'running' ? 'Working…' : announcement(turn);
    if (words !== this.spoken.textContent) this.spoken.textContent = words;
  }

  private draw(turn: Turn): HTMLElement {
    const article = this.turns.get(turn.id)?.article ?? this.thread.appendChild(element('article'));
    this.turns.set(turn.id, { turn, article });
    this.welcome.remove();
    article.dataset.state = turn.state;
    patch(article, turnSections(turn));
    return article;
  }

  private lastTurnId(): string {
    return [...this.turns.keys()].at(-1) ?? '';
  }
}
