/** An engine whose behaviour the question chooses, so that the client can be tested alone. */
import { once } from 'node:events';
import { Channel, type ShellMethods } from '../../src/protocol/channel.ts';
import type { EngineOptions } from '../../src/protocol/engine.ts';
import { FootnoteError } from '../../src/protocol/errors.ts';

const channel = new Channel<ShellMethods>(process);
let options: EngineOptions;

const behaviours: Record<string, (signal: AbortSignal, emit: (event: unknown) => void) => unknown> = {
  options: () => options,
  environment: () => process.env,
  count(_, emit) {
    for (let i = 0; i < 100; i++) emit(i);
    return 'counted';
  },
  async wait(signal, emit) {
    emit('waiting');
    await once(signal, 'abort');
    emit('too late');
    channel.notify('log', 'aborted');
  },
  refuse() {
    throw new FootnoteError('no-folder', 'Open a folder.');
  },
  fail() {
    throw new TypeError('A fault.');
  },
  crash() {
    console.error('last words');
    process.kill(process.pid, 'SIGKILL');
  },
  async relay(signal, emit) {
    await channel.call('editorModel', { model: 'm', messages: [] }, { signal, onEvent: emit });
    return 'relayed';
  },
};

channel.serve({
  configure: (params) => void (options = params as EngineOptions),
  ask: (params, signal, emit) => behaviours[(params as { question: string }).question]!(signal, emit as () => void),
});
