// A manifest holds both dependencies, which a change may edit, and settings that judge the change, which it may not.
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'smol-toml';
import { type PackageJson, parsePackageJson } from '../javascript/package-json.ts';
import { parseToml, type Table, valueAt } from './project-files.ts';

/**
 * The new manifest with the old one's settings, or null if that changes nothing. A missing manifest is null.
 * `oldFiles` are the files that were in its folder before.
 */
type Freezer = (old: string | null, now: string | null, oldFiles: readonly string[]) => string | null;

const NODE_SETTINGS = ['jest', 'mocha', 'ava', 'c8', 'nyc', 'eslintConfig', 'eslintIgnore', 'prettier', 'xo', 'babel'];

const PYTHON_TOOLS = 'pytest coverage tox ruff mypy pyright basedpyright ty pylint flake8 black isort poe taskipy';
const PYTHON_SETTINGS = [
  ...PYTHON_TOOLS.split(' ').map((tool) => `tool.${tool}`),
  'tool.pdm.scripts',
  'project.entry-points.pytest11',
];

const TARGET_SETTINGS = ['test', 'doctest', 'harness', 'required-features'];
const CARGO_SETTINGS = [
  'lints',
  'workspace.lints',
  'package.autotests',
  ...['dev', 'test'].flatMap((name) => [`profile.${name}.debug-assertions`, `profile.${name}.overflow-checks`]),
];

const packageJson: Freezer = (oldText, nowText) => {
  const old = parsePackageJson(oldText);
  const now = parsePackageJson(nowText);
  if (!old || !now) return null;
  const isNewHook = (name: string): boolean =>
    Object.hasOwn(old.scripts ?? {}, /^(?:pre|post)(.+)/.exec(name)?.[1] ?? '');
  const added = Object.entries(now.scripts ?? {}).filter(([name]) => !isNewHook(name) || old.scripts?.[name]);
  const kept = Object.entries(old.scripts ?? {}).filter(([, script]) => !String(script).includes('no test specified'));
  const merged: PackageJson = { ...now, ...(old.scripts && { scripts: Object.fromEntries([...added, ...kept]) }) };
  for (const key of NODE_SETTINGS) merged[key] = old[key];
  return JSON.stringify(merged) === JSON.stringify(now) ? null : `${JSON.stringify(merged, null, 2)}\n`;
};

const pyproject: Freezer = (oldText, nowText, oldFiles) => {
  // A new file can still hold settings for code that was there.
  if (oldText === null && !oldFiles.some((file) => file.endsWith('.py'))) return null;
  const old = parseToml(oldText ?? '');
  const now = parseToml(nowText ?? '');
  return old && now && restore(old, now, PYTHON_SETTINGS) ? `${stringify(now)}\n` : null;
};

const cargoToml: Freezer = (oldText, nowText, oldFiles) => {
  const old = parseToml(oldText);
  const now = parseToml(nowText);
  if (!old || !now) return null;
  const targetsOf = (manifest: Table, kind: string): Table[] => (Array.isArray(manifest[kind]) ? manifest[kind] : []);
  const hadLibrary = old.lib || oldFiles.includes('src/lib.rs');
  const settings = [...CARGO_SETTINGS, ...(hadLibrary ? TARGET_SETTINGS.map((key) => `lib.${key}`) : [])];
  const edits = ['test', 'bin'].flatMap((kind) =>
    targetsOf(now, kind).map((target) => {
      const before = targetsOf(old, kind).find(({ name }) => name === target.name);
      const sources = kind === 'test' ? [`tests/${target.name}.rs`] : ['src/main.rs', `src/bin/${target.name}.rs`];
      const wasImplied = (target.path ? [target.path] : sources).some((file) => oldFiles.includes(String(file)));
      return (before || wasImplied) && restore(before ?? {}, target, TARGET_SETTINGS);
    }),
  );
  return restore(old, now, settings) || edits.includes(true) ? `${stringify(now)}\n` : null;
};

export const FREEZERS = new Map([
  ['package.json', packageJson],
  ['pyproject.toml', pyproject],
  ['Cargo.toml', cargoToml],
]);

/** Gives these dotted keys of `now` their old values. Returns whether any differed. */
export function restore(old: Table, now: Table, keys: readonly string[]): boolean {
  const edited = keys.filter((key) => !isDeepStrictEqual(valueAt(old, key), valueAt(now, key)));
  for (const key of edited) {
    const names = key.split('.');
    const last = names.pop() ?? '';
    const owner = names.reduce((table, name) => {
      if (typeof table[name] !== 'object') table[name] = {};
      return table[name] as Table;
    }, now);
    if (valueAt(old, key) === undefined) delete owner[last];
    else owner[last] = valueAt(old, key);
  }
  return edited.length > 0;
}
