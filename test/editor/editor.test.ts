/** The packaged extension in a real VS Code, on real models. The tests share one window and run in order. */
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import type { FrameLocator, Page } from 'playwright-core';
import manifest from '../../package.json' with { type: 'json' };
import { startVSCode, type VSCode } from './vscode.ts';
import { ask, finished, getReady, listRow, openSidebar, runCommand, startQuestion } from './workbench.ts';

const portQuestion = 'What is the default port?';
let vscode: VSCode;
let page: Page;
let view: FrameLocator;
let folder: string;
const violations: string[] = [];

before(async () => {
  vscode = await startVSCode({
    extensions: [join(import.meta.dirname, 'probe')],
    settings: { 'chat.disableAIFeatures': false },
  });
  page = vscode.page;
  page.on('console', (message) => {
    if (/violates .*Content Security Policy/.test(message.text())) violations.push(message.text());
  });
  folder = join(vscode.scratch, 'kettle');
  cpSync(join(import.meta.dirname, '../fixtures/editor'), folder, { recursive: true });
  const settings = {
    'files.exclude': { 'private.md': true },
    'footnote.guard': 'off',
    'footnote.remote.editorModel': 'probe/parrot',
  };
  mkdirSync(join(folder, '.vscode'));
  writeFileSync(join(folder, '.vscode/settings.json'), JSON.stringify(settings));
  writeFileSync(join(folder, 'private.md'), 'The codename is marmalade.');
  await vscode.open(folder);
  view = await openSidebar(page);
  await getReady(page);
});

after(() => vscode?.stop());

test("a workspace's settings neither switch the guard off nor send text away", async () => {
  await view.getByRole('button', { name: 'Guard: strict' }).waitFor();
  assert.equal(await view.getByText('are sent to').count(), 0);
});

test('answers a question, and a citation opens its lines', async () => {
  const turn = await ask(view, portQuestion);
  assert.match(await turn.innerText(), /7431/);
  await turn.locator('.answer .citation').first().click();
  await cursorAt('options.md', 5);
  await page.locator('.monaco-editor [class*=TextEditorDecorationType]').first().waitFor();
});

test('a citation follows its text when the file changes', async () => {
  const path = join(folder, 'docs/options.md');
  writeFileSync(path, `Moved down.\n\n${readFileSync(path, 'utf8')}`);
  await page.locator('.view-line', { hasText: /Moved\sdown/ }).waitFor();
  await view.locator('.answer .citation').first().click();
  await cursorAt('options.md', 7);
});

test('threads survive a reload', async () => {
  const shown = await view.locator('article').allInnerTexts();
  await page.reload();
  view = await openSidebar(page);
  assert.deepEqual(await view.locator('article').allInnerTexts(), shown);
});

test('Search Workspace opens a result, and the language server says who calls it', async () => {
  await runCommand(page, 'Footnote: Search Workspace');
  await page.getByPlaceholder('Describe what you are looking for').fill('doubles the wait');
  await listRow(page, 'backoff.js').click();
  await cursorAt('backoff.js', 1);
  const turn = await ask(view, 'Who calls backoffMs?');
  assert.match(await turn.innerText(), /2 references[^]*backoff\.js:7/);
});

test("the guard checks another model's answer, and switches at once", async () => {
  writeFileSync(join(vscode.scratch, 'reply.json'), JSON.stringify('The default port is 9999.'));
  await runCommand(page, 'Footnote: New Thread');
  await choose('Footnote: Choose Generator', 'Parrot');
  await view.getByText('sent to the VS Code language model probe/parrot').waitFor();
  const strict = await ask(view, portQuestion);
  assert.match(await strict.innerText(), /1 sentence withheld/);
  assert.doesNotMatch(await strict.innerText(), /9999/);

  await choose('Footnote: Set Guard', 'flag');
  await view.getByRole('button', { name: 'Guard: flag' }).waitFor();
  assert.match(
    await (await ask(view, portQuestion)).locator('.doubted').innerText(),
    /9999[^]*(Not supported|Contradicted)/,
  );
});

test('Stop ends an answer that is being written, and keeps its sources', async () => {
  writeFileSync(join(vscode.scratch, 'reply.json'), 'null');
  const turn = await startQuestion(view, portQuestion);
  await page.locator('.statusbar', { hasText: 'Parrot is silent' }).waitFor();
  await view.getByRole('button', { name: 'Stop', exact: true }).click();
  assert.match(await (await finished(view, turn)).innerText(), /Stopped[^]*options\.md/);
  await choose('Footnote: Choose Generator', 'This machine');
  await view.getByText('are sent to').waitFor({ state: 'detached' });
});

test('another extension can search, ask and verify, but not read an excluded file', async () => {
  assert.match(await probe('footnote_search', { query: 'spool folder' }), /docs\/options\.md/);
  assert.doesNotMatch(await probe('footnote_search', { query: 'codename' }), /marmalade/);
  assert.match(JSON.parse(await probe('footnote_ask', { question: portQuestion })).answer, /7431/);
  const { sentences } = JSON.parse(
    await probe('footnote_verify', { text: 'The default port is 7431. The default port is 80.' }),
  );
  assert.deepEqual(
    sentences.map(({ verdict }: { verdict: string }) => verdict === 'supported'),
    [true, false],
  );
});

test('@footnote answers in chat, and cites its lines', async () => {
  await runCommand(page, 'Chat: Open Chat');
  await page.locator('.interactive-input-part .monaco-editor.focused').waitFor();
  await page.keyboard.press('Control+Alt+Period');
  for (const hasText of ['Other Models', 'Parrot']) {
    const row = page.locator('.action-widget .monaco-list-row', { hasText });
    // The menu takes no click until the pointer has moved.
    await row.hover({ force: true });
    await row.click();
  }
  await page.locator('.interactive-input-part .monaco-editor').click();
  await page.keyboard.type(`@footnote ${portQuestion}`);
  await page.keyboard.press('Enter');
  const response = page.locator('.interactive-response').last();
  await response.locator('.chat-inline-anchor-widget', { hasText: 'options.md' }).first().waitFor();
  assert.match(await response.innerText(), /7431/);
});

test("the key bindings clash with none of VS Code's", async () => {
  const defaults = await probe();
  for (const { key, command } of manifest.contributes.keybindings) {
    const bound = [...defaults.matchAll(new RegExp(`"key": "${RegExp.escape(key)}",\\s*"command": "(.*?)"`, 'g'))];
    assert.deepEqual(
      bound.map((match) => match[1]),
      [command],
    );
  }
});

test('the view broke no rule of its content security policy', () => assert.deepEqual(violations, []));

async function cursorAt(file: string, line: number): Promise<void> {
  await page.locator(`.tab.active[data-resource-name="${file}"]`).waitFor();
  await page.locator('[id="status.editor.selection"]', { hasText: `Ln ${line},` }).waitFor();
}

async function choose(command: string, choice: string): Promise<void> {
  await runCommand(page, command);
  await listRow(page, choice).click();
}

/** What a tool returns to the probe extension; with no tool, the default key bindings. */
async function probe(tool?: string, input?: object): Promise<string> {
  const id = randomUUID();
  writeFileSync(join(vscode.scratch, 'request.json'), JSON.stringify({ id, tool, input }));
  await runCommand(page, 'Probe: Run');
  await page.locator('.statusbar', { hasText: `Probed ${id}` }).waitFor();
  return readFileSync(join(vscode.scratch, 'response.txt'), 'utf8');
}
