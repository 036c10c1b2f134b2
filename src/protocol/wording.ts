/** How the editor and its webviews put places, sizes and states into words. */
import type { Claim, Verdict } from './answers.ts';
import type { PassageClass, Place, Quotation, Scope } from './places.ts';
import type { Device } from './settings.ts';
import type { IndexProgress, ModelStatus } from './status.ts';

export const classNames: Record<PassageClass, string> = {
  docs: 'Documentation',
  source: 'Source code',
  config: 'Configuration',
  changelog: 'Changelog',
  policy: 'Project policy',
  example: 'Examples',
  test: 'Tests',
};

export const verdictNames: Record<Verdict, string> = {
  supported: 'Supported',
  unsupported: 'Not supported',
  contradicted: 'Contradicted',
};

export const deviceNames: Record<Device, string> = { cpu: 'CPU', webgpu: 'GPU (WebGPU)', cuda: 'GPU (CUDA)' };

export const wrongOnPurpose = 'Wrong on purpose: the anti-expert is trained to make things up. Do not rely on this.';
export const quotedLabel = 'Quoted from the workspace:';
export const notChecked = 'Not checked: the guard was off.';

/** "docs/use.md:4-9", "paper.pdf, page 2" or "plots.ipynb, cell 5". */
export function placeLabel({ path, startLine, endLine, page, cell }: Place): string {
  if (page) return `${path}, page ${page}`;
  if (cell) return `${path}, cell ${cell}`;
  return `${path}:${startLine}${endLine > startLine ? `-${endLine}` : ''}`;
}

export function lastSegment(path: string): string {
  return path.split(/[/\\]/).at(-1)!;
}

export function scopeLabel(scope: Scope): string {
  return scope.package ?? scope.path ?? lastSegment(scope.root ?? '');
}

/** Numbers the places that claims cite, from 1 in order of first use. */
export class Footnotes {
  readonly quotations: Quotation[] = [];

  constructor(claims: Claim[]) {
    for (const citation of claims.flatMap((claim) => claim.citations)) {
      if (this.numberOf(citation) === 0) this.quotations.push(citation);
    }
  }

  /** 0 for a place that no claim cites. */
  numberOf(place: Place): number {
    const fields = ['root', 'path', 'startLine', 'endLine', 'cell'] as const;
    return this.quotations.findIndex((other) => fields.every((field) => other[field] === place[field])) + 1;
  }
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}

export function sizeLabel(bytes: number): string {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${Math.round(bytes / 1e6)} MB` : `${Math.ceil(bytes / 1e3)} kB`;
}

/** "480 MB of models", "Qwen/Qwen3-0.6B", or both. */
export function missingLabel({ missingBytes, unsized }: ModelStatus): string {
  return [missingBytes > 0 && `${sizeLabel(missingBytes)} of models`, unsized].filter(Boolean).join(' and ');
}

export function durationLabel(seconds: number): string {
  const minutes = Math.max(1, Math.round(seconds / 60));
  return minutes < 120 ? count(minutes, 'minute') : count(Math.round(minutes / 60), 'hour');
}

export interface Activity {
  text: string;
  /** From 0 to 1, when known. */
  fraction?: number;
}

/** What the index is busy with, if anything. */
export function indexActivity(index: IndexProgress): Activity | undefined {
  if (index.phase === 'scanning') return { text: 'Listing files' };
  if (index.phase === 'reading') {
    return { text: 'Reading files', fraction: index.files / Math.max(1, index.files + index.filesToRead) };
  }
  if (index.phase !== 'embedding') return undefined;
  return { text: 'Indexing by meaning', fraction: 1 - index.passagesToEmbed / Math.max(1, index.passages) };
}

export function modelActivity({ state, download }: ModelStatus): Activity | undefined {
  if (state === 'compiling') return { text: 'Preparing models for this machine' };
  if (state !== 'downloading') return undefined;
  return {
    text: 'Downloading models',
    fraction: download && download.receivedBytes / Math.max(1, download.totalBytes),
  };
}

export function activityLabel({ text, fraction }: Activity): string {
  return fraction === undefined ? `${text}…` : `${text}: ${Math.floor(fraction * 100)}%`;
}
