/** What the user's settings leave out. */
import { isAbsolute, join, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import type { Settings } from '../protocol/settings.ts';

export type PathSettings = Partial<Pick<Settings, 'exclude' | 'excludeByRoot' | 'includeFolders'>>;

/** Gives the reason against a file or folder of this root, without looking at the disk. */
export function settingsJudge(
  root: string,
  { exclude = [], excludeByRoot = {}, includeFolders = [] }: PathSettings,
): (path: string) => string | undefined {
  const globs = [...exclude, ...(excludeByRoot[root] ?? [])].map(asInEditor).filter(Boolean);
  const isExcluded = picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**/*`]),
    { dot: true, nonegate: true, posix: true },
  );
  return (path) => {
    if (isExcluded(path)) return 'excluded in the settings';
    if (includeFolders.length === 0) return undefined;
    const absolute = join(root, path);
    const isOnTheWay = (chosen: string): boolean =>
      (pathWithin(chosen, absolute) ?? pathWithin(absolute, chosen)) !== undefined;
    return includeFolders.some(isOnTheWay) ? undefined : 'outside the folders chosen for indexing';
  };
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
