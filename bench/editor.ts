/** `npm run bench:editor -- FOLDER QUESTION...`: times the packaged extension in a real VS Code, on a fresh index. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { program } from 'commander';
import { errors, type FrameLocator, type Page } from 'playwright-core';
import { startVSCode, type VSCode } from '../test/editor/vscode.ts';
import { ask, listRow, openSidebar, runCommand, statusItem } from '../test/editor/workbench.ts';
import { longestStalls, startWatching } from './hostWatch.ts';
import { homeWithModels } from './indexing/vectors.ts';
import { formatNumber, table } from './tables.ts';

const { wait } = program
  .name('npm run bench:editor --')
  .argument('<folder>', 'the workspace; it is only read')
  .argument('<question...>', 'each is asked in the sidebar, then typed in the search box')
  .option('--wait <seconds>', 'the longest wait for the index before asking; 0 for no limit', Number, 30)
  .parse()
  .opts<{ wait: number }>();
const [folder, ...questions] = program.args;
const ms = (value = NaN) => formatNumber(value, ' ms');

const parent = mkdtempSync(join(tmpdir(), 'footnote-bench-'));
process.env.FOOTNOTE_HOME = homeWithModels(join(parent, 'home'));
let vscode: VSCode | undefined;
try {
  vscode = await startVSCode({ extensions: [join(import.meta.dirname, 'editorProbe')] });
  await measure(vscode);
} finally {
  await vscode?.stop();
  rmSync(parent, { recursive: true, force: true, maxRetries: 5 });
}

async function measure({ page, open, scratch }: VSCode): Promise<void> {
  await open(resolve(folder!));
  await statusItem(page).waitFor();
  const { loadMs, activeMs } = await startWatching(scratch);
  console.log(`Activation, by VS Code's own marks: ${ms(activeMs)}, of which ${ms(loadMs)} load the code.`);

  const stalls: string[][] = [];
  const noteStalls = async (phase: string) => stalls.push([phase, ...(await longestStalls(scratch)).map(ms)]);
  const view = await openSidebar(page);
  console.log(`Status at the first question: ${await waitForIndex(page)}\n`);
  await noteStalls('indexing');

  const answers: string[][] = [];
  for (const question of questions) answers.push([question, ...(await timeAnswer(view, question))]);
  console.log(`${table(['Sidebar (the first is cold)', 'Enter to sources', 'Enter to finished', 'State'], answers)}\n`);
  await noteStalls('answering');

  await runCommand(page, 'Footnote: Search Workspace');
  const searches: string[][] = [];
  for (const question of questions) searches.push([question, ...(await timeSearch(page, question))]);
  console.log(`${table(['Search box', 'Input to first results', 'First row'], searches)}\n`);
  await noteStalls('searching');

  console.log(table(['Extension host, while', 'Longest stall, any cause', "Footnote's longest run"], stalls));
  console.log(`
The stall is monitorEventLoopDelay's maximum, and includes VS Code and its own extensions. Footnote's run comes from a
CPU profile of the same time: the most spent, between two idle samples, in its code, in what that calls, and in decoding
the engine's messages. It leaves out garbage collection. Both begin when the status item appears.`);
}

/** The status item's text. After `--wait` the questions are asked while indexing goes on. */
async function waitForIndex(page: Page): Promise<string> {
  const settled = statusItem(page).filter({ hasText: /: (ready|CPU|GPU|keywords only)/ });
  await settled.waitFor({ timeout: wait * 1000 }).catch((error: unknown) => {
    if (!(error instanceof errors.TimeoutError)) throw error;
  });
  const status = (await statusItem(page).innerText()).trim();
  if (status.includes('keywords only')) throw new Error('Get the models first: npm start -- models download');
  return status;
}

/** Timed inside the page, as is the search: Playwright's waits poll, and would add up to half a second. */
async function timeAnswer(view: FrameLocator, question: string): Promise<string[]> {
  const watch = await view.locator('main').evaluateHandle((thread) => {
    const times = { enter: NaN, sources: NaN, finished: NaN };
    const earlier = thread.querySelectorAll('article').length;
    document.addEventListener('keydown', () => (times.enter = performance.now()), { capture: true, once: true });
    new MutationObserver((_, observer) => {
      const turn = thread.querySelectorAll('article')[earlier];
      if (turn?.querySelector('.results')) times.sources ||= performance.now();
      if (!turn || turn.dataset.state === 'running') return;
      times.finished = performance.now();
      observer.disconnect();
    }).observe(thread, { subtree: true, childList: true, attributes: true });
    return times;
  });
  const state = await (await ask(view, question)).getAttribute('data-state');
  const { enter, sources, finished } = await watch.jsonValue();
  return [ms(sources - enter), ms(finished - enter), state!];
}

async function timeSearch(page: Page, question: string): Promise<string[]> {
  const box = page.getByPlaceholder('Describe what you are looking for');
  const row = listRow(page, /./);
  await box.fill('');
  await row.waitFor({ state: 'hidden' });
  const watch = await box.evaluateHandle((input) => {
    const seen = { input: NaN, results: NaN, first: '' };
    input.addEventListener('input', () => (seen.input = performance.now()), { capture: true, once: true });
    new MutationObserver((_, observer) => {
      const first = document.querySelector('.quick-input-list .monaco-list-row');
      if (!seen.input || !first?.checkVisibility()) return;
      Object.assign(seen, { results: performance.now(), first: first.textContent });
      observer.disconnect();
    }).observe(input.closest('.quick-input-widget')!, { subtree: true, childList: true, attributes: true });
    return seen;
  });
  await box.fill(question);
  await row.waitFor();
  const { input, results, first } = await watch.jsonValue();
  return [ms(results - input), first.slice(0, 40)];
}
