import path from 'node:path';
import { isManifest, isRuleFile } from '../core/file-roles.ts';
import { matcher } from '../core/paths.ts';
import type { TreeEntry } from '../system/repo.ts';
import type { Lab } from './lab.ts';
import { type PackageJson, parsePackageJson } from './package-json.ts';

/** The keys of package.json that configure a checker. */
const SETTINGS = ['jest', 'mocha', 'ava', 'c8', 'nyc', 'eslintConfig', 'eslintIgnore', 'prettier', 'xo', 'babel'];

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
      const entry =
        path.basename(file) === 'package.json'
          ? frozen && (await withFrozenScripts(lab, file, frozen))
          : (isRuleFile(file) || scripts.has(file)) && !(await isOfNewPackage(lab, file)) && { entry: frozen };
      const current = (await repo.list(trees.head)).get(file);
      if (entry && entry.entry?.id !== current?.id) restored.set(file, entry.entry);
    }
    return restored;
  });
}

async function isOfNewPackage({ repo, trees }: Lab, file: string): Promise<boolean> {
  const [onto, head] = await Promise.all([repo.list(trees.onto), repo.list(trees.head)]);
  const manifests = ['package.json', 'pyproject.toml', 'Cargo.toml', 'go.mod'].map((name) =>
    path.join(path.dirname(file), name),
  );
  return !onto.has(file) && manifests.some((name) => head.has(name)) && !manifests.some((name) => onto.has(name));
}

/** The head's package.json, with its dependencies, but with the scripts and checker settings that were frozen. */
async function withFrozenScripts(
  { repo, trees }: Lab,
  file: string,
  frozen: TreeEntry,
): Promise<{ entry: TreeEntry } | null> {
  const old = parsePackageJson((await repo.blob(frozen.id)).toString());
  const now = parsePackageJson(await repo.read(trees.head, file));
  if (!old || !now) return null;
  const isNewHook = (name: string): boolean =>
    Object.hasOwn(old.scripts ?? {}, /^(?:pre|post)(.+)/.exec(name)?.[1] ?? '');
  const added = Object.entries(now.scripts ?? {}).filter(([name]) => !isNewHook(name) || old.scripts?.[name]);
  const kept = Object.entries(old.scripts ?? {}).filter(([, script]) => !String(script).includes('no test specified'));
  const merged: PackageJson = { ...now, ...(old.scripts && { scripts: Object.fromEntries([...added, ...kept]) }) };
  for (const key of SETTINGS) merged[key] = old[key];
  if (JSON.stringify(merged) === JSON.stringify(now)) return null;
  return { entry: { mode: frozen.mode, id: await repo.store(`${JSON.stringify(merged, null, 2)}\n`) } };
}

const EXECUTED = /(?:^|[;&|(\t\n@])\s*(?:\w+=\S*\s+)*(?:(?:node|tsx|bun|sh|bash|python3?)\s+)?(?:\.\/)?([\w./-]+)/g;
const TOOLING = /^(scripts?|tools?|\.?ci|hack)\/|\.sh$|^[^/]*(test|lint|check|build)[^/]*$/;

/** The project's own programs that its commands start, such as `scripts/test.sh`. They are rules too. */
async function scriptsOfCommands({ repo, trees, request: { project } }: Lab): Promise<Set<string>> {
  const scripts = parsePackageJson(await repo.read(trees.onto, 'package.json'))?.scripts ?? {};
  const texts = [
    ...Object.values({ ...project.plannedCommands, ...project.commands }),
    ...Object.entries(scripts).flatMap(([name, text]) => (/test|lint|check|type|build/.test(name) ? [text] : [])),
    await repo.read(trees.onto, 'Makefile'),
  ];
  const words = texts.flatMap((text) => [...String(text ?? '').matchAll(EXECUTED)].map(([, word = '']) => word));
  return new Set(words.filter((word) => TOOLING.test(word)));
}
