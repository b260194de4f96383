import path from 'node:path';
import { isManifest, isRuleFile, isTestFile } from '../core/file-roles.ts';
import { matcher } from '../core/paths.ts';
import type { TreeEntry } from '../system/repo.ts';
import { MAKEFILES } from './ecosystems/make.ts';
import { FREEZERS } from './frozen-manifests.ts';
import type { Lab } from './lab.ts';
import { parsePackageJson } from './package-json.ts';

/** For each rule that the change touches without leave, the entry that puts it back (null removes a new file). */
export function changedRules(lab: Lab): Promise<Map<string, TreeEntry | null>> {
  return lab.once(changedRules, async () => {
    const { repo, trees, request } = lab;
    const [base, onto] = await Promise.all([repo.list(trees.base), repo.list(trees.onto)]);
    const [isExpected, wasChanged] = [matcher(request.expectedChanges), matcher(request.changedBefore)];
    const scripts = await scriptsOfCommands(lab);
    const restored = new Map<string, TreeEntry | null>();
    // Measured from the base, so that one task cannot loosen a rule for the next.
    for (const file of new Set([...(await repo.changed(trees.base, trees.head)), ...lab.changed])) {
      const frozen = (wasChanged(file) ? undefined : base.get(file)) ?? onto.get(file) ?? null;
      const isPlannedSetting = !base.has(file) && !isManifest(file) && request.paths?.includes(file);
      if (isExpected(file) || isPlannedSetting) continue;
      const entry = FREEZERS.has(path.basename(file))
        ? await withFrozenSettings(lab, file, frozen)
        : (isRuleFile(file) || scripts.has(file)) && !(await isOfNewPackage(lab, file)) && { entry: frozen };
      const current = (await repo.list(trees.head)).get(file);
      if (entry && entry.entry?.id !== current?.id) restored.set(file, entry.entry);
    }
    return restored;
  });
}

/** The files below the folder of `file` that the change was built on, from that folder. */
async function oldNeighbours({ repo, trees }: Lab, file: string): Promise<string[]> {
  const prefix = file.slice(0, file.lastIndexOf('/') + 1);
  const files = [...(await repo.list(trees.onto)).keys()];
  return files.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
}

/** A new package brings its own rules. A manifest that is put beside old tests makes no new package. */
async function isOfNewPackage(lab: Lab, file: string): Promise<boolean> {
  const [onto, head] = await Promise.all([lab.repo.list(lab.trees.onto), lab.repo.list(lab.trees.head)]);
  const folder = path.dirname(file);
  const manifests = [...FREEZERS.keys(), 'go.mod'].map((name) => path.join(folder, name));
  if (onto.has(file) || !manifests.some((name) => head.has(name)) || manifests.some((name) => onto.has(name)))
    return false;
  return !(await oldNeighbours(lab, file)).some((name) => isTestFile(path.join(folder, name)));
}

/** The head's manifest, with its dependencies, but with the scripts and checker settings that were frozen. */
async function withFrozenSettings(
  lab: Lab,
  file: string,
  frozen: TreeEntry | null,
): Promise<{ entry: TreeEntry } | null> {
  const { repo, trees } = lab;
  const [old, now] = [frozen && (await repo.blob(frozen.id)).toString(), await repo.read(trees.head, file)];
  // The package was removed, or moved.
  if (now === null && file.includes('/')) return null;
  const text = FREEZERS.get(path.basename(file))?.(old, now, await oldNeighbours(lab, file));
  return text ? { entry: { mode: frozen?.mode ?? '100644', id: await repo.store(text) } } : null;
}

const EXECUTED =
  /(?:^|[;&|(\t\n@])\s*(?:\w+=\S*\s+)*(?:(?:node|tsx|bun|sh|bash|python3?|\$[({]\w+[)}])\s+)?(?:\.\/)?([\w./-]+)/g;
const TOOLING = /^(scripts?|tools?|\.?ci|hack)\/|\.sh$|^[^/]*(test|lint|check|build)[^/]*$/;

/** The project's own programs that its commands start, such as `scripts/test.sh`. They are rules too. */
async function scriptsOfCommands({ repo, trees, request: { project } }: Lab): Promise<Set<string>> {
  const scripts = parsePackageJson(await repo.read(trees.onto, 'package.json'))?.scripts ?? {};
  const texts = [
    ...Object.values({ ...project.plannedCommands, ...project.commands }),
    ...Object.entries(scripts).flatMap(([name, text]) => (/test|lint|check|type|build/.test(name) ? [text] : [])),
    ...(await Promise.all(MAKEFILES.map((name) => repo.read(trees.onto, name)))),
  ];
  const words = texts.flatMap((text) => [...String(text ?? '').matchAll(EXECUTED)].map(([, word = '']) => word));
  return new Set(words.filter((word) => TOOLING.test(word)));
}
