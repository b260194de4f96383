// Compilers and checkers trust their caches, and a change's code could forge an entry for the next commit. So each
// checkout has caches of its own. They start from what was made while no code of a change ran.
import fs from 'node:fs';
import path from 'node:path';
import { isRuleFile } from '../../core/checks/file-roles.ts';
import { findProgram, isFile, isFolder, publishFolder, sha256 } from '../../system/files.ts';
import { copyTree } from '../../system/process/exec.ts';
import { compilerCaches } from '../../system/sandbox/caches.ts';
import { removeHome } from '../../system/sandbox/short-temp.ts';
import { findUnsafeSegment } from '../../system/within.ts';
import { commandFor } from '../../toolchains/commands.ts';
import { PROJECTS } from '../../toolchains/index.ts';
import type { Checkout } from '../checkout.ts';
import { succeeded } from '../command-result.ts';
import { checkEnvironment, variablesOf } from '../environment.ts';
import { cacheVariables, linkCompilerCaches } from '../home/caches.ts';
import { createHome } from '../home/private-home.ts';
import { versionOf } from '../installed-tools.ts';
import { steersInstall } from './install-support.ts';
import { setUp } from './set-up.ts';
import { markUsed, removeUnused } from './unused.ts';

const WEEK_MS = 7 * 24 * 60 * 60_000;

/** The commands, with the Makefile if one of them starts `make`. */
async function textOf({ workspace, tree }: Checkout, commands: readonly string[]): Promise<string> {
  const makefile = commands.some((line) => /\bmake\b/.test(line)) && (await workspace.repo.read(tree, 'Makefile'));
  return [...commands, makefile || ''].join('\n');
}

/** Without a sandbox the user's own caches are used, and so is one that `checks.env` names. */
const isLokisCache = ({ workspace, project }: Checkout, variable: string): boolean =>
  workspace.sandbox.name !== null && !(variable in variablesOf(project.checks.env));

/** Compiles the checkout into the shared cache, and runs none of its code. `commands` build, lint and test the project. */
export async function warmCompilerCaches(checkout: Checkout, commands: readonly string[]): Promise<void> {
  const { workspace, project, folder, tree } = checkout;
  const shared = compilerCaches(workspace.sandbox.caches);
  for (const { caches, warmingCommand } of PROJECTS) {
    if (!warmingCommand || !Object.keys(caches?.compiler ?? {}).every((name) => isLokisCache(checkout, name))) continue;
    const command = warmingCommand([...(await workspace.repo.list(tree)).keys()], await textOf(checkout, commands));
    if (!command) continue;
    // Set-up may have left settings in the checkout's home, and programs on its PATH.
    const home = `${folder}.clean-home`;
    const variables = { ...createHome(home, workspace.sandbox.caches), ...cacheVariables('compiler', shared) };
    const env = checkEnvironment(workspace.repo.root, project.checks.env, variables);
    // If something does not compile, the project's own commands say so.
    await checkout
      .run(command, { env, writable: [home, shared], label: 'the compiler' })
      .finally(() => removeHome(home));
    linkCompilerCaches(shared, checkout.ownCaches);
  }
}

/**
 * Call it before the checkout's lint or types command. A checker can load plugins from the project, so its cache is a
 * copy of the one that the same command has left on the base.
 */
export async function warmCheckerCaches(
  checkout: Checkout,
  name: 'lint' | 'types',
  open: (tree: string) => Promise<Checkout>,
): Promise<void> {
  const { workspace, project } = checkout;
  const { repo, sandbox } = workspace;
  const command = sandbox.name && (await commandFor(repo, project, project.base, name));
  if (!command || command.source === 'plan') return;
  const text = await textOf(checkout, [command.line]);
  for (const [variable, checker] of PROJECTS.flatMap(({ caches }) => Object.entries(caches?.checker ?? {}))) {
    if (!text.includes(checker) || !isLokisCache(checkout, variable)) continue;
    const own = path.join(checkout.ownCaches, checker);
    if (fs.lstatSync(own, { throwIfNoEntry: false })) continue;
    const settings = [...(await repo.list(project.base))].filter(([file]) => steersInstall(file) || isRuleFile(file));
    // An old cache is never wrong, but it saves less and less.
    const week = Math.floor(Date.now() / WEEK_MS);
    const inputs = [command.line, checker, versionOf(findProgram(checker) ?? checker), settings, week];
    const saved = path.join(workspace.cache, 'checker-caches', sha256(JSON.stringify(inputs)).slice(0, 24));
    if (!fs.existsSync(saved)) await saveFromBase(await open(project.base), command.line, checker, saved);
    markUsed(saved);
    if (isFolder(path.join(saved, checker))) await copyTree(path.join(saved, checker), own);
  }
}

/** If the base cannot be set up, an empty folder is saved. The checker then starts with no cache. */
async function saveFromBase(base: Checkout, line: string, checker: string, saved: string): Promise<void> {
  const { workspace, project } = base;
  const setup = await commandFor(workspace.repo, project, project.base, 'setup');
  if (setup?.source !== 'plan' && (!setup || succeeded(await setUp(base, setup.line)))) {
    await warmCompilerCaches(base, [line]);
    await markAsBase(base);
    await base.run(line, { label: `${checker} on the base` });
  }
  await publishFolder(saved, async (draft) => {
    fs.mkdirSync(draft, { recursive: true });
    const made = path.join(base.ownCaches, checker);
    if (fs.lstatSync(made, { throwIfNoEntry: false })?.isDirectory()) await copyTree(made, path.join(draft, checker));
  });
  await base.close();
  await removeUnused(path.dirname(saved));
}

/** Keeps a checker from taking another checkout's files for these. */
async function markAsBase({ workspace, folder, tree }: Checkout): Promise<void> {
  for (const file of (await workspace.repo.list(tree)).keys()) {
    const place = path.join(folder, file);
    if (findUnsafeSegment(folder, file) || !isFile(place)) continue;
    for (const { files, comment } of PROJECTS.flatMap(({ checkedAnew }) => checkedAnew ?? []))
      if (files.test(file)) fs.appendFileSync(place, comment);
    // mypy takes a file for unchanged if it has the same size and was written in the same second.
    fs.utimesSync(place, 1, 1);
  }
}
