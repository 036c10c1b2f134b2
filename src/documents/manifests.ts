/** The names that package manifests declare. */
import { posix } from 'node:path';

const quotedName = /^\s*name\s*=\s*["']([^"']+)/m;

const readers: [file: RegExp, read: (text: string, path: string) => unknown][] = [
  [/^(package|composer|deno)\.json$/, jsonName],
  [
    /^(pyproject|Cargo)\.toml$/,
    (text) => quotedName.exec(text.split(/^\[(?:project|package|tool\.poetry)\]/m)[1]?.split(/^\[/m)[0] ?? '')?.[1],
  ],
  [/^setup\.py$/, (text) => /\bname\s*=\s*["']([^"']+)/.exec(text)?.[1]],
  [
    /^go\.mod$/,
    (text) =>
      /^module\s+"?([^\s"]+)/m
        .exec(text)?.[1]
        ?.replace(/\/v\d+$/, '')
        .split('/')
        .at(-1),
  ],
  [/^pom\.xml$/, (text) => /<artifactId>([^<]+)/.exec(text.split('</parent>').at(-1)!)?.[1]],
  [/^pubspec\.yaml$/, (text) => /^name:\s*["']?([\w-]+)/m.exec(text)?.[1]],
  [/.\.([cf]sproj|gemspec)$/, (_, path) => posix.parse(path).name],
  [/^build\.gradle(\.kts)?$/, (_, path) => posix.basename(posix.parse(path).dir)],
];

/** Undefined for any other file, and for a manifest that names nothing. */
export function declaredPackage(path: string, lines: string[]): string | undefined {
  const name = readers.find(([file]) => file.test(posix.basename(path)))?.[1](lines.join('\n'), path);
  return typeof name === 'string' && name ? name : undefined;
}

function jsonName(text: string): unknown {
  try {
    return (JSON.parse(text) as { name?: unknown }).name;
  } catch {
    return undefined;
  }
}
