/** The extension's entry. It only wires things up: indexing and models run in the engine's own processes. */
import * as vscode from 'vscode';
import { registerChatParticipant } from './chatParticipant.ts';
import { Citations } from './citations.ts';
import { registerCommands } from './commands.ts';
import { Conversation } from './conversation.ts';
import { Download } from './download.ts';
import { Engine } from './engine.ts';
import { indexCommands } from './indexCommands.ts';
import { modelCommands } from './modelCommands.ts';
import { questionCommands } from './questionCommands.ts';
import { settingCommands } from './settingCommands.ts';
import { engineOptions } from './settings.ts';
import { Sidebar } from './sidebar.ts';
import { createStatusBar, showMenu } from './statusBar.ts';
import { threadCommands } from './threadCommands.ts';
import { Threads } from './threads.ts';
import { registerMcpServers, registerTools } from './tools.ts';
import { watchWorkspace } from './watcher.ts';

let running: Engine | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const { extensionUri } = context;
  const log = vscode.window.createOutputChannel('Footnote', { log: true });
  const engine = (running = new Engine(context, await engineOptions(context), log));
  const citations = new Citations(engine);
  const conversation = new Conversation(engine, new Threads(context.workspaceState));
  const download = new Download(engine, context.globalState);
  const sidebar = new Sidebar(engine, conversation, download, { extensionUri, citations });
  context.subscriptions.push(
    log,
    citations,
    conversation,
    download,
    sidebar,
    createStatusBar(engine),
    watchWorkspace(engine),
    registerChatParticipant(engine, extensionUri),
    registerMcpServers(engine, context),
    ...registerTools(engine),
    ...registerCommands({
      ...questionCommands(engine, conversation, sidebar, { extensionUri, citations }),
      ...threadCommands(conversation, sidebar),
      ...indexCommands(engine, context),
      ...modelCommands(engine, download),
      ...settingCommands(context),
      showMenu: () => showMenu(engine),
      showLog: () => log.show(),
      restartEngine: () => engine.restart(),
      openFolder: () => vscode.commands.executeCommand('workbench.action.files.openFolder'),
    }),
  );
  // Starting a process blocks this thread for tens of milliseconds, which the editor should not wait for.
  setImmediate(() => void engine.sync());
}

/** The editor waits for this, so the engine gets to save its index. */
export async function deactivate(): Promise<void> {
  await running?.dispose();
}
