/** The engine's process: serves one shell over its IPC channel, and lives no longer than that channel. */
import { extname, join } from 'node:path';
import { Channel, type ShellMethods } from '../protocol/channel.ts';
import type { EngineMethods } from '../protocol/engine.ts';
import { Engine } from './engine.ts';
import { describeFault } from './faults.ts';
import { engineHandlers } from './handlers.ts';

/** A shell that was killed cannot kill an engine that hangs while closing. */
const closeLimitMs = 10_000;

const extension = extname(import.meta.filename);
const packageRoot = join(import.meta.dirname, extension === '.ts' ? '../..' : '..');
const channel = new Channel<ShellMethods>(process);

const engine = new Engine({
  modelsFolder: join(packageRoot, 'models'),
  workerPath: join(import.meta.dirname, `indexWorker${extension}`),
  notify: (name, value) => channel.notify(name, value),
  editorModel: async (request, onText, signal) => {
    await channel.call('editorModel', request, { signal, onEvent: onText });
  },
});

channel.serve<EngineMethods>(engineHandlers(engine), (error, method) => {
  channel.notify('log', `${method} failed: ${describeFault(error)}`);
});

process.on('uncaughtException', (error) => {
  console.error(describeFault(error));
  process.exit(1);
});
// Ctrl-C reaches the whole process group. The shell hears it too, and then disconnects.
process.on('SIGINT', () => {});
process.on('disconnect', () => {
  setTimeout(() => process.exit(1), closeLimitMs);
  void engine.close().finally(() => process.exit(0));
});
