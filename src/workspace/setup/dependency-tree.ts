// A tree that asks for a change's dependencies and holds none of its code. Commands may see registry logins there.
import path from 'node:path';
import { isLockfile, isManifest } from '../../core/checks/file-roles.ts';
import type { Repo, TreeEntry } from '../../system/git/repo.ts';
import { INSTALLS, installVariables } from './install-support.ts';

/** With these variables, package managers download and unpack packages, and run nothing from them. */
export const WITHOUT_SCRIPTS = { ...installVariables('withoutScripts'), GIT_ALLOW_PROTOCOL: 'none' };

/** Some package managers build a package from git or from a folder even when they are told to run no script. */
const SOURCE_CODE =
  /\bgit[+@:]|\b(github|gitlab|bitbucket|exec|portal|file):|codeload\.|\.git\b|":\s*"[\w.-]+\/[\w.-]+(#.*)?"|^\s*(-e|\.)| @ \w+:/;

/** The base's manifest with the change's dependencies. Its scripts and its build settings stay the base's. */
function withNewDependencies(file: string, old: string | null, now: string): string | null {
  const texts = INSTALLS.map((install) => install.withNewDependencies?.(path.basename(file), old, now) ?? null);
  return texts.find((text) => text !== null) ?? null;
}

/** Null if the change adds no dependency from a registry, or if it adds one that must be built from source. */
export async function dependencyTree(repo: Repo, base: string, tree: string, scratch: string): Promise<string | null> {
  const entries = new Map<string, TreeEntry>();
  for (const file of (await repo.changed(base, tree)).filter((name) => isManifest(name) || isLockfile(name))) {
    const old = await repo.read(base, file);
    const now = await repo.read(tree, file);
    const text = now === null ? null : withNewDependencies(file, old, now);
    if (text === null) continue;
    const lineSet = (whole: string | null): Set<string> =>
      new Set((whole ?? '').split('\n').map((line) => line.trim().replace(/,$/, '')));
    const known = lineSet(old === null ? null : withNewDependencies(file, old, old));
    if ([...lineSet(text)].some((line) => !known.has(line) && SOURCE_CODE.test(line))) return null;
    entries.set(file, { mode: '100644', id: await repo.store(text) });
  }
  return entries.size > 0 ? repo.edit(base, entries, scratch) : null;
}
