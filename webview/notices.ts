/** What stands above the question box: the state of the engine, the models and the index, and where text goes. */
import type { IndexProgress } from '../src/protocol/status.ts';
import type { ViewContext } from '../src/protocol/view.ts';
import {
  activityLabel,
  durationLabel,
  indexActivity,
  missingLabel,
  modelActivity,
  sizeLabel,
  type Activity,
} from '../src/protocol/wording.ts';
import { button, iconButton, link, remark } from './controls.ts';
import { element, type Section } from './dom.ts';
import { run } from './host.ts';

export function notices(context: ViewContext): Section[] {
  const { status, engineError, destination } = context;
  if (engineError) {
    return [
      remark('error', `${engineError} `, link('Restart', run('restartEngine')), ' ', link('Log', run('showLog'))),
    ];
  }
  return [
    modelNotice(context),
    status && indexNotice(status.index),
    destination
      ? remark('cloud-upload', `Questions and the passages found for them are sent to ${destination}.`)
      : modeNotice(context),
  ];
}

function modelNotice({ status, downloadError, downloadDeclined }: ViewContext): Section {
  if (!status) return false;
  const { state, unsized, message, download } = status.models;
  const activity = modelActivity(status.models);
  if (activity) {
    const stop = state === 'downloading' && iconButton('close', 'Stop the download', run('stopDownload'));
    const size = download && `${sizeLabel(download.receivedBytes)} of ${sizeLabel(download.totalBytes)}`;
    return progress('models', activity, stop, !!size && element('p', { class: 'muted' }, size));
  }
  if (state === 'unavailable') return remark('info', message ?? 'Only keyword search works on this machine.');
  if (state !== 'missing') return false;
  if (message) return remark('error', message);
  const start = run('startDownload');
  const missing = missingLabel(status.models);
  if (downloadError) {
    return remark('error', `${downloadError} `, link('Try again', start), ' ', link('Import…', run('manageModels')));
  }
  if (downloadDeclined) return remark('info', 'Keyword search only. ', link(`Download ${missing}`, start));
  return element(
    'div',
    { class: 'card', role: 'group', 'aria-label': 'Download models' },
    element('p', {}, `To write and check answers on this machine, Footnote needs to download ${missing}, once.`),
    element(
      'p',
      { class: 'muted' },
      `${unsized ? 'You will see the whole size first. ' : ''}Keyword search works without them.`,
    ),
    element(
      'div',
      { class: 'actions' },
      button('Download', start, 'primary'),
      button('Not Now', run('declineDownload')),
    ),
  );
}

function indexNotice(index: IndexProgress): Section {
  const { phase, message, secondsLeft = 0, estimatedBytes } = index;
  if (phase === 'paused') {
    return remark('debug-pause', `${message ?? 'Indexing is paused.'} `, link('Resume', run('resumeIndex')));
  }
  if (phase === 'failed') return remark('error', `${message} `, link('Try again', run('resumeIndex')));
  const activity = indexActivity(index);
  if (!activity) return false;
  const size = estimatedBytes ? `, ${sizeLabel(estimatedBytes)} on disk` : '';
  const isLong = secondsLeft > 60;
  return progress(
    'index',
    activity,
    iconButton('debug-pause', 'Pause indexing', run('pauseIndex')),
    isLong &&
      element('p', { class: 'muted' }, `About ${durationLabel(secondsLeft)} left${size}. You can ask meanwhile.`),
    isLong && element('p', {}, link('Choose folders…', run('chooseFolders'))),
  );
}

function modeNotice({ status, mode }: ViewContext): Section {
  if (status?.models.state !== 'ready') return false;
  const { hasUnit, generator } = status.models;
  if (!hasUnit) return remark('info', `Base mode: ${generator} has no anti-expert unit.`);
  if (mode !== 'anti-expert') return false;
  return remark('warning', 'Anti-expert mode: answers are wrong on purpose. ', link('Change', run('setMode')));
}

function progress(name: string, activity: Activity, action: Section, ...details: Section[]): HTMLElement {
  return element(
    'div',
    { class: 'progress', 'data-group': name },
    element('p', {}, activityLabel(activity)),
    action,
    element('progress', { value: activity.fraction ?? 0, 'aria-label': activity.text }),
    ...details,
  );
}
