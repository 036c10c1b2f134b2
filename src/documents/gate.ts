/** The exclusion gate: which files of a root may be read. Listing and single look-ups take the same steps. */
import { existsSync, lstatSync, readdirSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs';
import { isAbsolute, join, sep } from 'node:path';
import { isVersionControl, reasonAgainstFolder, reasonAgainstName } from './exclusions.ts';
import { descend, ignoredBy, repositoryRules, rulesAbove, withIgnoreFile, type IgnoreRules } from './ignoreRules.ts';
import { pathWithin, settingsJudge, type PathSettings } from './pathSettings.ts';

/** A skipped folder is one entry, whose path ends in "/". */
export interface Listed {
  path: string;
  /** Why it is left out. */
  reason?: string;
}

export interface GateSettings extends PathSettings {
  /** Absolute paths that are not this root's to list, with the reason: other roots, and Footnote's own data. */
  foreign?: Map<string, string>;
}

/** It remembers the ignore files that it has read, so make a new one to see changes. */
export interface Gate {
  /** Everything at or under a path ("" for the root), in order of name. Nothing if the path does not exist. */
  list(path?: string): Generator<Listed>;
  /** Why a file is left out, going by its path. It need not exist. */
  reasonAgainst(path: string): string | undefined;
}

interface Folder {
  git: IgnoreRules;
  footnote: IgnoreRules;
}

type EntryType = Pick<Dirent, 'isFile' | 'isDirectory' | 'isSymbolicLink'>;

export function openGate(root: string, settings: GateSettings = {}): Gate {
  const reasonInSettings = settingsJudge(root, settings);
  const folders = new Map<string, Folder>();

  /** `prefix` is "" or ends in "/". */
  function folderAt(prefix: string): Folder {
    let folder = folders.get(prefix);
    if (folder) return folder;
    const absolute = join(root, prefix);
    const [parentPrefix, name] = splitPath(prefix.slice(0, -1));
    const parent = prefix ? folderAt(parentPrefix) : undefined;
    const git = parent ? (repositoryRules(absolute) ?? descend(parent.git, name)) : rulesAbove(root);
    const footnote = parent ? descend(parent.footnote, name) : [];
    folder = {
      git: withIgnoreFile(git, join(absolute, '.gitignore'), `${prefix}.gitignore`),
      footnote: withIgnoreFile(footnote, join(absolute, '.footnoteignore'), `${prefix}.footnoteignore`),
    };
    folders.set(prefix, folder);
    return folder;
  }

  /** Takes the folders above as having passed. */
  function judge(path: string, type: EntryType | undefined): string | undefined {
    const [prefix, name] = splitPath(path);
    const isFolder = type?.isDirectory() ?? false;
    const builtIn = isFolder ? reasonAgainstFolder(name, path.split('/').length) : reasonAgainstName(name);
    if (builtIn) return builtIn;
    const { git, footnote } = folderAt(prefix);
    const entry = isFolder ? `${name}/` : name;
    const source = ignoredBy(footnote, entry) ?? ignoredBy(git, entry);
    if (source) return `ignored by ${source}`;
    const chosen = reasonInSettings(path);
    if (chosen) return chosen;
    if (isFolder) {
      if (existsSync(join(root, path, 'pyvenv.cfg'))) return 'installed dependencies';
      if (existsSync(join(root, path, 'CACHEDIR.TAG'))) return 'generated output';
      return settings.foreign?.get(join(root, path));
    }
    if (type?.isSymbolicLink()) return reasonAgainstLink(path);
    return type && !type.isFile() ? 'not a regular file' : undefined;
  }

  /** A link is followed only to a file of this root that passes the gate itself. */
  function reasonAgainstLink(path: string): string | undefined {
    try {
      const target = pathWithin(realpathSync(root), realpathSync(join(root, path)));
      if (target === undefined) return 'link that leads outside the folder';
      if (statSync(join(root, target)).isDirectory()) return `link to the folder ${target || '.'}`;
      const reason = reasonAgainst(target);
      return reason && `link to a file that is left out (${reason})`;
    } catch {
      return 'broken link';
    }
  }

  /** The first step of a path that is left out. */
  function obstacle(path: string): Listed | undefined {
    const names = path.split('/');
    if (isAbsolute(path) || names.some((name) => /^\.{0,2}$/.test(name) || name.includes(sep) || name.includes('\0'))) {
      return { path, reason: 'outside the workspace' };
    }
    for (let depth = 1; depth <= names.length; depth++) {
      const step = names.slice(0, depth).join('/');
      const type = typeAt(join(root, step)) ?? (depth < names.length ? folderType : undefined);
      const reason = judge(step, type);
      if (reason) return { path: type?.isDirectory() ? `${step}/` : step, reason };
    }
    return undefined;
  }

  function reasonAgainst(path: string): string | undefined {
    return obstacle(path)?.reason;
  }

  function* walk(prefix: string): Generator<Listed> {
    let entries: Dirent[];
    try {
      entries = readdirSync(join(root, prefix), { withFileTypes: true });
    } catch (error) {
      yield { path: prefix, reason: unreadable(error) };
      return;
    }
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (isVersionControl(entry.name)) continue;
      const path = prefix + entry.name;
      const reason = judge(path, entry);
      if (!entry.isDirectory()) yield { path, reason };
      else if (reason) yield { path: `${path}/`, reason };
      else yield* walk(`${path}/`);
    }
  }

  function* list(path = ''): Generator<Listed> {
    if (!path) return yield* walk('');
    const type = typeAt(join(root, path));
    if (!type || path.split('/').some(isVersionControl)) return;
    const blocked = obstacle(path);
    if (blocked) yield blocked;
    else if (type.isDirectory()) yield* walk(`${path}/`);
    else yield { path };
  }

  return { list, reasonAgainst };
}

const folderType: EntryType = { isDirectory: () => true, isFile: () => false, isSymbolicLink: () => false };

export function unreadable(error: unknown): string {
  return `cannot be read (${(error as NodeJS.ErrnoException).code ?? 'unknown error'})`;
}

function splitPath(path: string): [prefix: string, name: string] {
  const nameStart = path.lastIndexOf('/') + 1;
  return [path.slice(0, nameStart), path.slice(nameStart)];
}

function typeAt(absolute: string): Stats | undefined {
  try {
    return lstatSync(absolute);
  } catch {
    return undefined;
  }
}
