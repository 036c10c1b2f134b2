/** Commands that ask, search and check. */
import * as vscode from 'vscode';
import type { Place, Scope } from '../protocol/places.ts';
import { maxQuestionLength } from '../protocol/search.ts';
import { lastSegment, placeLabel, scopeLabel } from '../protocol/wording.ts';
import type { Commands } from './commands.ts';
import { compareModes, requireUnit } from './compareModes.ts';
import type { Conversation } from './conversation.ts';
import type { Engine } from './engine.ts';
import { activeEditorContext, selectedText } from './files.ts';
import { pickScope, scopeOf } from './pickers.ts';
import { filteredSearch, searchWorkspace } from './searchPicker.ts';
import type { Sidebar } from './sidebar.ts';
import type { PageServices } from './webviewPage.ts';

const relatedCount = 10;

export function questionCommands(
  engine: Engine,
  conversation: Conversation,
  sidebar: Sidebar,
  services: PageServices,
): Commands {
  async function narrow(scope: Scope | undefined): Promise<void> {
    if (scope) conversation.scope = scopeLabel(scope) ? scope : undefined;
    sidebar.refresh();
    await sidebar.focus();
  }

  async function search(scope?: Scope): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const question = editor?.selection.isSingleLine ? editor.document.getText(editor.selection) : '';
    const request = await searchWorkspace(engine, services.citations, { question, scope });
    if (request)
      await inSidebar(
        conversation.search(`Search: ${request.question}`, (signal) => filteredSearch(engine, request, signal)),
      );
  }

  function inSidebar(turn: Promise<void>): Promise<unknown> {
    return Promise.all([turn, sidebar.focus()]);
  }

  return {
    ask: () => sidebar.focus(),
    stop: () => conversation.stop(),
    narrow: async () => narrow(await pickScope()),
    askHere: (clicked) => narrow(clicked && scopeOf(clicked)),
    search: () => search(),
    searchHere: (clicked) => search(clicked && scopeOf(clicked)),

    async askAboutSelection() {
      const { place } = selectedText();
      const editor = activeEditorContext();
      if (!editor || !place || (await engine.request('admit', [place])).length === 0) {
        throw new Error('Footnote does not read this file: it is excluded, outside the workspace or over 1 MB.');
      }
      const about = selectionLabel(place);
      const question = await askForQuestion(`Ask about ${about}`, 'What does this do?');
      if (!question) return;
      // The engine goes by the question's words to tell that it is about the selection.
      const pointed = /\b(this|selection)\b/i.test(question) ? question : `In this selection: ${question}`;
      const selection = { startLine: place.startLine, endLine: place.endLine };
      await inSidebar(conversation.ask(pointed, { ...editor, selection }, about));
    },

    findRelated() {
      const { text, place } = selectedText();
      const request = { question: text.slice(0, maxQuestionLength), class: 'none', top: relatedCount * 2 } as const;
      return inSidebar(
        conversation.search(`Related to ${selectionLabel(place)}`, async (signal) => {
          const response = await engine.request('search', request, { signal });
          const others = response.results.filter((result) => !place || !overlap(result, place));
          return { ...response, results: others.slice(0, relatedCount) };
        }),
      );
    },

    verifySelection() {
      const { text, place } = selectedText();
      return inSidebar(conversation.verify(`Verify ${selectionLabel(place)}`, { text, origin: place }));
    },

    async compareModes() {
      requireUnit(sidebar.context());
      const editor = activeEditorContext();
      const asked = conversation.threads.current.turns.flatMap((turn) => (turn.kind === 'ask' ? turn.title : []));
      const question = await askForQuestion('Compare Modes', asked.at(-1));
      if (!question) return;
      const history = question === asked.at(-1) ? asked.slice(0, -1) : [];
      await compareModes(engine, services, sidebar.context(), { question, history, editor, scope: conversation.scope });
    },
  };
}

async function askForQuestion(title: string, value?: string): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ title, value, placeHolder: 'Your question' }))?.trim();
}

function selectionLabel(place: Place | undefined): string {
  return place ? lastSegment(placeLabel(place)) : 'the selection';
}

function overlap(a: Place, b: Place): boolean {
  return a.root === b.root && a.path === b.path && a.startLine <= b.endLine && b.startLine <= a.endLine;
}
