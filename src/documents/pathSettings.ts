/** What the user's settings leave out. */
import { existsSync } from 'node:fs';
import { isAbsolute, join, parse, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import type { Settings } from '../protocol/settings.ts';

export type PathSettings = Partial<Pick<Settings, 'exclude' | 'excludeByRoot' | 'includeFolders'>>;

/** Gives the reason against a file or folder of this root. */
export function settingsJudge(
  root: string,
  { exclude = [], excludeByRoot = {}, includeFolders = [] }: PathSettings,
): (path: string) => string | undefined {
  const exclusions = [...exclude, ...(excludeByRoot[root] ?? [])];
  const isExcluded = matcher(exclusions.filter((exclusion) => typeof exclusion === 'string'));
  const conditions = exclusions
    .filter((exclusion) => typeof exclusion !== 'string')
    .map(({ glob, when }) => ({ matches: matcher([glob]), when }));
  const hasSibling = (path: string, when: string): boolean => {
    const { dir, name } = parse(join(root, path));
    return existsSync(
      join(
        dir,
        when.replaceAll('$(basename)', () => name),
      ),
    );
  };
  return (path) => {
    if (isExcluded(path) || conditions.some(({ matches, when }) => matches(path) && hasSibling(path, when)))
      return 'excluded in the settings';
    if (includeFolders.length === 0) return undefined;
    const absolute = join(root, path);
    const isOnTheWay = (chosen: string): boolean =>
      (pathWithin(chosen, absolute) ?? pathWithin(absolute, chosen)) !== undefined;
    return includeFolders.some(isOnTheWay) ? undefined : 'outside the folders chosen for indexing';
  };
}

function matcher(globs: string[]): (path: string) => boolean {
  return picomatch(
    globs.map(asInEditor).flatMap((glob) => (glob ? [glob, `${glob}/**/*`] : [])),
    { dot: true, nonegate: true, posix: true },
  );
}

/** In the editor's globs these signs are plain text, as in `app/(admin)`. To picomatch they are operators. */
function asInEditor(glob: string): string {
  return glob.replace(/^\.?\/|\/$/g, '').replace(/(?<!\\)[()|"]/g, '\\$&');
}

/** `path` relative to `folder`, with "/"; undefined if it lies outside. */
export function pathWithin(folder: string, path: string): string | undefined {
  const names = relative(folder, path).split(sep);
  return names[0] === '..' || isAbsolute(names.join(sep)) ? undefined : names.join('/');
}
