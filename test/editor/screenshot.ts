/** Takes the README's screenshot. Usage: screenshot.ts FOLDER QUESTION */
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { startVSCode } from './vscode.ts';
import { ask, getReady, openSidebar, resizeSidebar, runCommand } from './workbench.ts';

const [folder, question] = process.argv.slice(2);
if (!folder || !question) throw new Error('Usage: screenshot.ts FOLDER QUESTION');
const images = join(import.meta.dirname, '../../docs/images');
const settings = {
  'breadcrumbs.enabled': false,
  'editor.minimap.enabled': false,
  'editor.occurrencesHighlight': 'off',
  'editor.stickyScroll.enabled': false,
  'editor.wordWrap': 'on',
  'window.title': '${rootName}',
};

const { page, open, stop } = await startVSCode({ settings, deviceScaleFactor: 1.5 });
try {
  await page.setViewportSize({ width: 1120, height: 620 });
  await open(resolve(folder));
  const view = await openSidebar(page);
  await resizeSidebar(page, 420);
  await getReady(page);
  await (await ask(view, question)).locator('.citation').first().click({ timeout: 5000 });
  await page.locator('.monaco-editor [class*=TextEditorDecorationType]').first().waitFor();
  await runCommand(page, 'Notifications: Clear All Notifications');
  // Away from the tab, whose tooltip shows the folder's full path.
  await page.mouse.move(200, 15);
  // The editor colours its text after it has drawn it, and says nothing when it is done.
  await page.waitForTimeout(3000);
  mkdirSync(images, { recursive: true });
  await page.screenshot({ path: join(images, 'answer.png') });
} finally {
  await stop();
}
