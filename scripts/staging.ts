/** Copies the packages that cannot be bundled into dist/node_modules, with only this platform's binaries. */
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const { platform, arch } = process;

/** What each needs at run time, besides its package.json and licence. */
const stagedFiles: Record<string, string[]> = {
  'onnxruntime-node': ['dist', `bin/napi-v6/${platform}/${arch}`],
  'onnxruntime-common': ['dist/cjs'],
  'hnswlib-node': ['lib', 'build/Release/addon.node'],
  bindings: ['bindings.js'],
  'file-uri-to-path': ['index.js'],
  [`@vscode/ripgrep-${platform}-${arch}`]: ['bin'],
  '@vscode/tree-sitter-wasm': ['wasm'],
};

export const stagedPackages = Object.keys(stagedFiles);

/** Leaves alone a package that is there at the right version, because a running engine may have it mapped. */
export function stagePackages(root: string): void {
  for (const [name, paths] of Object.entries(stagedFiles)) {
    const from = join(root, 'node_modules', name);
    const to = join(root, 'dist/node_modules', name);
    const manifest = readFileSync(join(from, 'package.json'), 'utf8');
    if (existsSync(join(to, 'package.json')) && readFileSync(join(to, 'package.json'), 'utf8') === manifest) continue;
    const licences = readdirSync(from).filter((file) => /^licen[cs]e/i.test(file));
    // package.json goes last: it marks the copy as complete.
    for (const path of [...paths, ...licences, 'package.json']) {
      if (existsSync(join(from, path))) {
        cpSync(join(from, path), join(to, path), { recursive: true, filter: (file) => !/\.(map|ts)$/.test(file) });
      } else {
        console.error(`${name} has no ${path}: this build will search by keyword only where it needs that.`);
      }
    }
  }
}
