import path from 'node:path';
import { parse, YAMLError } from 'yaml';
import type { Commands } from '../../core/config/config.ts';
import { matcher } from '../../core/paths.ts';
import { type Detector, type Sources, stringsIn, valueAt } from '../shared/project-files.ts';
import { inFolder, joinCommands } from '../shared/shell.ts';
import { type PackageJson, parsePackageJson } from './package-json.ts';
import { STEPS, type Step, scriptsFor } from './scripts.ts';

const MANAGERS = {
  pnpm: { locks: ['pnpm-lock.yaml'], locked: 'pnpm install --frozen-lockfile', loose: 'pnpm install --no-lockfile' },
  yarn: { locks: ['yarn.lock'], locked: 'yarn install --frozen-lockfile', loose: 'yarn install --no-lockfile' },
  bun: { locks: ['bun.lock', 'bun.lockb'], locked: 'bun install --frozen-lockfile', loose: 'bun install --no-save' },
  npm: {
    locks: ['package-lock.json', 'npm-shrinkwrap.json'],
    locked: 'npm ci',
    loose: 'npm install --no-package-lock',
  },
};
type Manager = keyof typeof MANAGERS;

const BERRY = { locks: ['yarn.lock'], locked: 'yarn install --immutable', loose: 'yarn install --no-immutable' };
const NEEDS_INSTALL = ['dependencies', 'devDependencies', 'optionalDependencies', 'workspaces'];

/** A script that runs the scripts of a workspace's packages. */
const RUNS_PACKAGES = /\b(turbo|nx|lerna|workspaces)\b|\s(-ws|-r|--recursive)(\s|$)/;

function commandFor(manager: Manager, manifest: PackageJson, step: Step): string | undefined {
  const callOf = (script: string): string =>
    script === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${script}`;
  return joinCommands(scriptsFor(manifest, step).map(callOf), false);
}

export const detect: Detector = async (sources) => {
  const manifest = parsePackageJson(await sources.read('package.json'));
  if (!manifest) return null;
  const manager = managerOf(sources, manifest);
  const { locks, locked, loose } = manager === 'yarn' && (await isBerry(sources, manifest)) ? BERRY : MANAGERS[manager];
  const members = await workspaces(sources, manifest);
  const script = (step: Step): string | undefined => {
    const inMembers = members.flatMap(([folder, member]) => {
      const line = commandFor(manager, member, step);
      return line ? [inFolder(folder, line)] : [];
    });
    return commandFor(manager, manifest, step) ?? joinCommands(inMembers, step === 'test');
  };
  const needsInstall = members.length > 0 || NEEDS_INSTALL.some((key) => Object.keys(Object(manifest[key])).length > 0);
  const hasBunTests = manager === 'bun' && sources.files.some((file) => /[._](test|spec)\.[jt]sx?$/.test(file));
  return {
    // Yarn from version 2 runs no script before an install.
    setup: needsInstall || locked === BERRY.locked ? (locks.some(sources.has) ? locked : loose) : undefined,
    build: script('build'),
    types: script('types'),
    lint: script('lint'),
    test: script('test') ?? (hasBunTests ? 'bun test' : undefined),
  };
};

/** The commands of a workspace's package that the root's own scripts may not run. Null if it is no such package. */
export async function unreachedScripts(workspace: Sources, folder: string): Promise<Commands | null> {
  const root = parsePackageJson(await workspace.read('package.json')) ?? {};
  const [, member] = (await workspaces(workspace, root)).find(([name]) => name === folder) ?? [];
  if (!member) return null;
  const steps = STEPS.filter((step) =>
    scriptsFor(root, step).some((name) => !RUNS_PACKAGES.test(root.scripts?.[name] ?? '')),
  );
  return Object.fromEntries(steps.map((step) => [step, commandFor(managerOf(workspace, root), member, step)]));
}

export function managerOf({ has }: Sources, manifest: PackageJson): Manager {
  const names = Object.keys(MANAGERS) as Manager[];
  return (
    names.find((name) => String(manifest.packageManager).startsWith(`${name}@`)) ??
    names.find((name) => MANAGERS[name].locks.some(has)) ??
    (has('pnpm-workspace.yaml') ? 'pnpm' : has('bunfig.toml') ? 'bun' : 'npm')
  );
}

async function isBerry({ has, read }: Sources, manifest: PackageJson): Promise<boolean> {
  const major = /^yarn@(\d+)/.exec(String(manifest.packageManager))?.[1];
  return major ? major !== '1' : has('.yarnrc.yml') || /^__metadata:/m.test((await read('yarn.lock')) ?? '');
}

/** The folders and manifests of the workspace's packages, each after those that it depends on. */
async function workspaces({ files, read }: Sources, root: PackageJson): Promise<[string, PackageJson][]> {
  const lists = [
    root.workspaces,
    valueAt(root, 'workspaces.packages'),
    pnpmPackages(await read('pnpm-workspace.yaml')),
  ];
  const globs = lists
    .flatMap(stringsIn)
    .map((glob) => `${glob.replace(/^(!?)\.\//, '$1').replace(/\/$/, '')}/package.json`);
  const isMember = matcher(globs.filter((glob) => !glob.startsWith('!')));
  const isExcluded = matcher(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  const members: [string, PackageJson][] = [];
  for (const file of files.filter((name) => name.endsWith('/package.json') && isMember(name) && !isExcluded(name))) {
    members.push([path.dirname(file), parsePackageJson(await read(file)) ?? {}]);
  }
  const seen = new Set<unknown>();
  const ordered: typeof members = [];
  const visit = (member: (typeof members)[number]): void => {
    if (seen.has(member)) return;
    seen.add(member);
    const needs = NEEDS_INSTALL.flatMap((key) => Object.keys(Object(member[1][key])));
    for (const other of members) if (needs.includes(String(other[1].name))) visit(other);
    ordered.push(member);
  };
  members.forEach(visit);
  return ordered;
}

function pnpmPackages(text: string | null): unknown {
  try {
    return valueAt(parse(text ?? ''), 'packages');
  } catch (error) {
    // pnpm will say what is wrong with it, at set-up.
    if (error instanceof YAMLError) return undefined;
    throw error;
  }
}
