import { type Detector, parseToml, valueAt } from './ecosystem.ts';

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

export const cargo: Detector = async ({ has, read }) => {
  if (!has('Cargo.toml')) return null;
  const manifest = parseToml(await read('Cargo.toml'));
  const all = manifest?.workspace ? ' --workspace' : '';
  const hasClippy =
    ['clippy.toml', '.clippy.toml'].some(has) ||
    ['lints.clippy', 'workspace.lints.clippy'].some((key) => valueAt(manifest, key));
  return {
    setup: has('Cargo.lock') ? 'cargo fetch' : undefined,
    build: `cargo build${all}`,
    lint: hasClippy ? `cargo clippy${all} --all-targets` : undefined,
    test: `cargo test${all}`,
  };
};
