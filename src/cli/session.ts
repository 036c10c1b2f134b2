/** One run of the command line: its engine, and the downloads and indexing that come before a result. */
import { statSync } from 'node:fs';
import type { EngineClient } from '../client/engineClient.ts';
import { FootnoteError } from '../protocol/errors.ts';
import type { IndexReport } from '../protocol/status.ts';
import { sizeLabel } from '../protocol/wording.ts';
import { describeProgress } from './reports.ts';
import { showProgress, warn } from './terminal.ts';

export class Session {
  readonly engine: EngineClient;
  readonly roots: string[];
  private readonly mayDownload: boolean;
  private models?: Promise<void>;
  private indexed?: Promise<IndexReport>;

  constructor(engine: EngineClient, roots: string[], mayDownload: boolean) {
    const missing = roots.find((root) => !statSync(root, { throwIfNoEntry: false })?.isDirectory());
    if (missing) throw new FootnoteError('no-folder', `${missing} is not a folder. Give --dir the folder to search.`);
    this.engine = engine;
    this.roots = roots;
    this.mayDownload = mayDownload;
    engine.on('notice', warn);
    engine.on('status', (status) => {
      const progress = describeProgress(status);
      if (progress) showProgress(progress);
    });
  }

  /** Downloads what is missing, once. A failure is told and not thrown, because keyword search needs no model. */
  fetchModels(): Promise<void> {
    return (this.models ??= this.tryToDownload());
  }

  /** Brings the index up to date, once. */
  completeIndex(): Promise<IndexReport> {
    return (this.indexed ??= this.fetchModels().then(() => this.engine.request('syncIndex', { until: 'complete' })));
  }

  /** Fails if the download does. */
  async download(): Promise<void> {
    const { models } = await this.engine.request('status', null);
    const isUnsized = models.state === 'missing' && models.unsized;
    const bytes = isUnsized ? await this.engine.request('measureDownload', null) : models.missingBytes;
    if (bytes > 0) warn(`Downloading ${sizeLabel(bytes)} of models. This happens once.`);
    await this.engine.request('downloadModels', null);
  }

  private async tryToDownload(): Promise<void> {
    const { models } = await this.engine.request('status', null);
    const without = (reason: string) => warn(`${reason}\nWithout its models, Footnote searches by keyword only.`);
    if (models.state === 'unavailable') return without(models.message ?? 'Models cannot run on this machine.');
    if (models.state !== 'missing') return;
    if (!this.mayDownload) return without('Models are missing. Run "footnote models download" to get them.');
    try {
      await this.download();
    } catch (error) {
      if (!(error instanceof FootnoteError) || error.code === 'cancelled') throw error;
      without(error.message);
    }
  }
}
