/** Search, ask and verify as tools for other assistants, directly and over MCP. */
import * as vscode from 'vscode';
import type { Engine } from './engine.ts';
import { mcpArguments, mcpSecrets } from './mcpArguments.ts';
import { signalOf } from './notifications.ts';

/** Only the declared fields are passed on: a caller can set neither the guard nor the mode. */
export function registerTools(engine: Engine): vscode.Disposable[] {
  return [
    tool<{ query: string; top?: number }>('search', 'Searching the workspace', async ({ query, top }, signal) => {
      const { results } = await engine.request('search', { question: query, top }, { signal });
      return { results, note: 'These are the best matches, not a complete list.' };
    }),
    tool<{ question: string }>('ask', 'Asking the workspace', async ({ question }, signal) => {
      const request = { question, guard: 'strict', mode: 'expert' } as const;
      const { withheld, understanding, stats, sources, ...answer } = await engine.request('ask', request, { signal });
      return { ...answer, sources: sources.map(({ text, ...place }) => place) };
    }),
    tool<{ text: string }>('verify', 'Checking against the workspace', ({ text }, signal) =>
      engine.request('verify', { text }, { signal }),
    ),
  ];
}

/** One server for all the folders, on the editor's own Node. */
export function registerMcpServers(engine: Engine, context: vscode.ExtensionContext): vscode.Disposable {
  function definitions(secrets = {}): vscode.McpStdioServerDefinition[] {
    const flags = mcpArguments(engine.options);
    if (!flags) return [];
    const command = [context.asAbsolutePath('dist/cli.cjs'), 'mcp', ...flags];
    const env = { ELECTRON_RUN_AS_NODE: '1', FOOTNOTE_HOME: engine.options.home, ...secrets };
    return [new vscode.McpStdioServerDefinition('Footnote', process.execPath, command, env)];
  }

  return vscode.lm.registerMcpServerDefinitionProvider('footnote.mcp', {
    onDidChangeMcpServerDefinitions: engine.onDidSync,
    provideMcpServerDefinitions: () => definitions(),
    // The editor caches what is provided, so the key joins only at the start, with the endpoint of that moment.
    resolveMcpServerDefinition: () => definitions(mcpSecrets(engine.options))[0],
  });
}

function tool<Input>(
  name: string,
  invocationMessage: string,
  run: (input: Input, signal: AbortSignal) => Promise<object>,
): vscode.Disposable {
  return vscode.lm.registerTool<Input>(`footnote_${name}`, {
    prepareInvocation: () => ({ invocationMessage }),
    async invoke({ input }, token) {
      const result = await run(input, signalOf(token));
      return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(JSON.stringify(result))]);
    },
  });
}
