// The trees that checks compare: the change with parts of the base put back, and the base with parts of the change.
import { isLockfile, isManifest, isRuleFile, isTestFile } from '../core/file-roles.ts';
import type { TreeEntry } from '../system/repo.ts';
import type { Lab } from './lab.ts';
import { changedRules } from './rules.ts';

type Entries = Map<string, TreeEntry | null>;

async function edit(lab: Lab, tree: string, entries: Entries): Promise<string> {
  return entries.size > 0 ? lab.repo.edit(tree, entries, lab.grounds.work) : tree;
}

async function entriesOf(lab: Lab, tree: string, files: readonly string[]): Promise<Entries> {
  const listing = await lab.repo.list(tree);
  return new Map(files.map((file) => [file, listing.get(file) ?? null]));
}

/** The head under the frozen rules. It is the head itself if no rule changed. */
export function underFrozenRules(lab: Lab): Promise<string> {
  return lab.once(underFrozenRules, async () => edit(lab, lab.trees.head, await changedRules(lab)));
}

/** The new code with exactly the old tests and rules. It is the head itself if the change only adds tests. */
export function withOldTests(lab: Lab): Promise<string> {
  return lab.once(withOldTests, async () => {
    const [rules, old] = await Promise.all([changedRules(lab), lab.repo.list(lab.trees.onto)]);
    const tests = lab.changed.filter((file) => isTestFile(file) && !isManifest(file));
    if (rules.size === 0 && !tests.some((file) => old.has(file))) return lab.trees.head;
    return edit(lab, lab.trees.head, new Map([...(await entriesOf(lab, lab.trees.onto, tests)), ...rules]));
  });
}

/** The base's code with the new tests, and with the settings and dependencies that they need to run. */
export function baseWithNewTests(lab: Lab, testFiles: readonly string[]): Promise<string> {
  return lab.once(`baseWithNewTests ${testFiles}`, async () => {
    const { repo, trees } = lab;
    const changed = await repo.changed(trees.base, trees.head);
    const isTest = (file: string): boolean => isTestFile(file) || testFiles.includes(file);
    const isSetting = (file: string): boolean => isRuleFile(file) || isManifest(file) || isLockfile(file);
    // Where settings are all that changed, they are the very thing under test.
    const changesCode = changed.some((file) => !isTest(file) && !isSetting(file) && !/\.(md|rst|txt)$/.test(file));
    const taken = changed.filter((file) => isTest(file) || (changesCode && isSetting(file)));
    return edit(lab, trees.base, await entriesOf(lab, trees.head, taken));
  });
}
