// The trees that checks compare: the change with parts of the base put back, and the base with parts of the change.
import { isLockfile, isManifest, isRuleFile, isTestFile } from '../../core/checks/file-roles.ts';
import type { TreeEntry } from '../../system/git/repo.ts';
import { inlineTestItems } from '../../toolchains/shared/syntax/declared-tests.ts';
import { type Node, type Source, sourceOf } from '../../toolchains/shared/syntax/source.ts';
import { inserting, type Splice, spliced } from '../../toolchains/shared/syntax/splice.ts';
import { attributesOf } from '../../toolchains/shared/syntax/syntax.ts';
import type { CheckContext } from '../context.ts';
import { following } from '../tests/renames.ts';
import { changedRules } from './frozen-config.ts';
import { changedTestFiles, changedTestSources, successorOf, withoutProduct } from './test-files.ts';

type Entries = Map<string, TreeEntry | null>;

async function edit(context: CheckContext, tree: string, entries: Entries): Promise<string> {
  return entries.size > 0 ? context.repo.edit(tree, entries, context.workspace.work) : tree;
}

async function entriesOf(context: CheckContext, tree: string, files: readonly string[]): Promise<Entries> {
  const listing = await context.repo.list(tree);
  return new Map(files.map((file) => [file, listing.get(file) ?? null]));
}

const entryFor = async (context: CheckContext, text: string): Promise<TreeEntry> => ({
  mode: '100644',
  id: await context.repo.store(text),
});

/** The head under the frozen rules. It is the head itself if no rule changed. */
export function underFrozenRules(context: CheckContext): Promise<string> {
  return context.once(underFrozenRules, async () => edit(context, context.trees.head, await changedRules(context)));
}

/** The new code with the old tests and rules. Where the code was renamed or moved, the old tests follow it. */
export function withOldTests(context: CheckContext): Promise<string> {
  return context.once(withOldTests, async () => {
    const { onto, head } = context.trees;
    const [rules, files, old] = await Promise.all([
      changedRules(context),
      changedTestFiles(context),
      context.repo.list(onto),
    ]);
    const entries = await entriesOf(context, onto, files);
    const sources = await changedTestSources(context, onto);
    const onlyAdds = rules.size === 0 && sources.length === 0 && !files.some((file) => old.has(file));
    if (onlyAdds && (await leaveOthersAlone(context, files))) return head;

    for (const source of sources) {
      const now = await successorOf(context, source);
      if (!now) continue;
      const splices = await following(context, source, now);
      if (!isTestFile(source.file)) {
        entries.set(now.file, await entryFor(context, withInlineTests(now, source, splices)));
      } else if (splices.length > 0 || (now.family === 'go' && now.file !== source.file)) {
        entries.set(source.file, null).set(now.file, await entryFor(context, spliced(source.text, splices)));
      }
    }
    return edit(context, head, new Map([...entries, ...rules]));
  });
}

/** Whether new test files cannot help the old ones pass, which saves a run: each has a process of its own. */
async function leaveOthersAlone({ repo, request, trees }: CheckContext, added: readonly string[]): Promise<boolean> {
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
      const start = startOf(item);
      const end = item.endIndex;
      const inside = splices.filter((splice) => splice.start >= start && splice.end <= end);
      return spliced(tests.text.slice(0, end), inside).slice(start);
    });
  const own = inlineTestItems(code).filter(isTopLevel);
  const places = own.map((item, index) => ({ start: startOf(item), end: item.endIndex, text: taken[index] ?? '' }));
  const rest = taken.slice(own.length).map((text) => `\n${text}\n`);
  return spliced(code.text, [...places, inserting(code.text.length, rest.join(''))]);
}

/** The base's code with the new tests, and with the settings and dependencies that they need to run. */
export function baseWithNewTests(context: CheckContext, testFiles: readonly string[]): Promise<string> {
  return context.once(`baseWithNewTests ${testFiles}`, async () => {
    const { repo, trees } = context;
    const changed = await repo.changed(trees.base, trees.head);
    const named = await withoutProduct(context, changed.filter(isTestFile));
    const isTest = (file: string): boolean =>
      named.includes(file) || (testFiles.includes(file) && !file.endsWith('.rs'));
    const isSetting = (file: string): boolean => isRuleFile(file) || isManifest(file) || isLockfile(file);
    // Where settings are all that changed, they are the very thing under test.
    const changesCode = changed.some((file) => !isTest(file) && !isSetting(file) && !/\.(md|rst|txt)$/.test(file));
    const taken = changed.filter((file) => isTest(file) || (changesCode && isSetting(file)));
    const entries = await entriesOf(context, trees.head, taken);
    for (const file of changed.filter((name) => name.endsWith('.rs') && !isTest(name))) {
      const code = await sourceOf(context, trees.base, file);
      const tests = await sourceOf(context, trees.head, file);
      if (code && tests) entries.set(file, await entryFor(context, withInlineTests(code, tests)));
    }
    return edit(context, trees.base, entries);
  });
}
