/** The official SDK's client, connected to `footnote mcp`. */
import type { TestContext } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { cliSource } from './commandLine.ts';

export async function connectMcp(t: TestContext, args: string[], env: NodeJS.ProcessEnv = {}) {
  const client = new Client({ name: 'test', version: '1' });
  t.after(() => client.close());
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [cliSource, 'mcp', ...args],
      env: { ...process.env, ...env } as Record<string, string>,
      stderr: 'ignore',
    }),
  );
  async function call(name: string, input: Record<string, unknown>) {
    const { content, isError, structuredContent } = await client.callTool({ name, arguments: input }, undefined, {
      timeout: 300_000,
    });
    return { text: (content as { text: string }[])[0]!.text, isError, structuredContent };
  }
  return { client, call };
}
