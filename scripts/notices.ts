/** The licences of every package that a build bundles or copies. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
  repository?: string | { url: string };
}

const preface = `Footnote ships the packages below, each under its own licence.
The native code inside onnxruntime-node has further notices, in ThirdPartyNotices.txt of its repository.
hnswlib, inside hnswlib-node, is under Apache-2.0.
Base model weights are not shipped: docs/models.md gives their licences.`;

/** `files` are relative to `root`. */
export function thirdPartyNotices(root: string, files: string[]): string {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = new Set([...folders].map((folder) => notice(join(root, folder))));
  return `${[preface, ...[...notices].sort()].join(`\n\n${'='.repeat(80)}\n\n`)}\n`;
}

function notice(folder: string): string {
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest;
  const { name, version, license, author, repository } = manifest;
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice|third.?party)/i.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be shipped.`);
  const heading = [
    `${name} ${version}`,
    license && `Licence: ${license}`,
    author && `Author: ${typeof author === 'string' ? author : author.name}`,
    repository && `Source: ${typeof repository === 'string' ? repository : repository.url}`,
  ];
  return [heading.filter(Boolean).join('\n'), ...texts].join('\n\n');
}
