/** Typed calls over a child process's IPC channel, in either direction, with streamed events and cancellation. */
import type { ChildProcess } from 'node:child_process';
import {
  CancellationTokenSource,
  createMessageConnection,
  ErrorCodes,
  IPCMessageReader,
  IPCMessageWriter,
  ResponseError,
  type CancellationToken,
  type MessageConnection,
} from 'vscode-jsonrpc/node';
import type { EditorModel, EngineNotifications } from './engine.ts';
import { FootnoteError, type ErrorCode } from './errors.ts';

/** Requests from the engine to its shell. */
export interface ShellMethods {
  editorModel: { params: Parameters<EditorModel>[0]; result: null; event: string };
}

type MethodTable<Methods> = Record<keyof Methods, { params: unknown; result: unknown }>;
export type EventOf<Method> = Method extends { event: infer Event } ? Event : never;

export interface CallOptions<Event> {
  signal?: AbortSignal;
  onEvent?: (event: Event) => void;
}

export type Handlers<Methods extends MethodTable<Methods>> = {
  [Name in keyof Methods]: (
    params: Methods[Name]['params'],
    signal: AbortSignal,
    emit: (event: EventOf<Methods[Name]>) => void,
  ) => Promise<Methods[Name]['result']> | Methods[Name]['result'];
};

interface Call {
  id: number;
  params: unknown;
}

interface PendingCall {
  onEvent?: (event: never) => void;
  reject(error: Error): void;
}

/** `Remote` is what the other process serves. */
export class Channel<Remote extends MethodTable<Remote>> {
  private readonly connection: MessageConnection;
  private readonly pending = new Map<number, PendingCall>();
  private lastId = 0;
  private closedBy?: Error;

  constructor(peer: ChildProcess | NodeJS.Process) {
    this.connection = createMessageConnection(new IPCMessageReader(peer), new IPCMessageWriter(peer));
    this.connection.onNotification('event', ({ id, params }: Call) => this.pending.get(id)?.onEvent?.(params as never));
    this.connection.listen();
  }

  /** A cancelled call fails at once, and hears no more events, however long the other side takes to notice. */
  call<Name extends keyof Remote & string>(
    method: Name,
    params: Remote[Name]['params'],
    { signal, onEvent }: CallOptions<EventOf<Remote[Name]>> = {},
  ): Promise<Remote[Name]['result']> {
    if (signal?.aborted) return Promise.reject(cancelled());
    if (this.closedBy) return Promise.reject(this.closedBy);
    const id = ++this.lastId;
    const cancellation = new CancellationTokenSource();
    const cancel = () => {
      this.pending.get(id)?.reject(cancelled());
      cancellation.cancel();
    };
    signal?.addEventListener('abort', cancel);
    return new Promise((resolve, reject) => {
      this.pending.set(id, { onEvent, reject });
      this.connection
        .sendRequest(method, { id, params }, cancellation.token)
        .then(resolve, (error: ResponseError<ErrorCode | undefined>) =>
          reject(error.data ? new FootnoteError(error.data, error.message) : new Error(error.message)),
        );
    }).finally(() => {
      this.pending.delete(id);
      signal?.removeEventListener('abort', cancel);
    });
  }

  /** `onFailure` hears what a handler throws, unless the caller had cancelled. */
  serve<Local extends MethodTable<Local>>(
    handlers: Handlers<Local>,
    onFailure?: (error: unknown, method: string) => void,
  ): void {
    for (const method of Object.keys(handlers) as (keyof Local & string)[]) {
      this.connection.onRequest(method, async ({ id, params }: Call, token: CancellationToken) => {
        const controller = new AbortController();
        token.onCancellationRequested(() => controller.abort(cancelled()));
        try {
          if (token.isCancellationRequested) throw cancelled();
          return await handlers[method](params, controller.signal, (event) =>
            this.send('event', { id, params: event }),
          );
        } catch (error) {
          if (!token.isCancellationRequested) onFailure?.(error, method);
          const message = error instanceof Error ? error.message : String(error);
          throw new ResponseError(ErrorCodes.InternalError, message, error instanceof FootnoteError && error.code);
        }
      });
    }
  }

  notify<Name extends keyof EngineNotifications>(name: Name, params: EngineNotifications[Name]): void {
    this.send(name, { params });
  }

  onNotification<Name extends keyof EngineNotifications>(
    name: Name,
    listener: (params: EngineNotifications[Name]) => void,
  ): void {
    this.connection.onNotification(name, ({ params }: { params: EngineNotifications[Name] }) => listener(params));
  }

  /** Fails every pending and later call with `reason`. */
  close(reason: Error): void {
    this.closedBy ??= reason;
    for (const call of this.pending.values()) call.reject(reason);
    this.connection.dispose();
  }

  private send(name: string, message: object): void {
    if (!this.closedBy) void this.connection.sendNotification(name, message);
  }
}

function cancelled(): FootnoteError {
  return new FootnoteError('cancelled', 'Cancelled.');
}
