/** `npm run bench:shells -- FOLDER QUESTION...`: times the command line and the MCP server, on a finished index. */
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { program } from 'commander';
import { median } from './scoring.ts';
import { formatNumber, table } from './tables.ts';
import { timed, warmUp } from './timing.ts';

program
  .name('npm run bench:shells --')
  .argument('<folder>', 'the workspace; it is only read')
  .argument('<question...>', 'each is searched, asked and verified')
  .parse();
const [folder, ...questions] = program.args;
const cli = join(import.meta.dirname, '../dist/cli.cjs');
const footnote = (...args: string[]) => promisify(execFile)(process.execPath, [cli, ...args, '--dir', folder!]);

await footnote('index');
const rows: string[][] = [];
for (const name of ['search', 'ask', 'verify']) {
  const cold = await medianMs((question) => footnote(name, question));
  const client = new Client({ name: 'bench', version: '1' });
  const call = (text: string) =>
    client.callTool({ name, arguments: name === 'verify' ? { text } : { question: text } });
  const env = process.env as Record<string, string>;
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [cli, 'mcp', '--dir', folder!], env }),
  );
  const [, first] = await timed(() => call(warmUp.question));
  rows.push([name, ...[cold, first, await medianMs(call)].map((ms) => formatNumber(ms, ' ms'))]);
  await client.close();
}
console.log(table(['Median', 'Command line, a new process each time', 'MCP, first call', 'MCP, later calls'], rows));

async function medianMs(work: (question: string) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (const question of questions) times.push((await timed(() => work(question)))[1]);
  return median(times);
}
