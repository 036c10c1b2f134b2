/** "Search Workspace": keyword results as the user types, reranked ones when they pause, each previewed in the editor. */
import { setTimeout as pause } from 'node:timers/promises';
import * as vscode from 'vscode';
import { excerpt } from '../protocol/excerpt.ts';
import type { SearchRequest, SearchResponse, SearchResult } from '../protocol/search.ts';
import { classNames, count, lastSegment, placeLabel, scopeLabel } from '../protocol/wording.ts';
import type { Citations } from './citations.ts';
import type { Engine } from './engine.ts';
import { hasCode, messageOf } from './failures.ts';
import { withFolderName } from './files.ts';
import { literal, pickClass, pickScope } from './pickers.ts';

interface Item extends vscode.QuickPickItem {
  result?: SearchResult;
}

type Filters = Pick<SearchRequest, 'class' | 'scope'>;
type Outcome = 'class' | 'folder' | 'list' | { result: SearchResult; beside: boolean } | undefined;

const top = 20;
const rerankAfterMs = 250;
/** Opening a file holds up the window, which must not happen between two keystrokes. */
const previewAfterMs = 200;
const buttons = {
  class: { iconPath: new vscode.ThemeIcon('symbol-class'), tooltip: 'Filter by Class' },
  folder: { iconPath: new vscode.ThemeIcon('folder'), tooltip: 'Filter by Folder' },
  list: { iconPath: new vscode.ThemeIcon('list-flat'), tooltip: 'Show Results in the Sidebar' },
};
const besideButton = { iconPath: new vscode.ThemeIcon('split-horizontal'), tooltip: 'Open to the Side' };

/** Resolves to the search to list in the sidebar, if the user asks for that. */
export async function searchWorkspace(
  engine: Engine,
  citations: Citations,
  initial: SearchRequest,
): Promise<SearchRequest | undefined> {
  const request = { ...initial, top, typing: true };
  const origin = vscode.window.activeTextEditor;
  const wasAt = origin && { viewColumn: origin.viewColumn, selection: origin.selection };
  const tabsBefore = new Set(vscode.window.tabGroups.activeTabGroup.tabs);
  for (;;) {
    const outcome = await showPicker(engine, citations, request);
    if (outcome === 'class') request.class = (await pickClass()) ?? request.class;
    else if (outcome === 'folder') request.scope = (await pickScope()) ?? request.scope;
    else {
      if (typeof outcome !== 'object' || outcome.beside) {
        citations.clearHighlight();
        const previews = vscode.window.tabGroups.activeTabGroup.tabs.filter(
          (tab) => tab.isPreview && !tabsBefore.has(tab),
        );
        await vscode.window.tabGroups.close(previews);
        if (origin) await vscode.window.showTextDocument(origin.document, wasAt);
      }
      if (typeof outcome === 'object') await citations.open(outcome.result, { beside: outcome.beside });
      return outcome === 'list' ? request : undefined;
    }
  }
}

/** The class is only a preference to the engine; here the user has asked for a filter. */
export async function filteredSearch(
  engine: Engine,
  request: SearchRequest,
  signal: AbortSignal,
): Promise<SearchResponse> {
  const wanted = chosenClass(request);
  const response = await engine.request('search', { ...request, top: wanted ? top * 3 : top }, { signal });
  return {
    ...response,
    results: response.results.filter((result) => !wanted || result.class === wanted).slice(0, top),
  };
}

/** Keeps `request.question` up to date with what is typed. */
async function showPicker(engine: Engine, citations: Citations, request: SearchRequest): Promise<Outcome> {
  const picker = vscode.window.createQuickPick<Item>();
  // `sortByLabel` is not in the typings. Without it, a file whose name matches the query jumps the ranking.
  Object.assign(picker, {
    sortByLabel: false,
    value: request.question,
    title: titleOf(request),
    buttons: Object.values(buttons),
  });
  picker.placeholder = 'Describe what you are looking for, or type a name';
  let searching = new AbortController();
  let previewed: Promise<unknown> = Promise.resolve();
  let isOpen = true;

  async function search(question: string): Promise<void> {
    request.question = question;
    searching.abort();
    const { signal } = (searching = new AbortController());
    picker.busy = question.trim() !== '';
    if (!picker.busy) return void (picker.items = []);
    try {
      show(picker, await filteredSearch(engine, { ...request, depth: 'keywords' }, signal), false);
      if (engine.status?.models.state === 'ready') {
        await pause(rerankAfterMs, undefined, { signal });
        show(picker, await filteredSearch(engine, request, signal), true);
      }
    } catch (error) {
      if (signal.aborted || hasCode(error, 'cancelled')) return;
      const results = picker.items.filter((item) => item.result && !hasCode(error, 'bad-input'));
      picker.items = [{ label: `$(error) ${literal(messageOf(error))}`, alwaysShow: true }, ...results];
    }
    picker.busy = false;
  }

  const { promise, resolve } = Promise.withResolvers<Outcome>();
  const accept = (item: Item | undefined, beside: boolean): unknown =>
    item?.result && resolve({ result: item.result, beside });
  picker.onDidChangeValue(search);
  picker.onDidChangeActive(([item]) => {
    // One at a time, and only while it is still the active one. A file that has gone is reported on accepting it.
    previewed = Promise.all([previewed, pause(previewAfterMs)])
      .then(() =>
        isOpen && item?.result && picker.activeItems[0] === item
          ? citations.open(item.result, { glance: true })
          : undefined,
      )
      .catch(() => {});
  });
  picker.onDidAccept(() => accept(picker.activeItems[0], false));
  picker.onDidTriggerItemButton(({ item }) => accept(item, true));
  picker.onDidTriggerButton((pressed) => {
    const name = (['class', 'folder', 'list'] as const).find((candidate) => buttons[candidate] === pressed);
    if (name !== 'list' || request.question.trim()) resolve(name);
  });
  picker.onDidHide(() => resolve(undefined));
  picker.show();
  void search(request.question);

  const outcome = await promise;
  isOpen = false;
  searching.abort();
  picker.dispose();
  await previewed;
  return outcome;
}

/** When better results arrive under a user who has moved down the list, their choice stays the active one. */
function show(picker: vscode.QuickPick<Item>, { results, terms }: SearchResponse, keepChoice: boolean): void {
  const [active] = picker.activeItems;
  const chosen = keepChoice && active !== picker.items[0] ? active : undefined;
  const items = results.map((result) => itemOf(result, terms));
  const kept = chosen && (items.find((item) => item.label === chosen.label && item.detail === chosen.detail) ?? chosen);
  if (kept && kept === chosen) items.push(kept);
  picker.items = items.length > 0 ? items : [{ label: 'Nothing matches', alwaysShow: true }];
  if (kept) picker.activeItems = [kept];
}

function itemOf(result: SearchResult, terms: string[]): Item {
  const label = placeLabel(withFolderName(result));
  const name = lastSegment(label);
  const copies = result.alsoIn.length > 0 && `also in ${count(result.alsoIn.length, 'file')}`;
  const description = [label.slice(0, -name.length - 1), result.trail.slice(-2).join(' › '), copies];
  return {
    label: literal(name),
    description: literal(description.filter(Boolean).join(' · ')),
    detail: literal(excerpt(result, terms)),
    buttons: [besideButton],
    alwaysShow: true,
    result,
  };
}

function titleOf(filters: Filters): string {
  const wanted = chosenClass(filters);
  return ['Search Workspace', wanted && classNames[wanted], filters.scope && scopeLabel(filters.scope)]
    .filter(Boolean)
    .join(' · ');
}

function chosenClass(filters: Filters): SearchResult['class'] | undefined {
  return filters.class === 'auto' || filters.class === 'none' ? undefined : filters.class;
}
