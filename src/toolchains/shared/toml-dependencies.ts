// Reads the dependencies in TOML manifests and lockfiles.
import { listOf, parseToml, type Table, tableOf } from './project-files.ts';

type Reader = (text: string) => string[];

/** A file that does not parse counts as this one dependency, so that it cannot pass for one that has none. */
export const UNREADABLE = '(unreadable)';

export const fromToml =
  (read: (document: Table) => string[]): Reader =>
  (text) => {
    const document = parseToml(text);
    // The parser's tables have no prototype, so one that stands in place of a string could not be printed.
    return document ? read(structuredClone(document)) : [UNREADABLE];
  };

function fromTable(name: string, wanted: unknown): string[] {
  const { path: folder, workspace, version, git, rev, tag, branch, url, package: realName = name } = tableOf(wanted);
  // Poetry lists the version of Python among the dependencies.
  if (folder || workspace || name === 'python') return [];
  const source = [version, git, rev, tag, branch, url].filter(Boolean).join(' ');
  return [`${realName}@${typeof wanted === 'string' ? wanted : source}`];
}

/** Every table or list of dependencies, at any depth. `readItem` reads one string of a list. */
export function manifestPackages(readItem: Reader = (item) => [item]): Reader {
  const entries = (value: unknown): string[] => {
    if (Array.isArray(value)) return value.filter((item) => typeof item === 'string').flatMap(readItem);
    return Object.entries(tableOf(value)).flatMap(([name, wanted]) => {
      if (!Array.isArray(wanted)) return fromTable(name, wanted);
      // A list holds the requirements of a group, or Poetry's versions of one package for different platforms.
      return wanted.flatMap((item) => {
        if (typeof item === 'string') return readItem(item);
        return 'include-group' in tableOf(item) ? [] : fromTable(name, item);
      });
    });
  };
  const search = (table: Table): string[] =>
    Object.entries(table).flatMap(([key, value]) =>
      /dependencies$|^dependency-groups$/.test(key) ? entries(value) : search(tableOf(value)),
    );
  return fromToml(search);
}

/** The `[[package]]` tables of a lockfile whose source is wanted. */
export const lockedPackages = (isWanted: (source: unknown) => boolean): Reader =>
  fromToml((lock) =>
    listOf(lock.package)
      .map(tableOf)
      .flatMap(({ name, version, source }) => (isWanted(source) ? `${name}==${version}` : [])),
  );
