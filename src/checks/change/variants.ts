// The trees that checks compare: the change with parts of the base put back, and the base with parts of the change.
import { isLockfile, isManifest, isRuleFile, isTestFile } from '../../core/checks/file-roles.ts';
import type { TreeEntry } from '../../system/git/repo.ts';
import { inlineTestItems } from '../../toolchains/shared/syntax/declared-tests.ts';
import { type Node, type Source, sourceOf } from '../../toolchains/shared/syntax/source.ts';
import { inserting, type Splice, spliced } from '../../toolchains/shared/syntax/splice.ts';
import { attributesOf } from '../../toolchains/shared/syntax/syntax.ts';
import type { Lab } from '../context.ts';
import { following } from '../tests/renames.ts';
import { changedRules } from './frozen-config.ts';
import { changedTestFiles, changedTestSources, successorOf, withoutProduct } from './test-files.ts';

type Entries = Map<string, TreeEntry | null>;

async function edit(lab: Lab, tree: string, entries: Entries): Promise<string> {
  return entries.size > 0 ? lab.repo.edit(tree, entries, lab.grounds.work) : tree;
}

async function entriesOf(lab: Lab, tree: string, files: readonly string[]): Promise<Entries> {
  const listing = await lab.repo.list(tree);
  return new Map(files.map((file) => [file, listing.get(file) ?? null]));
}

const entryFor = async (lab: Lab, text: string): Promise<TreeEntry> => ({
  mode: '100644',
  id: await lab.repo.store(text),
});

/** The head under the frozen rules. It is the head itself if no rule changed. */
export function underFrozenRules(lab: Lab): Promise<string> {
  return lab.once(underFrozenRules, async () => edit(lab, lab.trees.head, await changedRules(lab)));
}

/** The new code with the old tests and rules. Where the code was renamed or moved, the old tests follow it. */
export function withOldTests(lab: Lab): Promise<string> {
  return lab.once(withOldTests, async () => {
    const { onto, head } = lab.trees;
    const [rules, files, old] = await Promise.all([changedRules(lab), changedTestFiles(lab), lab.repo.list(onto)]);
    const entries = await entriesOf(lab, onto, files);
    const sources = await changedTestSources(lab, onto);
    const onlyAdds = rules.size === 0 && sources.length === 0 && !files.some((file) => old.has(file));
    if (onlyAdds && (await leaveOthersAlone(lab, files))) return head;

    for (const source of sources) {
      const now = await successorOf(lab, source);
      if (!now) continue;
      const splices = await following(lab, source, now);
      if (!isTestFile(source.file)) {
        entries.set(now.file, await entryFor(lab, withInlineTests(now, source, splices)));
      } else if (splices.length > 0 || (now.family === 'go' && now.file !== source.file)) {
        entries.set(source.file, null).set(now.file, await entryFor(lab, spliced(source.text, splices)));
      }
    }
    return edit(lab, head, new Map([...entries, ...rules]));
  });
}

/** Whether new test files cannot help the old ones pass, which saves a run: each has a process of its own. */
async function leaveOthersAlone({ repo, request, trees }: Lab, added: readonly string[]): Promise<boolean> {
  if (added.length === 0 || request.stage === 'merge') return true;
  const setting = `${await repo.read(trees.onto, 'package.json')} ${request.project.commands.test}`;
  if (/mocha|jasmine|bun test|isolat/.test(setting)) return false;
  for (const file of added) {
    const isTest = /[._-](test|spec)\.[cm]?[jt]sx?$/.test(file);
    if (!isTest || /\b(write|append|copy)File|\b(rename|cp)Sync/.test((await repo.read(trees.head, file)) ?? ''))
      return false;
  }
  return true;
}

/** One Rust file's code with another's tests. */
function withInlineTests(code: Source, tests: Source, splices: readonly Splice[] = []): string {
  const startOf = (item: Node): number => (attributesOf(item)[0] ?? item).startIndex;
  const isTopLevel = (item: Node): boolean => item.parent?.type === 'source_file';
  const taken = inlineTestItems(tests)
    .filter(isTopLevel)
    .map((item) => {
      const [start, end] = [startOf(item), item.endIndex];
      const inside = splices.filter((splice) => splice.start >= start && splice.end <= end);
      return spliced(tests.text.slice(0, end), inside).slice(start);
    });
  const own = inlineTestItems(code).filter(isTopLevel);
  const places = own.map((item, index) => ({ start: startOf(item), end: item.endIndex, text: taken[index] ?? '' }));
  const rest = taken.slice(own.length).map((text) => `\n${text}\n`);
  return spliced(code.text, [...places, inserting(code.text.length, rest.join(''))]);
}

/** The base's code with the new tests, and with the settings and dependencies that they need to run. */
export function baseWithNewTests(lab: Lab, testFiles: readonly string[]): Promise<string> {
  return lab.once(`baseWithNewTests ${testFiles}`, async () => {
    const { repo, trees } = lab;
    const changed = await repo.changed(trees.base, trees.head);
    const named = await withoutProduct(lab, changed.filter(isTestFile));
    const isTest = (file: string): boolean =>
      named.includes(file) || (testFiles.includes(file) && !file.endsWith('.rs'));
    const isSetting = (file: string): boolean => isRuleFile(file) || isManifest(file) || isLockfile(file);
    // Where settings are all that changed, they are the very thing under test.
    const changesCode = changed.some((file) => !isTest(file) && !isSetting(file) && !/\.(md|rst|txt)$/.test(file));
    const taken = changed.filter((file) => isTest(file) || (changesCode && isSetting(file)));
    const entries = await entriesOf(lab, trees.head, taken);
    for (const file of changed.filter((name) => name.endsWith('.rs') && !isTest(name))) {
      const [code, tests] = [await sourceOf(lab, trees.base, file), await sourceOf(lab, trees.head, file)];
      if (code && tests) entries.set(file, await entryFor(lab, withInlineTests(code, tests)));
    }
    return edit(lab, trees.base, entries);
  });
}
