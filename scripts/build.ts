/** Bundles the product into dist/. Usage: build.ts [extension|cli|engine|indexWorker|webview]..., all by default. */
import { cpSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build, type BuildOptions } from 'esbuild';
import { thirdPartyNotices } from './notices.ts';
import { stagedPackages, stagePackages } from './staging.ts';

const root = join(import.meta.dirname, '..');

/** In a bundle, `import.meta` describes the bundle's own file in dist/. */
function nodeBundle(source: string, name: string): BuildOptions {
  return {
    entryPoints: [source],
    outfile: `dist/${name}.cjs`,
    platform: 'node',
    target: 'node20',
    external: ['vscode', ...stagedPackages],
    // A bundled `import()` of a staged package becomes `require`, the only form that is staged.
    supported: { 'dynamic-import': false },
    define: {
      'import.meta.dirname': '__dirname',
      'import.meta.filename': '__filename',
      'import.meta.url': '__fileUrl',
    },
    banner: { js: "'use strict';const __fileUrl = require('node:url').pathToFileURL(__filename).href;" },
  };
}

const bundles: Record<string, BuildOptions> = {
  // Most of activation is parsing this file.
  extension: { ...nodeBundle('src/extension/main.ts', 'extension'), minify: true },
  cli: nodeBundle('src/cli/main.ts', 'cli'),
  engine: nodeBundle('src/engine/main.ts', 'engine'),
  indexWorker: nodeBundle('src/engine/indexWorker.ts', 'indexWorker'),
  // The CSS that it imports becomes dist/webview.css.
  webview: {
    entryPoints: ['webview/main.ts'],
    outfile: 'dist/webview.js',
    target: 'es2022',
    minify: true,
    loader: { '.ttf': 'file' },
    assetNames: '[name]',
  },
};

/** Returns the files that went into it. */
async function buildBundle(name: string): Promise<string[]> {
  const options = bundles[name];
  if (!options) throw new Error(`No bundle is named ${name}. Choose from ${Object.keys(bundles).join(', ')}.`);
  const { outputFiles, metafile } = await build({
    ...options,
    absWorkingDir: root,
    bundle: true,
    write: false,
    metafile: true,
  });
  for (const { path, contents } of outputFiles) {
    // Renamed into place, so that a process starting meanwhile never reads half a file.
    const temporary = `${path}.${process.pid}.tmp`;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(temporary, contents, { mode: name === 'cli' ? 0o755 : 0o644 });
    renameSync(temporary, path);
  }
  return Object.keys(metafile.inputs);
}

const chosen = process.argv.slice(2);
stagePackages(root);
for (const file of ['codicon.css', 'codicon.ttf']) {
  cpSync(join(root, 'node_modules/@vscode/codicons/dist', file), join(root, 'dist', file));
}
const inputs = await Promise.all((chosen.length > 0 ? chosen : Object.keys(bundles)).map(buildBundle));
if (chosen.length === 0) {
  const copied = [...stagedPackages, '@vscode/codicons'].map((name) => `node_modules/${name}/package.json`);
  writeFileSync(join(root, 'dist/THIRD_PARTY_NOTICES.txt'), thirdPartyNotices(root, [...inputs.flat(), ...copied]));
}
