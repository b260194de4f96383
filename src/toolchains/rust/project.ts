import type { ProjectSupport } from '../project.ts';
import { BARE_PATH, PATH_KEY, pathsIn, WITH_PROTOCOL } from '../shared/path-dependencies.ts';
import { dependencies } from './dependencies.ts';
import { detect, innerCommands } from './detect.ts';
import { freezeCargoToml } from './freeze.ts';
import { machine } from './machine.ts';
import { nextest } from './nextest.ts';
import { precompiling } from './precompiling.ts';
import { cargo } from './runner.ts';
import { starts } from './start.ts';

export const project: ProjectSupport = {
  manifests: ['Cargo.toml'],
  detect,
  starts,
  formatter: async ({ has }, tasks) =>
    has('rustfmt.toml') || has('.rustfmt.toml') || /\b(cargo (\+\S+ )?fmt|rustfmt)\b/.test(tasks)
      ? { command: 'cargo fmt --all --', files: /\.rs$/ }
      : null,
  innerCommands,
  programs: ['cargo'],
  codeCheckers: { names: /(^|[\s/])cargo (clippy|fmt)(\s|$)/, reads: /\.rs$/ },
  runners: [cargo, nextest],
  runnerNames: ['Cargo', 'cargo-nextest'],
  freezers: { 'Cargo.toml': freezeCargoToml },
  outputFolders: ['target'],
  compilerFolder: 'target',
  generatedNames: /^target$/,
  install: { withNewDependencies: (name, _old, now) => (['Cargo.toml', 'Cargo.lock'].includes(name) ? now : null) },
  setupCode: { files: /(^|\/)(\.cargo\/|rust-toolchain(\.toml)?$)/, onlyData: /(^|\/)Cargo\.(toml|lock)$/ },
  precompiling,
  pathDependencies: {
    files: /^Cargo\.toml$/,
    read: (text) => pathsIn(text, [WITH_PROTOCOL, PATH_KEY, BARE_PATH]),
    leftOut: /^target$/,
  },
  dependencies,
  ...machine,
};
