// Reads the dependencies in TOML manifests and lockfiles.
import { listOf, parseToml, type Table, tableOf } from './project-files.ts';

type Reader = (text: string) => string[];

/** A file that does not parse counts as one unknown dependency, so that the auditor says what is wrong with it. */
const fromToml =
  (read: (document: Table) => string[]): Reader =>
  (text) => {
    const document = parseToml(text);
    return document ? read(document) : ['(unreadable)'];
  };

/** Every table or list of dependencies, at any depth. `readItem` reads one string of a list. */
export function manifestPackages(readItem: Reader = (item) => [item]): Reader {
  const entries = (value: unknown): string[] => {
    if (Array.isArray(value)) return value.filter((item) => typeof item === 'string').flatMap(readItem);
    return Object.entries(tableOf(value)).flatMap(([name, wanted]) => {
      if (Array.isArray(wanted)) return entries(wanted);
      const { path: folder, workspace, version, git, rev } = tableOf(wanted);
      // Poetry lists the version of Python among the dependencies.
      if (folder || workspace || name === 'python') return [];
      return `${name}@${typeof wanted === 'string' ? wanted : [version, git, rev].filter(Boolean).join(' ')}`;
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
