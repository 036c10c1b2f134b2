/** Rendered Markdown and quotations. The only place where markup enters the page, all of it from markdown.ts. */
import type { Note } from '../src/protocol/answers.ts';
import type { Quotation } from '../src/protocol/places.ts';
import { iconButton } from './controls.ts';
import { element } from './dom.ts';
import { dedent, readsAsMarkdown } from '../src/protocol/excerpt.ts';
import { send } from './host.ts';
import { highlight, highlightExample, markdownToHtml } from './markdown.ts';

export function richText(text: string): HTMLElement {
  const block = element('div', { class: 'markdown' });
  block.innerHTML = markdownToHtml(text);
  for (const code of block.querySelectorAll('pre')) {
    const frame = element('div', { class: 'code' });
    code.replaceWith(frame);
    frame.append(code, codeActions(code.textContent));
  }
  return block;
}

/** Source lines exactly as they stand, coloured by their file's type. */
export function sourceText({ text, path }: Quotation): HTMLElement {
  return codeBlock(highlight(dedent(text), path.split('.').at(-1)!));
}

export function noteText(note: Note): HTMLElement {
  const text = dedent(note.text);
  if (readsAsMarkdown(note)) return richText(text);
  const block = note.kind === 'example' ? codeBlock(highlightExample(text)) : sourceText(note);
  return element('div', { class: 'code' }, block, codeActions(text));
}

function codeBlock(highlighted: string): HTMLElement {
  const code = element('code');
  code.innerHTML = highlighted;
  return element('pre', { class: 'source' }, code);
}

function codeActions(code: string): HTMLElement {
  // A final line break would run a command as soon as it is pasted into a terminal.
  const text = code.trimEnd();
  return element(
    'div',
    { class: 'code-actions' },
    iconButton('copy', 'Copy code', () => send({ type: 'copy', text })),
    iconButton('insert', 'Insert at cursor', () => send({ type: 'insert', text })),
  );
}
