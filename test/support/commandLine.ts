/** Runs the command line as a user does, on a small workspace of its own. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Answer } from '../../src/protocol/answers.ts';

export const repository = join(import.meta.dirname, '../..');
export const cliSource = join(repository, 'src/cli/main.ts');
export const engineSource = join(repository, 'src/engine/main.ts');

export const kettleFiles = {
  'README.md': [
    '# Kettle',
    '',
    'Kettle is a small server that brews tea on request.',
    '',
    '## Port',
    '',
    'The server listens on port 4180 by default. Set `KETTLE_PORT` to change it.',
    '',
    '## Descaling',
    '',
    'Run `kettle descale` once a month to remove limescale.',
    '',
  ].join('\n'),
  'src/boil.js': 'export function boilWater(litres) {\n  return litres * 90;\n}\n',
};

export const kettleQuestion = 'Which port does the server listen on by default?';

export function assertCitesPort({ outcome, answer, sentences }: Answer): void {
  assert.equal(outcome, 'answered');
  assert.match(answer, /4180/);
  const citations = sentences.flatMap((claim) => claim.citations);
  assert.ok(citations.some(({ path, startLine, endLine }) => path === 'README.md' && startLine <= 7 && endLine >= 7));
}

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string;
}

export async function run([command, ...args]: string[], { env, cwd, input }: RunOptions = {}) {
  const child = spawn(command!, args, { cwd, env: { ...process.env, ...env } });
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, code: code as number | null };
}

export function footnote(args: string[], options?: RunOptions) {
  return run([process.execPath, cliSource, ...args], options);
}

export function jsonLines(output: string) {
  return output
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}
