import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { startVSCode } from './vscode.ts';
import { ask, getReady, openSidebar } from './workbench.ts';

test('answers in Restricted Mode', async (t) => {
  const { page, open, stop } = await startVSCode({ untrusted: true });
  t.after(stop);
  await open(join(import.meta.dirname, '../fixtures/editor'));
  const view = await openSidebar(page);
  await getReady(page);
  await page.locator('.statusbar', { hasText: 'Restricted Mode' }).waitFor();
  assert.match(await (await ask(view, 'What is the default port?')).innerText(), /7431/);
});
