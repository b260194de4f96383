// The outside packages that a manifest or a lockfile names, each with its version or range.
import path from 'node:path';
import { parse as parseToml, TomlError } from 'smol-toml';
import { parsePackageJson } from '../../javascript/package-json.ts';

export type Ecosystem = 'node' | 'python' | 'go' | 'rust';
type Table = Record<string, unknown>;

export const tableOf = (value: unknown): Table => (typeof value === 'object' && value !== null ? (value as Table) : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const captures = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, part = '']) => part);

const LOCAL = /(^|@)(file:|link:|workspace:|portal:|root:|\.{1,2}\/|\/)|@patch:.*builtin/;
const isOutside = (entry: string): boolean => !LOCAL.test(entry.replace(/^\//, ''));

function packageJson(text: string): string[] {
  const manifest = parsePackageJson(text) ?? {};
  const sections = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies', 'resolutions'];
  const flat = (table: unknown): string[] =>
    Object.entries(tableOf(table)).flatMap(([name, range]) =>
      typeof range === 'string' ? `${name}@${range}` : flat(range),
    );
  return [...sections.map((name) => manifest[name]), manifest.overrides, tableOf(manifest.pnpm).overrides]
    .flatMap(flat)
    .filter(isOutside);
}

function packageLock(text: string): string[] {
  const entries = (table: unknown): [string, Table][] =>
    Object.entries(tableOf(table)).map(([name, entry]) => [name, tableOf(entry)]);
  const nested = (table: unknown): [string, Table][] =>
    entries(table).flatMap(([name, entry]) => [[name, entry] as [string, Table], ...nested(entry.dependencies)]);
  const lock = parsePackageJson(text) ?? {};
  const installed = lock.packages
    ? entries(lock.packages).filter(([place]) => place.includes('node_modules/'))
    : nested(lock.dependencies);
  return installed
    .filter(([, { link, resolved }]) => !link && !String(resolved).startsWith('file:'))
    .map(([place, { name, version }]) => `${name ?? place.split('node_modules/').at(-1)}@${version}`)
    .filter(isOutside);
}

/** A file that does not parse counts as one unknown dependency, so that the auditor says what is wrong with it. */
const toml =
  (read: (document: Table) => string[]) =>
  (text: string): string[] => {
    try {
      return read(parseToml(text));
    } catch (error) {
      if (error instanceof TomlError) return ['(unreadable)'];
      throw error;
    }
  };

/** Every table or list of dependencies, at any depth: Cargo's targets, Poetry's groups, Python's extras. */
function tomlDependencies(table: Table): string[] {
  const entries = (value: unknown): string[] => {
    if (Array.isArray(value)) return value.filter((item) => typeof item === 'string').flatMap(requirements);
    return Object.entries(tableOf(value)).flatMap(([name, wanted]) => {
      if (Array.isArray(wanted)) return entries(wanted);
      const { path: folder, workspace, version, git, rev } = tableOf(wanted);
      if (folder || workspace || name === 'python') return [];
      return `${name}@${typeof wanted === 'string' ? wanted : [version, git, rev].filter(Boolean).join(' ')}`;
    });
  };
  return Object.entries(table).flatMap(([key, value]) =>
    /dependencies$|^dependency-groups$/.test(key) ? entries(value) : tomlDependencies(tableOf(value)),
  );
}

const requirements = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.replace(/(^|\s)(#|--hash).*|[\s\\]/g, '').replace(/^-e/, ''))
    .filter((line) => /^\w/.test(line) && !/(^|@)file:/.test(line));

const lockedPackages = (isWanted: (source: unknown) => boolean): ((text: string) => string[]) =>
  toml((lock) =>
    listOf(lock.package)
      .map(tableOf)
      .flatMap(({ name, version, source }) => (isWanted(source) ? `${name}==${version}` : [])),
  );

function pipfileLock(text: string): string[] {
  const lock = parsePackageJson(text) ?? {};
  return Object.entries({ ...tableOf(lock.develop), ...tableOf(lock.default) }).flatMap(([name, entry]) =>
    tableOf(entry).version ? `${name}${tableOf(entry).version}` : [],
  );
}

function goMod(text: string): string[] {
  const local = captures(text, /(\S+)(?: v\S+)? => [./]/g);
  const required = text.replace(/^(exclude|retract) (\([^)]*\)|.*)/gm, '');
  return captures(required, /(\S+\.\S+ v\d\S*)/g).filter((entry) => !local.includes(entry.replace(/ .*/, '')));
}

const READERS: [RegExp, Ecosystem, (text: string) => string[]][] = [
  [/^package\.json$/, 'node', packageJson],
  [/^(package-lock|npm-shrinkwrap)\.json$/, 'node', packageLock],
  [/^pnpm-lock\.yaml$/, 'node', (text) => captures(text, /^ {2}'?(\S+?[@/]\d[^\s(':]*)\S*:/gm).filter(isOutside)],
  [/^yarn\.lock$/, 'node', (text) => captures(text, /^ {2}(?:resolved|resolution:) "(.+)"/gm).filter(isOutside)],
  [/^bun\.lock$/, 'node', (text) => captures(text, /": \["([^"]+@[^"]+)"/g).filter(isOutside)],
  [/^bun\.lockb$/, 'node', (text) => text.match(/[\w.-]{1,200}\.tgz/g) ?? []],
  [/^requirements.*\.txt$/, 'python', requirements],
  [/^pyproject\.toml$/, 'python', toml(tomlDependencies)],
  [/^uv\.lock$/, 'python', lockedPackages((source) => 'registry' in tableOf(source))],
  [/^poetry\.lock$/, 'python', lockedPackages((source) => !/directory|file/.test(String(tableOf(source).type)))],
  [/^Pipfile\.lock$/, 'python', pipfileLock],
  [/^go\.mod$/, 'go', goMod],
  [/^Cargo\.toml$/, 'rust', toml(tomlDependencies)],
  [/^Cargo\.lock$/, 'rust', lockedPackages(Boolean)],
];

/** Null for a file that declares no dependencies of its own, such as go.sum. */
export function declaredIn(file: string, text: string): { ecosystem: Ecosystem; packages: string[] } | null {
  const reader = READERS.find(([name]) => name.test(path.basename(file)));
  return reader ? { ecosystem: reader[1], packages: reader[2](text) } : null;
}
