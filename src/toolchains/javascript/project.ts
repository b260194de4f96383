import type { ProjectSupport } from '../project.ts';
import { BARE_PATH, pathsIn, WITH_PROTOCOL } from '../shared/path-dependencies.ts';
import { events } from '../shared/runners/events.ts';
import { bun } from './bun-runner.ts';
import { dependencies } from './dependencies.ts';
import { detect, unreachedScripts } from './detect.ts';
import { formatter } from './formatter.ts';
import { freezePackageJson, scripts } from './freeze.ts';
import { install } from './install.ts';
import { scriptsOfSetup } from './install-scripts.ts';
import { machine } from './machine.ts';
import { withoutScripts } from './package-json.ts';
import { javascript } from './runner.ts';
import { mayBeSite, starts } from './start.ts';

export const project: ProjectSupport = {
  manifests: ['package.json'],
  detect,
  starts,
  formatter,
  mayBeSite,
  innerCommands: unreachedScripts,
  outranksMakefile: true,
  programs: ['npm', 'pnpm', 'yarn', 'bun'],
  runners: [javascript, events, bun],
  codeCheckers: { names: /(^|[\s/])(tsc|oxlint)(\s|$)/, reads: /\.([cm]?[jt]sx?|json|vue|svelte|astro)$/ },
  runnerNames: ['node:test', 'Vitest', 'Jest', 'Mocha', 'AVA', 'Bun'],
  freezers: { 'package.json': freezePackageJson },
  scripts,
  missingPackage: /Cannot find (?:module|package) ['"]?([@\w][\w@./-]*)/g,
  noise: /^\s*(at .*(node:|node_modules)|npm (error|ERR!|warn) (A complete log|$)|> |Node\.js v\d)/,
  taskRunners: /(^|\/)(turbo|nx|lerna)(\.js)? |(^|\/)pnpm(\.c?js)? (.* )?(-r|--recursive|--filter)\b/,
  outputFolders: ['node_modules'],
  generatedNames: /^node_modules$/,
  packageFolders: ['node_modules'],
  install,
  setupCode: { files: /(^|\/)\.yarn\/(releases|plugins)\//, scripts: { 'package.json': scriptsOfSetup } },
  pathDependencies: {
    files: /^(package\.json|pnpm-workspace\.yaml)$/,
    read: (text) => pathsIn(withoutScripts(text), [WITH_PROTOCOL, BARE_PATH]),
    leftOut: /(^|\/)\.npmrc$/,
    neededDotFiles: /^\.(yarn|pnp)/,
  },
  dependencies,
  ...machine,
};
