/** Packages, and the files that a scope takes in. */
import type { FileName } from '../protocol/engine.ts';
import type { Scope } from '../protocol/places.ts';
import type { Catalog } from './catalog.ts';

export interface Selection {
  fileIds: Set<number>;
  passages: number;
}

interface Manifest extends FileName {
  declares: string;
}

function manifests(catalog: Catalog): Manifest[] {
  const sql =
    'SELECT root, path, declares FROM files INDEXED BY manifests WHERE declares IS NOT NULL ORDER BY root, path';
  return catalog.memo('manifests', () => catalog.database.all<Manifest>(sql));
}

export function packageNames(catalog: Catalog): string[] {
  return [...new Set(manifests(catalog).map(({ declares }) => declares))].sort();
}

/** Gives the name in a file's nearest manifest. */
export function packageFinder(catalog: Catalog): (file: FileName) => string | undefined {
  const names = catalog.memo(
    'packages',
    () => new Map(manifests(catalog).map(({ root, path, declares }) => [`${root}\0${folderOf(path)}`, declares])),
  );
  return ({ root, path }) => {
    for (let folder = folderOf(path); ; folder = folderOf(folder)) {
      const name = names.get(`${root}\0${folder}`);
      if (name !== undefined || !folder) return name;
    }
  };
}

/** Undefined when the scope takes in every passage. */
export function select(catalog: Catalog, roots: string[], scope: Scope = {}): Selection | undefined {
  const path = (scope.path ?? '').replace(/^\.(\/|$)|\/+$/g, '');
  if (!scope.root && !path && !scope.package) return undefined;
  return catalog.memo(`scope ${JSON.stringify(scope)}`, () => {
    const packageOf = packageFinder(catalog);
    const homes = manifests(catalog).filter(({ declares }) => declares === scope.package);
    const folders =
      scope.package && !path
        ? homes.map((manifest) => ({ root: manifest.root, path: folderOf(manifest.path) }))
        : roots.map((root) => ({ root, path }));
    const selection = { fileIds: new Set<number>(), passages: 0 };
    for (const folder of folders.filter(({ root }) => root === (scope.root ?? root))) {
      for (const file of catalog.filesUnder<FileName & { id: number; passages: number }>(
        folder,
        'id, root, path, passages',
      )) {
        if (selection.fileIds.has(file.id) || (scope.package && packageOf(file) !== scope.package)) continue;
        selection.fileIds.add(file.id);
        selection.passages += file.passages;
      }
    }
    return selection.passages === catalog.totals().passages ? undefined : selection;
  });
}

function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}
