// Compiles a project's dependencies once, and lends each checkout the result. A build runs the project's own code, which
// could forge what the next commit gets. So they are compiled in a tree where that code is replaced by stubs.

import fs from 'node:fs';
import path from 'node:path';
import { publishFolder, sha256 } from '../../system/files.ts';
import type { TreeEntry } from '../../system/git/repo.ts';
import { copyTree } from '../../system/process/exec.ts';
import { findUnsafeSegment, readWithin } from '../../system/within.ts';
import { PROJECTS } from '../../toolchains/index.ts';
import type { Precompiling } from '../../toolchains/project.ts';
import type { Checkout } from '../checkout.ts';
import { succeeded } from '../command-result.ts';
import { outsideDependencies } from './outside-dependencies.ts';
import { lend } from './spare-copies.ts';
import { warmCompilerCaches } from './warm-caches.ts';

const FORMAT = 1;

/** Call it after set-up. `commands` are the lines that build, lint and test the project. */
export async function provideCompiledDependencies(
  checkout: Checkout,
  commands: readonly string[],
  open: (tree: string) => Promise<Checkout>,
): Promise<void> {
  const { workspace, folder, tree, project } = checkout;
  await warmCompilerCaches(checkout, commands);
  // macOS's sandbox cannot give the private home the same path each time, and compilers would start anew.
  if (workspace.sandbox.name === 'sandbox-exec') return;
  // A change's set-up can write in the copy of a dependency from beside the repository.
  if ((await outsideDependencies(workspace.repo, project.base)).some(({ kind }) => kind === 'beside')) return;
  for (const support of PROJECTS.flatMap(({ precompiling }) => precompiling ?? [])) {
    const command = support.command(commands);
    const lock = command && readWithin(folder, support.lockfile);
    if (!command || !lock || !support.hasDependencies(lock)) continue;
    if (fs.lstatSync(path.join(folder, support.folder), { throwIfNoEntry: false })) continue;
    const version = await checkout.run(support.versionCommand);
    if (!succeeded(version)) continue;

    const files = await workspace.repo.list(tree);
    const settings = [...files.keys()].filter((file) => support.settingsFiles.test(file));
    const texts = [lock, ...(await Promise.all(settings.map((file) => workspace.repo.read(tree, file))))];
    const declared = texts.map((text) => support.withoutOwnVersion(text ?? ''));
    const inputs = [FORMAT, command, settings, declared, version.output, project.checks.env, workspace.sandbox.caches];
    const original = path.join(workspace.cache, 'compiled-dependencies', sha256(JSON.stringify(inputs)).slice(0, 24));
    if (!fs.existsSync(original))
      await compile(await open(await stubTree(checkout, support, lock)), support, command, original);
    if (!fs.existsSync(path.join(original, '0'))) continue;
    await lend({ original, entries: [support.folder], spares: path.join(workspace.cache, 'spare-copies') }, folder);
    // The compiler must take the sources for newer than the stubs that it has compiled.
    const now = new Date();
    for (const file of files.keys())
      if (!findUnsafeSegment(folder, file)) fs.utimesSync(path.join(folder, file), now, now);
  }
}

async function stubTree({ workspace, tree }: Checkout, support: Precompiling, lock: string): Promise<string> {
  const { repo, work } = workspace;
  const stub = { mode: '100644', id: await repo.store(support.stub) };
  const entries = new Map<string, TreeEntry | null>();
  for (const file of (await repo.list(tree)).keys()) {
    if (!support.settingsFiles.test(file)) entries.set(file, support.sources.test(file) ? stub : null);
  }
  return repo.edit(tree, entries.set(support.lockfile, { mode: '100644', id: await repo.store(lock) }), work);
}

/** What was compiled is saved even if the command fails. The project's own build then does the rest, or says why not. */
async function compile(stubs: Checkout, support: Precompiling, command: string, original: string): Promise<void> {
  const ran = await stubs.run(command, { label: "the build of the project's dependencies" });
  if (ran.timedOut) return;
  await publishFolder(original, async (draft) => {
    fs.mkdirSync(draft, { recursive: true });
    const built = path.join(stubs.folder, support.folder);
    if (fs.lstatSync(built, { throwIfNoEntry: false })?.isDirectory()) await copyTree(built, path.join(draft, '0'));
  });
}
