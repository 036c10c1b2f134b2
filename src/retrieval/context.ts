/** What a search or a question works with. */
import type { Workspace } from '../indexing/workspace.ts';
import type { Networks } from '../inference/networks.ts';
import type { EditorModel } from '../protocol/engine.ts';
import type { Settings } from '../protocol/settings.ts';

export interface Context {
  workspace: Workspace;
  networks: Networks;
  settings: Settings;
  editorModel?: EditorModel;
}
