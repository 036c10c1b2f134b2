/** Ignore files, read as git reads them: the deepest file that mentions a path decides. */
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { decode } from './decode.ts';

/** The ignore files that hold for one folder, deepest first. */
export type IgnoreRules = { source: string; prefix: string; patterns: Ignore }[];

/** Git folds case where the file system usually does. */
const options = { ignorecase: process.platform === 'win32' || process.platform === 'darwin', allowRelativePaths: true };

/** The file that ignores this entry of the rules' folder. A folder's name ends in "/". */
export function ignoredBy(rules: IgnoreRules, name: string): string | undefined {
  for (const { source, prefix, patterns } of rules) {
    const { ignored, unignored } = patterns.test(prefix + name);
    if (ignored || unignored) return ignored ? source : undefined;
  }
  return undefined;
}

/** The same rules, for a subfolder that they let through. */
export function descend(rules: IgnoreRules, name: string): IgnoreRules {
  return rules.map(({ source, prefix, patterns }) => {
    const folder = `${prefix}${name}/`;
    // A deeper file has brought this folder back, so this file must stop ignoring everything in it.
    const reprieve = `!/${folder.replace(/[\\*?[\]]/g, '\\$&')}`;
    const kept = patterns.ignores(folder) ? ignore(options).add(patterns).add(reprieve) : patterns;
    return { source, prefix: folder, patterns: kept };
  });
}

export function withIgnoreFile(rules: IgnoreRules, file: string, source: string): IgnoreRules {
  const text = textOf(file);
  return text ? [{ source, prefix: '', patterns: ignore(options).add(text) }, ...rules] : rules;
}

/** What git applies at the top of a working tree before any .gitignore. Undefined for any other folder. */
export function repositoryRules(folder: string): IgnoreRules | undefined {
  const dotGit = join(folder, '.git');
  if (!existsSync(dotGit)) return undefined;
  const gitFolder = resolve(folder, /^gitdir: (.*)/.exec(textOf(dotGit))?.[1] ?? '.git');
  const common = resolve(gitFolder, textOf(join(gitFolder, 'commondir')).trim());
  const configHome = join(process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'git');
  const configs = [join(common, 'config'), join(homedir(), '.gitconfig'), join(configHome, 'config')];
  const named = /^\s*excludesfile\s*=\s*"?([^"\r\n]*[^"\s])/im.exec(configs.map(textOf).join('\n'))?.[1];
  const globalFile = named ? resolve(folder, named.replace(/^~/, homedir())) : join(configHome, 'ignore');
  return withIgnoreFile(
    withIgnoreFile([], globalFile, "git's global ignore file"),
    join(common, 'info', 'exclude'),
    '.git/info/exclude',
  );
}

/** The rules of the repository around a root. None if they ignore the root itself, since the user has asked for it. */
export function rulesAbove(opened: string): IgnoreRules {
  // A link to a folder has other parents than the folder.
  const root = existsSync(opened) ? realpathSync(opened) : opened;
  let folder = root;
  let rules: IgnoreRules | undefined;
  while (!(rules = repositoryRules(folder))) {
    if (dirname(folder) === folder) return [];
    folder = dirname(folder);
  }
  for (const name of relative(folder, root).split(sep).filter(Boolean)) {
    rules = withIgnoreFile(rules, join(folder, '.gitignore'), "a parent folder's .gitignore");
    if (ignoredBy(rules, `${name}/`)) return [];
    rules = descend(rules, name);
    folder = join(folder, name);
  }
  return rules;
}

function textOf(file: string): string {
  try {
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? decode(readFileSync(file)) : '';
  } catch {
    return '';
  }
}
