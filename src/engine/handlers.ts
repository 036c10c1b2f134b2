/** Maps each request of the protocol to the layer that does it. */
import { ask } from '../answer/ask.ts';
import { verify } from '../answer/verify.ts';
import { Queue } from '../inference/library/queue.ts';
import type { Handlers } from '../protocol/channel.ts';
import type { EngineMethods } from '../protocol/engine.ts';
import { search } from '../retrieval/search.ts';
import { suggestQuestions } from '../retrieval/suggestions.ts';
import type { Engine } from './engine.ts';

export function engineHandlers(engine: Engine): Handlers<EngineMethods> {
  // The generator has one KV cache, so answers are written one after another.
  const answers = new Queue();

  return {
    configure: (options) => done(engine.configure(options)),
    status: () => engine.status(),

    search: (request, signal) => engine.question(signal, (context, stop) => search(context, request, stop)),
    ask: (request, signal, emit) =>
      answers.run(() => engine.question(signal, (context, stop) => ask(context, request, emit, stop))),
    verify: (request, signal) =>
      engine.question(signal, (context, stop) => verify(context, request, stop), request.source === undefined),
    suggest: (_, signal) => engine.question(signal, async ({ workspace }) => suggestQuestions(workspace.reader())),
    warm: (_, signal) => done(engine.warm(signal)),

    readDocument: async (file) => (await engine.index()).readDocument(file),
    admit: async (files) => (await engine.index()).admit(files),
    syncIndex: ({ until }, signal) => engine.sync(until, signal),
    hintIndex: async (hints) => done((await engine.index()).hint(hints)),
    controlIndex: async ({ action }) => done((await engine.index()).control(action)),
    indexReport: async () => (await engine.index()).report(),

    measureDownload: (_, signal) => engine.withModels((models) => models.measureDownload(signal)),
    downloadModels: (_, signal) => done(engine.withModels((models) => models.download(signal))),
    listModels: () => engine.withModels((models) => models.list()),
    removeModel: ({ name }) => done(engine.withModels((models) => models.remove(name))),
    exportModels: ({ folder }, signal) => done(engine.withModels((models) => models.exportTo(folder, signal))),
    importModels: ({ folder }, signal) => done(engine.withModels((models) => models.importFrom(folder, signal))),
  };
}

async function done(work: unknown): Promise<null> {
  await work;
  return null;
}
