/** Copies the packages that cannot be bundled into dist/node_modules, with only this platform's binaries. */
import { cpSync, existsSync, globSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const { platform, arch } = process;

/** What each needs at run time, besides its package.json. */
const stagedFiles: Record<string, string[]> = {
  'onnxruntime-node': ['dist', `bin/napi-v6/${platform}/${arch}`],
  'onnxruntime-common': ['dist/cjs'],
  'hnswlib-node': ['lib', 'build/Release/addon.node'],
  bindings: ['bindings.js'],
  'file-uri-to-path': ['index.js'],
  '@vscode/tree-sitter-wasm': ['wasm'],
};

export const stagedPackages = Object.keys(stagedFiles);

/** Leaves alone a package that is there whole at the right version, because a running engine may have it mapped. */
export function stagePackages(root: string): void {
  removeUnlisted(join(root, 'dist/node_modules'));
  for (const [name, wanted] of Object.entries(stagedFiles)) {
    const from = join(root, 'node_modules', name);
    const to = join(root, 'dist/node_modules', name);
    const present = wanted.filter((path) => existsSync(join(from, path)));
    if (present.length < wanted.length) {
      console.error(`${name} has no binary for ${platform}-${arch}. This build will do without it.`);
    }
    // package.json goes last, so that an interrupted copy is made again.
    const paths = [...present, 'package.json'];
    const manifest = (folder: string) => readFileSync(join(folder, 'package.json'), 'utf8');
    if (paths.every((path) => existsSync(join(to, path))) && manifest(to) === manifest(from)) continue;
    rmSync(to, { recursive: true, force: true });
    for (const path of paths) {
      cpSync(join(from, path), join(to, path), { recursive: true, filter: (file) => !/\.(map|ts)$/.test(file) });
    }
  }
}

/** What an earlier build staged would otherwise be packaged, without its notice. */
function removeUnlisted(staged: string): void {
  for (const name of globSync(['[!@]*', '@*/*'], { cwd: staged })) {
    if (!stagedPackages.includes(name.replace('\\', '/'))) rmSync(join(staged, name), { recursive: true });
  }
}
