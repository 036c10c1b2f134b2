/** The view in the activity bar: sends it the state, and acts on its messages. */
import * as vscode from 'vscode';
import { viewCommands, type MessageFromView, type MessageToView, type ViewContext } from '../protocol/view.ts';
import type { Conversation } from './conversation.ts';
import type { Download } from './download.ts';
import type { Engine } from './engine.ts';
import { workspaceFolders } from './files.ts';
import { pickClass } from './pickers.ts';
import { destination, generationMode, guardLevel } from './settings.ts';
import { loadPage, type PageServices } from './webviewPage.ts';

const viewId = 'footnote.view';
const warmEveryMs = 20_000;

export class Sidebar {
  private readonly engine: Engine;
  private readonly conversation: Conversation;
  private readonly download: Download;
  private readonly subscriptions: vscode.Disposable[];
  private view?: vscode.WebviewView;
  private isLoaded = false;
  private wantsFocus = false;
  private lastWarmed = 0;
  private suggestions: string[] = [];
  /** The state of the index that the suggestions were drawn from. */
  private suggestedFor = '';

  constructor(engine: Engine, conversation: Conversation, download: Download, services: PageServices) {
    this.engine = engine;
    this.conversation = conversation;
    this.download = download;
    this.subscriptions = [
      vscode.window.registerWebviewViewProvider(viewId, { resolveWebviewView: (view) => this.attach(view, services) }),
      conversation.onDidChange((message) => {
        this.post(message);
        if (message.type === 'thread') this.refresh();
      }),
      engine.onDidChange(() => this.refresh()),
      download.onDidChange(() => this.refresh()),
    ];
  }

  /** Shows the view, with the cursor in its question box. */
  async focus(): Promise<void> {
    await vscode.commands.executeCommand(`${viewId}.focus`);
    this.wantsFocus = !this.isLoaded;
    this.post({ type: 'focus' });
  }

  refresh(): void {
    this.post({ type: 'context', context: this.context() });
    this.suggest().catch(() => (this.suggestedFor = ''));
  }

  context(): ViewContext {
    return {
      folders: Object.fromEntries(workspaceFolders().map(({ uri, name }) => [uri.fsPath, name])),
      status: this.engine.status,
      engineError: this.engine.error,
      downloadError: this.download.error,
      downloadDeclined: this.download.isDeclined,
      guard: guardLevel(),
      mode: generationMode(),
      destination: destination(),
      scope: this.conversation.scope,
      suggestions: this.suggestions,
    };
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private attach(view: vscode.WebviewView, services: PageServices): void {
    this.view = view;
    this.subscriptions.push(
      loadPage(view.webview, 'sidebar', services, (message) => this.receive(message)),
      // The editor destroys a hidden page, which says `ready` again when it is shown.
      view.onDidChangeVisibility(() => (this.isLoaded &&= view.visible)),
      view.onDidDispose(() => (this.isLoaded = false)),
    );
  }

  private post(message: MessageToView): void {
    if (this.isLoaded) void this.view?.webview.postMessage(message);
  }

  private async receive(message: MessageFromView): Promise<void> {
    switch (message.type) {
      case 'ready':
        this.isLoaded = true;
        this.refresh();
        this.post({ type: 'thread', turns: this.conversation.threads.current.turns });
        if (this.wantsFocus) this.post({ type: 'focus' });
        this.wantsFocus = false;
        return;
      case 'typing':
        return this.warm();
      case 'ask':
        return this.conversation.ask(message.question);
      case 'askAgain':
        return this.conversation.askAgain(message.turnId);
      case 'changeClass': {
        const choice = await pickClass();
        return choice && this.conversation.askAgain(message.turnId, { class: choice });
      }
      case 'findInFiles':
        return findInFiles(message.terms);
      case 'command':
        if (viewCommands.includes(message.command)) await vscode.commands.executeCommand(`footnote.${message.command}`);
    }
  }

  private warm(): void {
    if (this.engine.status?.models.state !== 'ready' || Date.now() - this.lastWarmed < warmEveryMs) return;
    this.lastWarmed = Date.now();
    // The question itself reports a model that does not load.
    this.engine.request('warm', null).catch(() => {});
  }

  private async suggest(): Promise<void> {
    const index = this.engine.status?.index;
    if (!index || !this.isLoaded || this.conversation.threads.current.turns.length > 0) return;
    const state = `${index.files} ${index.passages}`;
    if (['scanning', 'reading'].includes(index.phase) || state === this.suggestedFor) return;
    this.suggestedFor = state;
    this.suggestions = await this.engine.request('suggest', null);
    this.refresh();
  }
}

/** The longest word is the likeliest to be rare; all of them together would match almost every file. */
async function findInFiles(terms: string[]): Promise<void> {
  const [query] = terms.toSorted((a, b) => b.length - a.length);
  await vscode.commands.executeCommand('workbench.action.findInFiles', { query, isRegex: false, triggerSearch: true });
}
