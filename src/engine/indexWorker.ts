/** The entry of the processes that parse and embed for an engine. */
import { serveIndexWorker } from '../indexing/worker.ts';
import type { ModelLibraryOptions } from '../inference/modelLibrary.ts';

serveIndexWorker({
  async loadEncoder(options) {
    // Loaded here, so that a worker which only parses starts sooner.
    const { ModelLibrary } = await import('../inference/modelLibrary.ts');
    return new ModelLibrary({ ...(options as ModelLibraryOptions), threads: 1 }).encoder('encoder');
  },
});
