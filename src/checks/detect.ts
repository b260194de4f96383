import type { Commands } from '../core/config.ts';
import type { Repo } from '../system/repo.ts';
import { parsePackageJson } from './package-json.ts';

const LOCKED_INSTALLS = [
  ['pnpm-lock.yaml', 'pnpm', 'pnpm install --frozen-lockfile'],
  ['yarn.lock', 'yarn', 'yarn install --frozen-lockfile'],
  ['bun.lock', 'bun', 'bun install --frozen-lockfile'],
  ['package-lock.json', 'npm', 'npm ci'],
  ['npm-shrinkwrap.json', 'npm', 'npm ci'],
] as const;

const NEEDS_INSTALL = ['dependencies', 'devDependencies', 'optionalDependencies', 'workspaces'];

/** The commands that the files of a commit or a tree imply. */
export async function detectCommands(repo: Repo, tree: string): Promise<Commands> {
  const files = await repo.list(tree);
  const manifest = parsePackageJson(await repo.read(tree, 'package.json'));
  if (!manifest) return {};
  const [, manager = 'npm', install = 'npm install --no-package-lock'] =
    LOCKED_INSTALLS.find(([file]) => files.has(file)) ?? [];
  const script = (...names: string[]): string | undefined => {
    const name = names.find((candidate) => /^(?!.*no test specified)./.test(manifest.scripts?.[candidate] ?? ''));
    return name && (name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`);
  };
  const needsInstall = NEEDS_INSTALL.some((key) => Object.keys(Object(manifest[key])).length > 0);
  return {
    setup: needsInstall || manager === 'pnpm' ? install : undefined,
    build: script('build'),
    types: script('typecheck', 'type-check', 'check-types', 'check:types', 'types', 'tsc'),
    lint: script('lint'),
    test: script('test'),
  };
}
