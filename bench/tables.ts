/** The report's Markdown tables. */
import { footnoteText, stockText, type QuestionRecord } from './quality.ts';
import { hitRate, isAnswerable, isRight, scoreAnswers, share, type Reply, type Share } from './scoring.ts';

export const systemNames = { footnote: 'Footnote', stock: 'Stock recipe' };
type System = keyof typeof systemNames;

export function searchTable(records: QuestionRecord[]): string {
  const systems = (['footnote', 'stock'] as const).filter((system) => records[0]?.[system]);
  const row = (name: string, k: number, chosen = records, field: 'results' | 'resultsWithTypos' = 'results') => {
    const rate = (system: System) =>
      hitRate(
        chosen.map((record) => ({ labelled: record.labelled, results: record[system]![field]! })),
        k,
      );
    return [name, ...systems.map((system) => formatShare(rate(system)))];
  };
  return table(
    ['Search', ...systems.map((system) => systemNames[system])],
    [
      row('hit@1', 1),
      row('hit@5', 5),
      row('hit@5 with typos', 5, records, 'resultsWithTypos'),
      ...answerableByKind(records).map(([kind, group]) => row(`hit@5, ${kind}`, 5, group)),
    ],
  );
}

export function answerTable(records: QuestionRecord[]): string {
  const columns: [name: string, answerOf: (record: QuestionRecord) => string | undefined][] = [];
  if (records[0]?.footnote) {
    columns.push([systemNames.footnote, ({ footnote }) => footnoteText(footnote?.reply)]);
    columns.push(['Top result, quoted', ({ footnote }) => footnote?.reply?.sources[0]?.text]);
  }
  if (records[0]?.stock) columns.push([systemNames.stock, ({ stock, labelled }) => stockText(stock?.reply, labelled)]);
  const row = (name: string, cell: (replies: Reply[]) => string, chosen = records) => [
    name,
    ...columns.map(([, answerOf]) =>
      cell(chosen.map((record) => ({ labelled: record.labelled, answer: answerOf(record) }))),
    ),
  ];
  const right = (replies: Reply[]) => formatShare(scoreAnswers(replies).right);
  return table(
    ['Answers', ...columns.map(([name]) => name)],
    [
      row('right', right),
      row('misleading', (replies) => formatShare(scoreAnswers(replies).misleading)),
      row('declined', (replies) => formatShare(scoreAnswers(replies).declined)),
      row('median words', (replies) => formatNumber(scoreAnswers(replies).medianWords)),
      ...answerableByKind(records).map(([kind, group]) => row(`right, ${kind}`, right, group)),
    ],
  );
}

/** Footnote's generated and quoted answers apart. Each column's right and misleading add up to the totals. */
export function originTable(records: QuestionRecord[]): string {
  const columns = [false, true].map((quoted) =>
    records.map(({ labelled, footnote }) => ({
      labelled,
      answer: footnote?.reply?.quoted === quoted ? footnoteText(footnote.reply) : undefined,
    })),
  );
  const row = (name: string, cell: (replies: Reply[]) => string) => [name, ...columns.map(cell)];
  const given = (replies: Reply[]) => replies.filter(({ answer }) => answer !== undefined);
  return table(
    ["Footnote's answers", 'Generated', 'Quoted'],
    [
      row('right', (replies) => formatShare(scoreAnswers(replies).right)),
      row('misleading', (replies) => formatShare(scoreAnswers(replies).misleading)),
      row('right, of those given', (replies) =>
        formatShare(share(given(replies), ({ answer, labelled }) => isRight(answer!, labelled))),
      ),
      row('median words', (replies) => formatNumber(scoreAnswers(replies).medianWords)),
    ],
  );
}

export function table(header: string[], rows: string[][]): string {
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (cells: string[]) =>
    `| ${widths.map((width, column) => (cells[column] ?? '').padEnd(width)).join(' | ')} |`;
  return [header, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}

export function formatNumber(value: number, unit = '', digits = 0): string {
  return Number.isFinite(value) ? `${value.toFixed(digits)}${unit}` : '-';
}

export function formatShare({ count, total, value, low, high }: Share): string {
  return total === 0 ? '-' : `${value.toFixed(2)} (${low.toFixed(2)}-${high.toFixed(2)}), ${count}/${total}`;
}

function answerableByKind(records: QuestionRecord[]): [string, QuestionRecord[]][] {
  const answerable = records.filter(({ labelled }) => isAnswerable(labelled));
  return [...Map.groupBy(answerable, ({ labelled }) => labelled.kind)].sort(([a], [b]) => a.localeCompare(b));
}
