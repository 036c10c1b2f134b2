/** Markdown from files and models as HTML that can load nothing, link nowhere and run nothing. */
import highlighter from 'highlight.js/lib/common';
import markdownIt from 'markdown-it';

const markdown = markdownIt({ html: false, linkify: false, highlight });
const { escapeHtml } = markdown.utils;
const { rules } = markdown.renderer;

// A link's definition would otherwise vanish from a quotation.
markdown.disable('reference');
rules.link_open = (tokens, index) => `<span title="${escapeHtml(String(tokens[index]!.attrGet('href')))}">`;
rules.link_close = () => '</span>';
rules.image = (tokens, index) => escapeHtml(tokens[index]!.content);
// Columns are aligned by a style attribute, which the content security policy refuses.
rules.th_open = () => '<th>';
rules.td_open = () => '<td>';
// A quoted heading is not part of the view's own outline.
rules.heading_open = () => '<p><strong>';
rules.heading_close = () => '</strong></p>';

export function markdownToHtml(text: string): string {
  return markdown.render(text);
}

/** `language` is a name or a file extension. Unknown ones stay plain. */
export function highlight(code: string, language: string): string {
  return highlighter.getLanguage(language)
    ? highlighter.highlight(code, { language, ignoreIllegals: true }).value
    : escapeHtml(code);
}

/** An example from a document does not say its language, so it is guessed among the usual ones. */
export function highlightExample(code: string): string {
  return highlighter.highlightAuto(code, ['javascript', 'python', 'bash', 'json', 'go', 'rust']).value;
}
