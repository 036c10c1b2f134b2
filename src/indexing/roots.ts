/** A workspace's folders, each behind its gate. */
import { join, posix } from 'node:path';
import { openGate, type Gate, type GateSettings } from '../documents/gate.ts';
import { pathWithin, settingsJudge } from '../documents/pathSettings.ts';
import type { FileName } from '../protocol/engine.ts';

export class Roots {
  readonly paths: string[];
  /** Another window or the command line may index, under its own settings, what these leave out. */
  readonly isExcluded: (file: FileName) => boolean;
  private readonly settings: GateSettings;

  constructor(paths: string[], home: string, settings: GateSettings = {}) {
    this.paths = [...new Set(paths)];
    const foreign = new Map(this.paths.map((root) => [join(root, '.'), 'indexed as a workspace folder of its own']));
    for (const own of ['.', 'indexes', 'vectors']) foreign.set(join(home, own), "Footnote's own data");
    const judges = new Map(this.paths.map((root) => [root, settingsJudge(root, settings)]));
    this.isExcluded = ({ root, path }) => judges.get(root)?.(path) !== undefined;
    this.settings = { ...settings, foreign };
  }

  /** Each root, as a target to scan. */
  everything(): FileName[] {
    return this.paths.map((root) => ({ root, path: '' }));
  }

  /** Gates as the ignore files stand now. Undefined for a folder that is no root. */
  gates(): (root: string) => Gate | undefined {
    const gates = new Map(this.paths.map((root) => [root, openGate(root, this.settings)]));
    return (root) => gates.get(root);
  }

  /** In the innermost root that holds it. */
  locate(absolute: string): FileName | undefined {
    const names = this.paths.flatMap((root) => {
      const path = pathWithin(root, absolute);
      return path === undefined ? [] : { root, path };
    });
    return names.sort((a, b) => a.path.length - b.path.length)[0];
  }

  /** What to scan for these changed paths, with nothing inside anything else. */
  targetsFor(changed: string[]): FileName[] {
    const byRoot = Map.groupBy(
      changed.flatMap((absolute) => this.locate(absolute) ?? []),
      ({ root }) => root,
    );
    return [...byRoot].flatMap(([root, files]) => {
      const paths = new Set(files.flatMap(({ path }) => affectedBy(path) ?? []));
      const isCovered = (path: string): boolean =>
        path !== '' && (paths.has(parentOf(path)) || isCovered(parentOf(path)));
      return [...paths].filter((path) => !isCovered(path)).map((path) => ({ root, path }));
    });
  }
}

/** An ignore file affects its whole folder, and so does a switch of branch. The rest of .git affects nothing. */
function affectedBy(path: string): string | undefined {
  const folder =
    /^(?:(.*)\/)?(?:\.(?:git|footnote)ignore|pyvenv\.cfg|CACHEDIR\.TAG|\.git\/(?:HEAD|info\/exclude))$/.exec(path);
  if (folder) return folder[1] ?? '';
  return /(^|\/)\.git(\/|$)/.test(path) ? undefined : path;
}

function parentOf(path: string): string {
  return posix.parse(path).dir;
}
