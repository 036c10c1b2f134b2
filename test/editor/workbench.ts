/** What a user does in the workbench and in Footnote's view. */
import type { FrameLocator, Locator, Page } from 'playwright-core';

export function sidebar(page: Page): FrameLocator {
  return page.frameLocator('iframe.webview.ready[src*="extensionId=footnote.footnote"]').frameLocator('#active-frame');
}

export function statusItem(page: Page): Locator {
  return page.locator('[id="footnote.footnote.status"]');
}

export function listRow(page: Page, text: string | RegExp): Locator {
  return page.locator('.quick-input-list .monaco-list-row', { hasText: text }).first();
}

/** Tries again if the palette closes, as it does when a webview takes the focus late. */
export async function runCommand(page: Page, title: string, attempts = 5): Promise<void> {
  try {
    await page.keyboard.press('F1');
    await page.locator('.quick-input-box input').fill(`>${title}`, { timeout: 10_000 });
    await listRow(page, title).click({ timeout: 10_000 });
  } catch (error) {
    if (attempts === 1) throw error;
    await runCommand(page, title, attempts - 1);
  }
}

/** Waits for the extension first, which is what answers the command. */
export async function openSidebar(page: Page): Promise<FrameLocator> {
  await statusItem(page).waitFor();
  await runCommand(page, 'Footnote: Ask a Question');
  await sidebar(page).locator('.composer:focus-within .chip').first().waitFor();
  return sidebar(page);
}

/** Accepts the download if the models are missing, then waits for them and for the index. */
export async function getReady(page: Page): Promise<void> {
  const ready = statusItem(page).filter({ hasText: /: (ready|CPU|GPU)/ });
  const download = sidebar(page).getByRole('button', { name: 'Download', exact: true });
  const missing = statusItem(page).filter({ hasText: 'keywords only' });
  await ready.or(missing).waitFor({ timeout: 0 });
  if (await download.isVisible()) await download.click();
  await ready.waitFor({ timeout: 0 });
}

/** The new turn, which may still be running. */
export async function startQuestion(view: FrameLocator, question: string): Promise<Locator> {
  const turn = view.locator('article').nth(await view.locator('article').count());
  await view.getByRole('textbox').fill(question);
  await view.getByRole('textbox').press('Enter');
  await turn.waitFor();
  return turn;
}

export async function ask(view: FrameLocator, question: string): Promise<Locator> {
  return finished(view, await startQuestion(view, question));
}

export async function finished(view: FrameLocator, turn: Locator): Promise<Locator> {
  await turn.and(view.locator(':not([data-state=running])')).waitFor();
  return turn;
}

/** Drags the sidebar's edge. */
export async function resizeSidebar(page: Page, width: number): Promise<void> {
  const box = (await page.locator('.part.sidebar').boundingBox())!;
  await page.mouse.move(box.x + box.width + 1, box.y + 15);
  await page.mouse.down();
  await page.mouse.move(box.x + width + 1, box.y + 15, { steps: 2 });
  await page.mouse.up();
}
