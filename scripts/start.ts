/** `npm start`: runs the command line from a checkout, building it first if the source has changed. */
import { execFileSync } from 'node:child_process';
import { globSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const bundles = ['cli', 'engine', 'indexWorker'];

const changedAt = (path: string) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const inputs = globSync(['src/**', 'scripts/*', 'models/{*,parts/*}.json', 'package*.json'], { cwd: root });
if (Math.max(...inputs.map(changedAt)) > Math.min(...bundles.map((name) => changedAt(`dist/${name}.cjs`)))) {
  // Standard output is for results only.
  execFileSync(process.execPath, [join(root, 'scripts/build.ts'), ...bundles], { stdio: ['ignore', 2, 2] });
}

// npm runs scripts in the package's folder, but relative paths are the caller's.
process.chdir(process.env.INIT_CWD ?? '.');
createRequire(import.meta.url)('../dist/cli.cjs');
