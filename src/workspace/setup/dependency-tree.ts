// A tree that asks for a change's dependencies and holds none of its code. Commands may see registry logins there.
import path from 'node:path';
import { stringify } from 'smol-toml';
import { isLockfile, isManifest } from '../../core/checks/file-roles.ts';
import type { Repo, TreeEntry } from '../../system/git/repo.ts';
import { parsePackageJson } from '../../toolchains/javascript/package-json.ts';
import { restore } from '../../toolchains/shared/frozen-manifests.ts';
import { parseToml } from '../../toolchains/shared/project-files.ts';

/** With these variables, package managers download and unpack packages, and run nothing from them. */
export const WITHOUT_SCRIPTS = {
  npm_config_ignore_scripts: 'true',
  pnpm_config_ignore_scripts: 'true',
  YARN_ENABLE_SCRIPTS: 'false',
  PIP_ONLY_BINARY: ':all:',
  POETRY_INSTALLER_ONLY_BINARY: ':all:',
  UV_NO_BUILD: '1',
  UV_NO_INSTALL_LOCAL: '1',
  GIT_ALLOW_PROTOCOL: 'none',
};

const NODE_KEYS = [
  ...['name', 'version', 'workspaces', 'overrides', 'resolutions', 'peerDependenciesMeta'],
  ...['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'],
];
const PYTHON_KEYS = [
  ...['version', 'requires-python', 'dependencies', 'optional-dependencies'].map((key) => `project.${key}`),
  ...['dependencies', 'dev-dependencies', 'group', 'extras'].map((key) => `tool.poetry.${key}`),
  ...['dependency-groups', 'tool.uv.sources', 'tool.uv.dev-dependencies'],
];

/** Some package managers build a package from git or from a folder even when they are told to run no script. */
const SOURCE_CODE =
  /\bgit[+@:]|\b(github|gitlab|bitbucket|exec|portal|file):|codeload\.|\.git\b|":\s*"[\w.-]+\/[\w.-]+(#.*)?"|^\s*(-e|\.)| @ \w+:/;

/** The base's manifest with the change's dependencies. Its scripts and its build settings stay the base's. */
function withNewDependencies(file: string, old: string | null, now: string): string | null {
  if (path.basename(file) === 'package.json') {
    const changed = parsePackageJson(now);
    const dependencies = NODE_KEYS.map((key) => [key, changed?.[key]]);
    return JSON.stringify({ ...parsePackageJson(old), ...Object.fromEntries(dependencies) }, null, 2);
  }
  if (path.basename(file) !== 'pyproject.toml') return now;
  const manifest = parseToml(old);
  const changed = parseToml(now);
  if (!manifest || !changed) return null;
  restore(changed, manifest, PYTHON_KEYS);
  return stringify(manifest);
}

/** Null if the change adds no dependency from a registry, or if it adds one that must be built from source. */
export async function dependencyTree(repo: Repo, base: string, tree: string, scratch: string): Promise<string | null> {
  const entries = new Map<string, TreeEntry>();
  for (const file of (await repo.changed(base, tree)).filter((name) => isManifest(name) || isLockfile(name))) {
    const old = await repo.read(base, file);
    const now = await repo.read(tree, file);
    const text = now === null || file.endsWith('.lockb') ? null : withNewDependencies(file, old, now);
    if (text === null) continue;
    const lineSet = (whole: string | null): Set<string> =>
      new Set((whole ?? '').split('\n').map((line) => line.trim().replace(/,$/, '')));
    const known = lineSet(old === null ? null : withNewDependencies(file, old, old));
    if ([...lineSet(text)].some((line) => !known.has(line) && SOURCE_CODE.test(line))) return null;
    entries.set(file, { mode: '100644', id: await repo.store(text) });
  }
  return entries.size > 0 ? repo.edit(base, entries, scratch) : null;
}
