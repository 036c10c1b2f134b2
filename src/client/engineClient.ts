/** A shell's handle on the engine: starts it on first use, and again after it has died. */
import type { ChildProcess } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Channel, type CallOptions, type EventOf, type ShellMethods } from '../protocol/channel.ts';
import type { EditorModel, EngineMethods, EngineNotifications, EngineOptions } from '../protocol/engine.ts';
import { FootnoteError } from '../protocol/errors.ts';
import { forkEngine } from './engineProcess.ts';

export interface ClientEvents extends EngineNotifications {
  /** The engine stopped unasked, and its indexing with it. The next request starts a new one. */
  died: FootnoteError;
}

export type RequestName = Exclude<keyof EngineMethods, 'configure'>;

interface Running {
  child: ChildProcess;
  channel: Channel<EngineMethods>;
  exited: Promise<void>;
}

/** How long an engine gets to save its index before it is killed. */
const exitGraceMs = 3000;

/** The built engine, under the folder that holds `dist/` and `models/`. */
export function engineScript(packageRoot: string): string {
  return join(packageRoot, 'dist', 'engine.cjs');
}

export class EngineClient {
  private readonly script: string;
  private readonly editorModel?: EditorModel;
  private readonly events = new EventEmitter();
  private options: EngineOptions;
  private running?: Running;
  private disposed = false;

  /** Starts nothing. */
  constructor(script: string, options: EngineOptions, editorModel?: EditorModel) {
    this.script = script;
    this.options = options;
    this.editorModel = editorModel;
  }

  /** Absent while no engine runs. */
  get pid(): number | undefined {
    return this.running?.child.pid;
  }

  /** Fails with a `FootnoteError` where the user can act: `cancelled` as soon as `signal` aborts. */
  async request<Name extends RequestName>(
    method: Name,
    params: EngineMethods[Name]['params'],
    options?: CallOptions<EventOf<EngineMethods[Name]>>,
  ): Promise<EngineMethods[Name]['result']> {
    if (this.disposed) throw closing();
    this.running ??= this.start();
    return this.running.channel.call(method, params, options);
  }

  /** Holds for every later request, and for every later engine. Starts nothing. */
  async configure(options: EngineOptions): Promise<void> {
    this.options = options;
    await this.running?.channel.call('configure', options);
  }

  /** Listeners outlive restarts. */
  on<Name extends keyof ClientEvents>(name: Name, listener: (value: ClientEvents[Name]) => void): { dispose(): void } {
    this.events.on(name, listener);
    return { dispose: () => this.events.off(name, listener) };
  }

  /** Ends the engine and cancels what is pending. The next request starts a new one. */
  async stop(): Promise<void> {
    const { running } = this;
    if (!running) return;
    this.running = undefined;
    running.channel.close(closing());
    if (running.child.connected) running.child.disconnect();
    const timer = setTimeout(() => running.child.kill('SIGKILL'), exitGraceMs);
    await running.exited;
    clearTimeout(timer);
  }

  /** Stops the engine for good. */
  dispose(): Promise<void> {
    this.disposed = true;
    return this.stop();
  }

  private start(): Running {
    const child = forkEngine(this.script);
    const channel = new Channel<EngineMethods>(child);
    for (const name of ['status', 'notice', 'log'] as const) {
      channel.onNotification(name, (value) => this.events.emit(name, value));
    }
    // Native libraries write their last words here.
    createInterface(child.stderr!).on('line', (line) => this.events.emit('log', line));
    channel.serve<ShellMethods>({
      editorModel: async (request, signal, emit) => {
        if (!this.editorModel) throw new FootnoteError('unsupported', "The editor's models work only in the editor.");
        await this.editorModel(request, emit, signal);
        return null;
      },
    });
    const exited = new Promise<string>((resolve) => {
      child.once('exit', (code, signal) => resolve(signal ?? `exit code ${code}`));
      child.once('error', (error) => resolve(error.message));
    }).then((cause) => this.onExit(child, cause));
    // The engine holds later requests until it is configured, and fails them with the same error if that fails.
    channel.call('configure', this.options).catch(() => {});
    return { child, channel, exited };
  }

  private onExit(child: ChildProcess, cause: string): void {
    if (this.running?.child !== child) return;
    const error = new FootnoteError(
      'engine-died',
      `Footnote's engine stopped unexpectedly (${cause}). Nothing is lost: try again. ` +
        'If it keeps stopping, free some memory or set the device to cpu.',
    );
    this.running.channel.close(error);
    this.running = undefined;
    this.events.emit('died', error);
  }
}

function closing(): FootnoteError {
  return new FootnoteError('cancelled', 'Cancelled: the engine was stopped.');
}
