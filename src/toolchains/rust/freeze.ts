import { stringify } from 'smol-toml';
import type { Freezer } from '../project.ts';
import { parseToml, restore, stringsIn, type Table } from '../shared/project-files.ts';
import { featuresOf } from './features.ts';

const TARGET_SETTINGS = ['test', 'doctest', 'harness', 'required-features'];
const CARGO_SETTINGS = [
  'lints',
  'workspace.lints',
  'package.autotests',
  ...['dev', 'test'].flatMap((name) => [`profile.${name}.debug-assertions`, `profile.${name}.overflow-checks`]),
];

export const freezeCargoToml: Freezer = (oldText, nowText, oldFiles) => {
  const old = parseToml(oldText);
  const now = parseToml(nowText);
  if (!old || !now) return null;
  const targetsOf = (manifest: Table, kind: string): Table[] => (Array.isArray(manifest[kind]) ? manifest[kind] : []);
  const hadLibrary = old.lib || oldFiles.includes('src/lib.rs');
  const settings = [...CARGO_SETTINGS, ...(hadLibrary ? TARGET_SETTINGS.map((key) => `lib.${key}`) : [])];
  const edits = ['test', 'bin'].flatMap((kind) =>
    targetsOf(now, kind).map((target) => {
      const before = targetsOf(old, kind).find(({ name }) => name === target.name);
      const [own] = stringsIn([target.name]);
      const sources = kind === 'test' ? [`tests/${own}.rs`] : ['src/main.rs', `src/bin/${own}.rs`];
      const wasImplied = oldFiles.some((file) => (target.path ? file === target.path : sources.includes(file)));
      return (before || wasImplied) && restore(withoutRemovedFeatures(before ?? {}, now), target, TARGET_SETTINGS);
    }),
  );
  return restore(old, now, settings) || edits.includes(true) ? `${stringify(now)}\n` : null;
};

/** Cargo skips a target that requires a feature which is gone. A name with a slash is a dependency's feature. */
function withoutRemovedFeatures(target: Table, manifest: Table): Table {
  const required = stringsIn(target['required-features']).filter(
    (name) => name.includes('/') || featuresOf(manifest).includes(name),
  );
  return { ...target, 'required-features': required.length > 0 ? required : undefined };
}
