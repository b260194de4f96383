import type { Commands } from '../../core/config/config.ts';
import { type Detector, parseToml, type Sources, type Table, valueAt } from '../shared/project-files.ts';

/** Whether a manifest, or one of its `[target.*]` or `[workspace]` tables, names a dependency. */
function hasDependencies(manifest: Table | null): boolean {
  const tables = [manifest, manifest?.workspace, ...Object.values(manifest?.target ?? {})];
  const kinds = ['dependencies', 'dev-dependencies', 'build-dependencies'];
  return tables.some((table) => kinds.some((kind) => Object.keys(valueAt(table, kind) ?? {}).length > 0));
}

export const detect: Detector = async ({ files, has, read }) => {
  if (!has('Cargo.toml')) return null;
  const manifest = parseToml(await read('Cargo.toml'));
  const all = manifest?.workspace ? ' --workspace' : '';
  const hasClippy =
    ['clippy.toml', '.clippy.toml'].some(has) ||
    ['lints.clippy', 'workspace.lints.clippy'].some((key) => valueAt(manifest, key));
  const members = manifest?.workspace ? files.filter((file) => file.endsWith('/Cargo.toml')) : [];
  const manifests = [manifest, ...(await Promise.all(members.map(read))).map(parseToml)];
  return {
    // Only set-up has the network.
    setup: has('Cargo.lock') || manifests.some(hasDependencies) ? 'cargo fetch' : undefined,
    build: `cargo build${all}`,
    lint: hasClippy ? `cargo clippy${all} --all-targets` : undefined,
    test: `cargo test${all}`,
  };
};

/** The commands of a workspace cover all of its members. */
export const innerCommands = async ({ read }: Sources): Promise<Commands | null> =>
  parseToml(await read('Cargo.toml'))?.workspace ? {} : null;
