/** The page that shows one question's answers in each mode, side by side. */
import type { GenerationMode } from '../src/protocol/settings.ts';
import type { Comparison } from '../src/protocol/view.ts';
import { wrongOnPurpose } from '../src/protocol/wording.ts';
import { answerText } from './answer.ts';
import { remark } from './controls.ts';
import { element, patch } from './dom.ts';
import { stateLine } from './turn.ts';

const headings: Partial<Record<GenerationMode, [name: string, explanation: string]>> = {
  expert: ['Expert', 'Subtracts the anti-expert: the default.'],
  base: ['Base', 'The model as it was published.'],
  'anti-expert': ['Anti-expert', 'Adds the anti-expert.'],
};

export function showComparison(page: HTMLElement, { question, columns }: Comparison): void {
  const current = columns.find(({ turn }) => turn.state === 'running');
  const sections = columns.map((column) => {
    const { mode, turn } = column;
    const [name, explanation] = headings[mode]!;
    const isWaiting = turn.state === 'running' && column !== current;
    return element(
      'section',
      { class: `column ${mode}`, 'aria-label': name, 'data-group': mode },
      element('header', {}, element('h2', {}, name), element('p', { class: 'muted' }, explanation)),
      mode === 'anti-expert' && remark('error', element('strong', {}, wrongOnPurpose)),
      ...answerText(turn),
      isWaiting ? element('p', { class: 'muted' }, 'Waiting…') : stateLine(turn),
    );
  });
  patch(page, [
    element('h1', {}, question),
    remark('warning', 'The guard is off here, so that you see what each mode writes. None of it has been checked.'),
    element('div', { class: 'columns', 'data-group': 'columns' }, ...sections),
  ]);
}
