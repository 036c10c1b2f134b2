/** What an empty thread shows. */
import type { ViewContext } from '../src/protocol/view.ts';
import { count } from '../src/protocol/wording.ts';
import { questionList } from './answer.ts';
import { button, link } from './controls.ts';
import { element, type Section } from './dom.ts';
import { run } from './host.ts';

export function welcome({ folders, status, suggestions }: ViewContext): Section[] {
  if (Object.keys(folders).length === 0) {
    return [
      element('h2', {}, 'No folder is open'),
      element('p', {}, 'Footnote answers from the files in your workspace. Open a folder to ask about it.'),
      element('div', { class: 'actions' }, button('Open Folder', run('openFolder'), 'primary')),
    ];
  }
  const index = status?.index;
  if (index?.files === 0 && ['ready', 'waiting-for-model'].includes(index.phase)) {
    const why =
      index.skippedFiles > 0 && link(`See why it skipped ${count(index.skippedFiles, 'file')}`, run('indexReport'));
    return [
      element('h2', {}, 'Nothing to search yet'),
      element('p', {}, 'Footnote found no text here. Add documents or code, and they are indexed as you save. ', why),
    ];
  }
  return [
    element('h2', {}, 'Ask your workspace'),
    element(
      'p',
      {},
      'Each sentence of an answer cites the lines that support it. If there are none, Footnote says so.',
    ),
    suggestions.length > 0 && questionList('For example:', suggestions),
  ];
}
