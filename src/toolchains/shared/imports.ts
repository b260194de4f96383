// What a language needs to work out which files an import means.

import path from 'node:path';
import type { Node, Source } from './syntax/source.ts';

/** A path as an import may spell it: without an extension or a last part that can be left out. */
export const importStemOf = (file: string): string =>
  file.replace(/\.([cm]?[jt]sx?|py)$/, '').replace(/\/(index|__init__)$/, '');

/** The files of one tree. */
export class FileIndex {
  /** Files by each ending of their path without its extension. A whole path starts with a slash. */
  private readonly byEnding = new Map<string, string[]>();
  private readonly byFolder = new Map<string, string[]>();

  constructor(
    private readonly files: readonly string[],
    /** The folder of each package of the repository, by the name under which it is imported. */
    readonly packages: ReadonlyMap<string, string>,
  ) {
    const add = (map: Map<string, string[]>, key: string, file: string): unknown =>
      map.get(key)?.push(file) ?? map.set(key, [file]);
    for (const file of files) {
      const stem = importStemOf(`/${file}`);
      const parts = stem.split('/');
      for (const start of parts.keys()) add(this.byEnding, parts.slice(start).join('/'), file);
      add(this.byFolder, path.posix.dirname(file), file);
    }
  }

  /** The package with which an import starts, and the rest of the import. */
  packageOf(specifier: string): { folder: string; rest: string } | null {
    const parts = specifier.split('/');
    for (let end = parts.length; end > 0; end--) {
      const folder = this.packages.get(parts.slice(0, end).join('/'));
      if (folder) return { folder, rest: parts.slice(end).join('/') };
    }
    return null;
  }

  /** The files whose stem ends in these whole path segments. */
  ending(ending: string): string[] {
    return this.byEnding.get(ending) ?? [];
  }

  /** The files directly in a folder. */
  in(folder: string): string[] {
    return this.byFolder.get(folder) ?? [];
  }

  /** The files directly in each folder whose path ends in these whole segments. */
  inFoldersEnding(ending: string): string[] {
    return [...this.byFolder].flatMap(([folder, files]) => (`/${folder}`.endsWith(`/${ending}`) ? files : []));
  }

  /** The files at any depth in a folder. */
  under(folder: string): string[] {
    return this.files.filter((file) => folder === '.' || file.startsWith(`${folder}/`));
  }
}

export const topLevelImports = ({ root }: Source): Node[] =>
  root.namedChildren.filter(({ type }) => type.startsWith('import_'));

/** The links for a file that sees all the other files of a group, and that they all see. */
export const sharingNames = (file: string, group: string): [user: string, used: string][] => [
  [file, group],
  [group, file],
];
