/** The index report, as plain text. */
import type { IndexReport, Status } from '../protocol/status.ts';
import { count, sizeLabel } from '../protocol/wording.ts';
import { withFolderName } from './files.ts';
import { statusLines } from './statusBar.ts';

const maxPathsForReason = 1000;

export function indexReportText({ files, passages, bytes, skipped }: IndexReport, status: Status): string {
  const sections = [...Map.groupBy(skipped, ({ reason }) => reason)].map(([reason, entries]) => {
    const paths = entries.slice(0, maxPathsForReason).map((entry) => `  ${withFolderName(entry).path}`);
    const rest = entries.length > maxPathsForReason ? ['  … (`footnote status --json` lists them all)'] : [];
    return [`Skipped, ${reason} (${entries.length})`, ...paths, ...rest].join('\n');
  });
  const totals = `${count(files, 'file')}, ${count(passages, 'passage')}, ${sizeLabel(bytes)} on disk`;
  return `${[[totals, ...statusLines(status)].join('\n'), ...(sections.length > 0 ? sections : ['No file was skipped.'])].join('\n\n')}\n`;
}
