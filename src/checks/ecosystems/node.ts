import path from 'node:path';
import { parse, YAMLError } from 'yaml';
import { matcher } from '../../core/paths.ts';
import { type PackageJson, parsePackageJson } from '../package-json.ts';
import { inFolder, joinCommands } from '../shell.ts';
import { type Detector, type Sources, stringsIn, valueAt } from './ecosystem.ts';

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
const SCRIPTS = {
  build: ['build'],
  types: ['typecheck', 'type-check', 'check-types', 'check:types', 'types', 'tsc'],
  lint: ['lint'],
  test: ['test'],
};

export const node: Detector = async (sources) => {
  const manifest = parsePackageJson(await sources.read('package.json'));
  if (!manifest) return null;
  const manager = managerOf(sources, manifest);
  const { locks, locked, loose } = manager === 'yarn' && (await isBerry(sources, manifest)) ? BERRY : MANAGERS[manager];
  const members = await workspaces(sources, manifest);
  const call = (of: PackageJson, names: string[]): string | undefined => {
    const name = names.find((candidate) => /^(?!.*no test specified)./.test(of.scripts?.[candidate] ?? ''));
    return name && (name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`);
  };
  const script = (step: keyof typeof SCRIPTS): string | undefined => {
    const inMembers = members.flatMap(([folder, member]) => {
      const line = call(member, SCRIPTS[step]);
      return line ? [inFolder(folder, line)] : [];
    });
    return call(manifest, SCRIPTS[step]) ?? joinCommands(inMembers, step === 'test');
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

function managerOf({ has }: Sources, manifest: PackageJson): Manager {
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
  const [seen, ordered] = [new Set<unknown>(), [] as typeof members];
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
