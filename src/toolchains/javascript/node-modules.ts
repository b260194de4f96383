// When a node_modules folder can be copied from one checkout to another, and what must be done after the copy.
import fs from 'node:fs';
import path from 'node:path';
import { isTestFile } from '../../core/checks/file-roles.ts';
import { listFolder, parseJson } from '../../system/files.ts';
import { findUnsafeSegment, readWithin } from '../../system/within.ts';
import type { InstallCopying, UpdateCheck } from '../project.ts';
import { tableOf } from '../shared/project-files.ts';
import { INSTALL_SCRIPTS } from './install-scripts.ts';
import { type PackageJson, parsePackageJson } from './package-json.ts';

const PLAIN_INSTALL = /^(npm|pnpm|yarn|bun)( (ci|install|i))?( --[\w=-]+)*$/;
const INSTALL_STEP = /^(cd .+|(npm|pnpm|yarn|bun)( --?\S+( \S+)?)* (ci|install|i)( --?\S+( [\w./]\S*)?)*|yarn)$/;

export const nodeModules: InstallCopying = {
  folder: 'node_modules',
  programs: ['node', 'npm', 'pnpm', 'yarn', 'bun'],
  split,
  updateCheck,
  commandAfterCopy: ownInstallScripts,
  holdsProjectCode: (install, checkout, files) =>
    files.some(
      (file) => path.basename(file) === 'package.json' && !isTestFile(file) && installsSources(install, checkout, file),
    ),
  relocate(entry, origin, checkout) {
    if (!findUnsafeSegment(checkout, `${entry}/.bin`))
      repointLaunchers(path.join(checkout, entry, '.bin'), origin, checkout);
  },
  linksToStore: (install) => /\b(pnpm|bun)\b/.test(install),
  refersToCaches: (install) => /\b(pnpm|yarn)\b/.test(install),
};

/** Whether every step of the command is a package manager's install, or a `cd` before one. */
function onlyInstalls(command: string): boolean {
  const steps = command.split(' && ').map((step) => step.replace(/^[({ ]+|[;}) ]+$/g, ''));
  return steps.every((step) => !/[|;&\n`$]/.test(step) && (PLAIN_INSTALL.test(step) || INSTALL_STEP.test(step)));
}

function split(command: string): [install: string, rest?: string] | null {
  if (onlyInstalls(command)) return [command];
  const [install = '', ...later] = command.split(' && ');
  return PLAIN_INSTALL.test(install) && !/[|;\n]/.test(command) ? [install, later.join(' && ')] : null;
}

function updateCheck(install: string, checkout: string): UpdateCheck | null {
  const flags = /^npm (?:install|i)((?: --[\w=-]+)*)$/.exec(install)?.[1];
  const { dependencies, devDependencies } = parsePackageJson(readWithin(checkout, 'package.json')) ?? {};
  // A package from git or a URL can change and keep its version.
  const isFromElsewhere = (source: unknown): boolean => /^(?!npm:|file:).*[:/]/.test(String(source));
  if (
    flags === undefined ||
    Object.values({ ...Object(dependencies), ...Object(devDependencies) }).some(isFromElsewhere)
  )
    return null;
  return {
    command: `npm update${flags} --dry-run --ignore-scripts --json`,
    findsNone(stdout) {
      // npm lists the differences before its report. In a copied folder it may replace a package by the same version.
      const same = stdout.match(/^change \S+ (\S+) => \1$/gm) ?? [];
      const { added, removed, changed } = tableOf(parseJson(stdout.slice(stdout.search(/^\{/m))));
      return added === 0 && removed === 0 && changed === same.length;
    },
  };
}

/** Whether what was installed for this package may hold the project's code, which the next commit can change. */
function installsSources(command: string, checkout: string, file: string): boolean {
  const manifest = parsePackageJson(readWithin(checkout, file)) ?? {};
  const isRerun = file === 'package.json' && ownInstallScripts(command, checkout) !== '';
  const runsScripts = !command.includes('--ignore-scripts') && installScripts(manifest).length > 0;
  if ((runsScripts && !isRerun) || /"injected":true/.test(JSON.stringify(manifest))) return true;
  // npm links a `file:` folder, and the other managers copy it.
  const needs = Object.entries({ ...Object(manifest.dependencies), ...Object(manifest.devDependencies) });
  return needs.some(([name, source]) => {
    if (!/^(file:|\.\.?\/)(?!.*\.(tgz|tar\.gz)$)/.test(String(source))) return false;
    const places = [path.dirname(file), '.'].map((folder) => path.join(checkout, folder, 'node_modules', name));
    const installed = places.find((place) => fs.existsSync(place));
    return !installed || path.relative(checkout, fs.realpathSync(installed)).includes('node_modules');
  });
}

/** An install also runs the project's own scripts, which may build from the sources. */
function ownInstallScripts(command: string, checkout: string): string {
  const manager = PLAIN_INSTALL.exec(command)?.[1];
  if (!manager || command.includes('--ignore-scripts')) return '';
  const names = installScripts(parsePackageJson(readWithin(checkout, 'package.json')) ?? {});
  return names.map((name) => `${manager} run ${name}`).join(' && ');
}

/** `run install` brings its own pre and post scripts with it. */
const installScripts = ({ scripts = {} }: PackageJson): string[] =>
  INSTALL_SCRIPTS.filter((name) => scripts[name] && !(scripts.install && /^(pre|post)install/.test(name)));

/** pnpm's launchers name the checkout that they were made in, and would load modules from there. */
function repointLaunchers(bin: string, origin: string, checkout: string): void {
  for (const file of listFolder(bin).map((name) => path.join(bin, name))) {
    const text = fs.lstatSync(file).isFile() ? fs.readFileSync(file, 'utf8') : '';
    if (text.startsWith('#!') && text.includes(origin))
      fs.writeFileSync(
        file,
        text.replaceAll(origin, () => checkout),
      );
  }
}
