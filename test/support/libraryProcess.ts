/** Node's arguments for a process of its own, in which `code` has a `library` of the tiny models. */
import type { DeviceChoice } from '../../src/protocol/settings.ts';
import { fixtures, tinyModelsFolder } from './tinyModels.ts';

export function libraryScript(home: string, device: DeviceChoice, code: string): string[] {
  const options = { home, modelsFolder: tinyModelsFolder(), threads: 1, settings: { device, modelSource: fixtures } };
  const source = new URL('../../src/inference/modelLibrary.ts', import.meta.url);
  const start = `import { ModelLibrary } from ${JSON.stringify(source)};
    const library = new ModelLibrary(${JSON.stringify(options)});`;
  return ['--input-type=module', '--eval', `${start}\n${code}`];
}
