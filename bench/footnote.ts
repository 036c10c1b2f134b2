/** Footnote as the benchmark runs it: the built engine, through the client that the editor uses. */
import { join } from 'node:path';
import { EngineClient, engineScript } from '../src/client/engineClient.ts';
import { defaultHome } from '../src/client/home.ts';
import type { Settings } from '../src/protocol/settings.ts';

/** Returns once the models are present and the folder is wholly indexed. */
export async function openFootnote(folder: string, settings: Settings): Promise<EngineClient> {
  const engine = newEngine([folder], settings);
  try {
    await engine.request('downloadModels', null);
    await engine.request('syncIndex', { until: 'complete' });
    return engine;
  } catch (error) {
    await engine.dispose();
    throw error;
  }
}

export function newEngine(roots: string[], settings: Settings): EngineClient {
  const engine = new EngineClient(engineScript(join(import.meta.dirname, '..')), {
    roots,
    home: defaultHome(),
    settings,
  });
  engine.on('notice', console.error);
  return engine;
}
