/** The index and the models, in words. */
import type { IndexReport, ModelInfo, ModelStatus, Status } from '../protocol/status.ts';
import {
  activityLabel,
  count,
  durationLabel,
  indexActivity,
  missingLabel,
  modelActivity,
  sizeLabel,
} from '../protocol/wording.ts';

const skippedFilesShown = 20;

export function renderIndex({ files, passages, embedded, skipped, bytes }: IndexReport): string {
  const lines = [`${count(files, 'file')}, ${count(passages, 'passage')}, ${sizeLabel(bytes)} on disk.`];
  if (embedded > 0) lines.push(`${count(embedded, 'passage')} embedded in this run.`);
  if (skipped.length > 0) lines.push(`${count(skipped.length, 'file')} skipped:`);
  lines.push(...skipped.slice(0, skippedFilesShown).map(({ path, reason }) => `  ${path}: ${reason}`));
  if (skipped.length > skippedFilesShown) lines.push('  --json lists them all.');
  return lines.join('\n');
}

export function renderStatus(report: IndexReport, { index, models }: Status, home: string): string {
  const empty = report.files === 0 && report.skipped.length === 0;
  return [
    empty ? 'Nothing is indexed in this folder. Run "footnote index".' : renderIndex(report),
    ...(index.passagesToEmbed > 0 ? [`${count(index.passagesToEmbed, 'passage')} still to embed.`] : []),
    `Models: ${describeModels(models)}`,
    `Generator: ${models.generator}${models.hasUnit ? '' : ' (no anti-expert unit: it runs in base mode)'}`,
    `Device: ${models.device ?? 'chosen when a model first runs'}`,
    `Home: ${home}`,
  ].join('\n');
}

export function renderModels(models: ModelInfo[]): string {
  const width = Math.max(...models.map(({ name }) => name.length));
  const row = ({ name, roles, bytes, present }: ModelInfo) =>
    [
      name.padEnd(width),
      (bytes > 0 ? sizeLabel(bytes) : '').padStart(7),
      present ? 'present' : 'missing',
      roles.join(', '),
    ].join('  ');
  return models.map(row).join('\n');
}

/** Undefined while nothing is under way. */
export function describeProgress({ index, models }: Status): string | undefined {
  const activity = modelActivity(models) ?? indexActivity(index);
  const timeLeft =
    index.phase === 'embedding' && index.secondsLeft ? `, about ${durationLabel(index.secondsLeft)} left` : '';
  return activity && activityLabel(activity) + timeLeft;
}

function describeModels(models: ModelStatus): string {
  const { state, message } = models;
  if (message) return `${state}. ${message}`;
  return state === 'missing' ? `${missingLabel(models)} still to download` : state;
}
