import { type Detector, parseToml, type Table, valueAt } from './project-files.ts';

export const go: Detector = async ({ files, has }) => {
  if (!has('go.mod')) return null;
  const hasLinter = files.some((file) => /^\.golangci\.(ya?ml|toml|json)$/.test(file));
  return {
    setup: has('go.sum') ? 'go mod download' : undefined,
    // Without -o, a lone main package would leave its program in the checkout.
    build: 'go build -o /dev/null ./...',
    lint: hasLinter ? 'golangci-lint run' : undefined,
    test: 'go test ./...',
  };
};

/** Whether a manifest, or one of its `[target.*]` or `[workspace]` tables, names a dependency. */
function hasDependencies(manifest: Table | null): boolean {
  const tables = [manifest, manifest?.workspace, ...Object.values(manifest?.target ?? {})];
  const kinds = ['dependencies', 'dev-dependencies', 'build-dependencies'];
  return tables.some((table) => kinds.some((kind) => Object.keys(valueAt(table, kind) ?? {}).length > 0));
}

export const cargo: Detector = async ({ files, has, read }) => {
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
