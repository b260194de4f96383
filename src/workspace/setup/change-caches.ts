// Set-up writes in the caches of downloads, so a change's install script could replace a package there. A tree with
// other install inputs than the base's therefore gets a copy of those caches, which only trees with the same inputs use.
import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../core/checks/check.ts';
import { foldersDownTo } from '../../core/paths.ts';
import { listFolder, publishFolder, randomId, sha256 } from '../../system/files.ts';
import type { Repo } from '../../system/git/repo.ts';
import { copyCaches } from '../../system/sandbox/caches.ts';
import type { Sandbox } from '../../system/sandbox/sandbox.ts';
import { commandFor } from '../../toolchains/commands.ts';
import { PROJECTS } from '../../toolchains/index.ts';
import { steersInstall } from './install-support.ts';
import { markUsed, removeUnused } from './unused.ts';

/** These make a version manager choose the programs that set-up starts. */
const TOOL_VERSIONS = /(^|\/)(\.tool-versions|\.?mise\.toml)$/;
const MAKEFILE = /(^|\/)((GNU)?[Mm]akefile|[^/]+\.mk)$/;

const mayRunCode = (file: string): boolean =>
  TOOL_VERSIONS.test(file) ||
  PROJECTS.some(({ setupCode }) => setupCode?.files?.test(file)) ||
  (steersInstall(file) && !PROJECTS.some(({ setupCode }) => setupCode?.onlyData?.test(file)));

/** Whether one of a shell line's words is the file, with or without its extension. */
function names(line: string, file: string): boolean {
  const { dir, name } = path.parse(file);
  const words = line.split(/[\s;&|()<>='"]+/).map((word) => path.normalize(word));
  return words.includes(file) || words.includes(path.join(dir, name));
}

/** The files that differ from the base's, and that set-up runs or takes orders from. */
async function changedInputs(repo: Repo, project: Project, tree: string): Promise<string[]> {
  const files = await repo.list(tree);
  const changed = (await repo.changed(project.base, tree)).filter((file) => files.has(file));
  if (changed.length === 0) return [];
  const command = (await commandFor(repo, project, tree, 'setup'))?.line ?? '';
  const started: [folder: string, line: string][] = [['.', command]];
  for (const folder of new Set(changed.flatMap((file) => foldersDownTo(path.dirname(file))))) {
    for (const [name, scriptsIn] of PROJECTS.flatMap(({ setupCode }) => Object.entries(setupCode?.scripts ?? {}))) {
      const manifest = path.join(folder, name);
      if (files.has(manifest)) started.push([folder, scriptsIn((await repo.read(tree, manifest)) ?? '', command)]);
    }
  }
  const startsMake = started.some(([, line]) => names(line, 'make'));
  return changed.filter(
    (file) =>
      mayRunCode(file) ||
      (startsMake && MAKEFILE.test(file)) ||
      started.some(([folder, line]) => names(line, path.relative(folder, file))),
  );
}

/** The checks' sandbox with the caches that `tree` may use. */
export async function sandboxForTree(repo: Repo, sandbox: Sandbox, project: Project, tree: string): Promise<Sandbox> {
  const inputs = sandbox.name ? await changedInputs(repo, project, tree) : [];
  if (inputs.length === 0) return sandbox;
  const files = await repo.list(tree);
  const store = `${sandbox.caches}-of-changes`;
  const folder = path.join(store, sha256(JSON.stringify(inputs.map((file) => [file, files.get(file)]))).slice(0, 24));
  if (!fs.existsSync(folder)) {
    // A saved install knows its caches by their path. With a random name, it is never used with a later copy.
    await publishFolder(folder, (draft) => copyCaches(sandbox.caches, path.join(draft, randomId(), 'caches')));
    await removeUnused(store);
  }
  markUsed(folder);
  return sandbox.withCaches(path.join(folder, ...listFolder(folder), 'caches'));
}
