// What Loki knows of the commands and files of JavaScript's package managers.
import { isLockfile, isManifest } from '../../core/checks/file-roles.ts';

const PLAIN_INSTALL = /^(npm|pnpm|yarn|bun)( (ci|install|i))?( --[\w=-]+)*$/;
const INSTALL_STEP = /^(cd .+|(npm|pnpm|yarn|bun)( --?\S+( \S+)?)* (ci|install|i)( --?\S+( [\w./]\S*)?)*|yarn)$/;
const STEERS_INSTALL =
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|\.pnpmfile\.[cm]js|bunfig\.toml|binding\.gyp|patches\/.*|.*\.(tgz|tar\.gz|prisma))$/;

/** The package manager, if the command is its install and nothing else. */
export const managerOf = (command: string): string | undefined => PLAIN_INSTALL.exec(command)?.[1];

/** Whether every step of the command is a package manager's install, or a `cd` before one. */
export function onlyInstalls(command: string): boolean {
  const steps = command.split(' && ').map((step) => step.replace(/^[({ ]+|[;}) ]+$/g, ''));
  return steps.every((step) => !/[|;&\n`$]/.test(step) && (PLAIN_INSTALL.test(step) || INSTALL_STEP.test(step)));
}

/** Splits a set-up command into a first install, which can be cached, and the steps that follow it. */
export function stepsOfSetup(command: string): [install: string, rest?: string] {
  const [install = '', ...later] = command.split(' && ');
  const isOneStep = !PLAIN_INSTALL.test(install) || /[|;\n]/.test(command) || onlyInstalls(command);
  return isOneStep ? [command] : [install, later.join(' && ')];
}

/** An install looks for these files, so adding one changes it as much as editing one does. */
export const steersInstall = (file: string): boolean =>
  isManifest(file) || isLockfile(file) || STEERS_INSTALL.test(file);
