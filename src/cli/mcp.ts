/** `footnote mcp`: search, ask and verify as Model Context Protocol tools, over standard input and output. */
import { finished } from 'node:stream/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';
import { maxTop, questionInput, verifyInput } from './inputs.ts';
import type { Flags } from './options.ts';
import { askQuery, layoutOf, searchQuery, verifyQuery, type Query } from './queries.ts';
import type { Session } from './session.ts';

const annotations = { readOnlyHint: true, openWorldHint: false };

/** Returns when the client closes standard input. */
export async function serveMcp(session: Session, flags: Flags, version: string): Promise<void> {
  const server = new McpServer({ name: 'footnote', version });

  /** Clients time out, so a call waits for changed files to be read but not for them to be embedded. */
  async function callTool<Input, Result extends object>(
    query: Query<Input, Result>,
    input: Input,
    signal: AbortSignal,
    top?: number,
  ) {
    if (query.needsIndex(input)) await session.engine.request('syncIndex', { until: 'keywords' }, { signal });
    const result = await query.send(session.engine, input, { ...flags, top }, signal);
    const text = query.render(result, { ...layoutOf(session, flags), wholePassages: true });
    // Another model would repeat what the guard has kept out.
    const { withheld, ...structuredContent } = result as Record<string, unknown>;
    return { content: [{ type: 'text' as const, text }], structuredContent };
  }

  server.registerTool(
    'search',
    {
      description: "Find the passages of the workspace's docs and code that best fit a question, with paths and lines.",
      inputSchema: questionInput.extend({ top: z.int().min(1).max(maxTop).default(5).describe('How many results') }),
      annotations,
    },
    ({ top, ...input }, { signal }) => {
      // Keyword search serves until the models have arrived.
      session.fetchModels().catch(() => {});
      return callTool(searchQuery, input, signal, top);
    },
  );
  server.registerTool(
    'ask',
    {
      description: 'Answer a question from the workspace, with each sentence cited and checked, or say that it cannot.',
      inputSchema: questionInput,
      annotations,
    },
    (input, { signal }) => session.fetchModels().then(() => callTool(askQuery, input, signal)),
  );
  server.registerTool(
    'verify',
    {
      description: 'Check whether the workspace supports or contradicts each sentence of a text, and cite the lines.',
      inputSchema: verifyInput,
      annotations,
    },
    (input, { signal }) => session.fetchModels().then(() => callTool(verifyQuery, input, signal)),
  );

  await server.connect(new StdioServerTransport());
  await finished(process.stdin);
  await server.close();
}
