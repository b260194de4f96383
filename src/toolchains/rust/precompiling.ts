import type { Precompiling } from '../project.ts';

const PLAIN_COMMAND = /^cargo (build|check|clippy|test|nextest run)((?: (?!-- )[\w=,./-]+)*)(?: -- .*)?$/;

export const precompiling: Precompiling = {
  folder: 'target',
  lockfile: 'Cargo.lock',
  hasDependencies: (lock) => /^source = /m.test(lock),
  settingsFiles: /(^|\/)(Cargo\.toml|\.cargo\/config(\.toml)?|rust-toolchain(\.toml)?)$/,
  // A package from elsewhere has its source on the next line of the lockfile.
  withoutOwnVersion: (text) =>
    text.replace(/^(\[\[?(?:workspace\.)?package]]?\r?\n(?:[^[\n].*\n)*?)version = .*\n(?!source = )/gm, '$1'),
  sources: /\.rs$/,
  stub: 'fn main() {}\n',
  versionCommand: 'cargo --version',
  command(commands) {
    const steps = commands.flatMap((line) => {
      const [, action, options] = PLAIN_COMMAND.exec(line) ?? [];
      return action ? `cargo ${action}${options}${/test/.test(action) ? ' --no-run' : ''}` : [];
    });
    return steps.length > 0 ? steps.join('; ') : null;
  },
};
