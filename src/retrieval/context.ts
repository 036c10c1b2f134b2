/** What a search or a question works with. */
import type { Workspace } from '../indexing/workspace.ts';
import type { Networks } from '../inference/networks.ts';
import type { EditorModel } from '../protocol/engine.ts';
import { FootnoteError } from '../protocol/errors.ts';
import type { Settings } from '../protocol/settings.ts';

export interface Context {
  workspace: Workspace;
  networks: Networks;
  settings: Settings;
  editorModel?: EditorModel;
}

export function required<Network>(network: Network | undefined): Network {
  if (network) return network;
  throw new FootnoteError(
    'models-missing',
    'This needs the models, which are not available yet. Download them; keyword search works meanwhile.',
  );
}
