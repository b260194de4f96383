import path from 'node:path';
import { isManifest, isRuleFile, isTestFile } from '../../core/checks/file-roles.ts';
import { isTooling, programsIn } from '../../core/checks/shell-programs.ts';
import { foldersDownTo, matcher, tidy } from '../../core/paths.ts';
import { unique } from '../../core/text.ts';
import type { TreeEntry } from '../../system/git/repo.ts';
import { toText } from '../../system/text-file.ts';
import { FREEZERS, MANIFESTS, PROJECTS } from '../../toolchains/index.ts';
import { MAKEFILES } from '../../toolchains/shared/make.ts';
import type { CheckContext } from '../context.ts';

/** Maps each rule file that changed without permission to its frozen version. Null means that it must be removed. */
export function changedRules(context: CheckContext): Promise<Map<string, TreeEntry | null>> {
  return context.once(changedRules, async () => {
    const { repo, trees, request } = context;
    const [base, onto] = await Promise.all([repo.list(trees.base), repo.list(trees.onto)]);
    const isExpected = matcher(request.expectedChanges);
    const wasChanged = matcher(request.changedBefore);
    const scripts = await scriptsOfCommands(context);
    const restored = new Map<string, TreeEntry | null>();
    // Measured from the base, so that one task cannot loosen a rule for the next.
    for (const file of new Set([...(await repo.changed(trees.base, trees.head)), ...context.changed])) {
      const frozen = (wasChanged(file) ? undefined : base.get(file)) ?? onto.get(file) ?? null;
      const isPlannedSetting = !base.has(file) && !isManifest(file) && request.paths?.includes(file);
      if (isExpected(file) || isPlannedSetting) continue;
      const entry = FREEZERS.has(path.basename(file))
        ? await withFrozenSettings(context, file, frozen)
        : (isRuleFile(file) || scripts.has(file)) && !(await isOfNewPackage(context, file)) && { entry: frozen };
      const current = (await repo.list(trees.head)).get(file);
      if (entry && entry.entry?.id !== current?.id) restored.set(file, entry.entry);
    }
    return restored;
  });
}

/** The files that were below the folder of `file` before the change. Their paths start at that folder. */
async function oldNeighbours({ repo, trees }: CheckContext, file: string): Promise<string[]> {
  const prefix = file.slice(0, file.lastIndexOf('/') + 1);
  const files = [...(await repo.list(trees.onto)).keys()];
  return files.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
}

/** A new package may bring its own rule files. Adding a manifest beside existing tests does not make a new package. */
async function isOfNewPackage(context: CheckContext, file: string): Promise<boolean> {
  const [onto, head] = await Promise.all([
    context.repo.list(context.trees.onto),
    context.repo.list(context.trees.head),
  ]);
  const folder = path.dirname(file);
  const manifests = MANIFESTS.map((name) => path.join(folder, name));
  if (onto.has(file) || !manifests.some((name) => head.has(name)) || manifests.some((name) => onto.has(name)))
    return false;
  return !(await oldNeighbours(context, file)).some((name) => isTestFile(path.join(folder, name)));
}

/** The head's manifest, with its dependencies, but with the scripts and checker settings that were frozen. */
async function withFrozenSettings(
  context: CheckContext,
  file: string,
  frozen: TreeEntry | null,
): Promise<{ entry: TreeEntry } | null> {
  const { repo, trees } = context;
  const old = frozen && toText(await repo.blob(frozen.id));
  const now = await repo.read(trees.head, file);
  // The package was removed, or moved.
  if (now === null && file.includes('/')) return null;
  const text = FREEZERS.get(path.basename(file))?.(old, now, await oldNeighbours(context, file));
  return text ? { entry: { mode: frozen?.mode ?? '100644', id: await repo.store(text) } } : null;
}

/** The project's own programs that its commands start, such as `scripts/test.sh`. They are rules too. */
export async function scriptsOfCommands(context: CheckContext): Promise<Set<string>> {
  const folders = foldersDownTo(context.request.project.folder);
  return new Set((await Promise.all(folders.map((folder) => scriptsStartedIn(context, folder)))).flat());
}

/** A command may run in any folder from the root down to where the user started Loki. */
async function scriptsStartedIn(
  { repo, trees, request: { project } }: CheckContext,
  folder: string,
): Promise<string[]> {
  const read = (name: string): Promise<string | null> => repo.read(trees.onto, path.join(folder, name));
  const scripts = await Promise.all(PROJECTS.map((support) => support.scripts?.({ read }) ?? []));
  const commands = [
    ...Object.entries({ ...project.plannedCommands, ...project.commands }),
    ...scripts.flat(),
    ...(await Promise.all(MAKEFILES.map(async (name) => [name, await read(name)] as const))),
  ];
  // Tests and builds may start the product itself. A linter or a type checker does not.
  return commands.flatMap(([name, text]) =>
    programsIn(String(text ?? ''))
      .filter((file) => /^(lint|type)/.test(name) || isTooling(file))
      .map((file) => path.join(folder, file)),
  );
}

/** One problem for each script of the base that `command` starts and that the change rewrote without permission. */
export async function rewrittenJudges(
  { repo, trees, request, changed }: CheckContext,
  command: string,
): Promise<string[]> {
  const base = await repo.list(trees.base);
  const isNamed = (file: string): boolean =>
    matcher(request.expectedChanges)(file) || (request.paths ?? []).map(tidy).includes(file);
  return unique(programsIn(command))
    .filter((file) => isTooling(file) && base.has(file) && changed.includes(file) && !isNamed(file))
    .map((file) => `${file} judges the work, and was changed. Undo that, or ask for it in "changesTests".`);
}
