// The trees that checks compare: the change with parts of the base put back, and the base with parts of the change.

import { isInJourneys, isLockfile, isManifest, isRuleFile, isTestFile } from '../../core/checks/file-roles.ts';
import type { TreeEntry } from '../../system/git/repo.ts';
import { languageOf, sourceOf } from '../../toolchains/languages.ts';
import { spliced } from '../../toolchains/shared/syntax/splice.ts';
import type { CheckContext } from '../context.ts';
import { editedDocTests } from '../tests/doc-tests.ts';
import { editsToFollowCode } from '../tests/renames.ts';
import { changedRules } from './frozen-config.ts';
import { changedTestFiles, changedTestSources, mayHoldInlineTests, successorOf, withoutProduct } from './test-files.ts';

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
    const docs = await editedDocTests(context);
    const onlyAdds = rules.size + sources.length + docs.length === 0 && !files.some((file) => old.has(file));
    if (onlyAdds && (await areIsolated(context, files))) return head;

    for (const source of sources) {
      const now = await successorOf(context, source);
      if (!now) continue;
      const splices = await editsToFollowCode(context, source, now);
      const { inline, followMove } = source.language.tests;
      const move = now.file === source.file ? undefined : followMove?.(source, now);
      if (inline && !isTestFile(source.file)) {
        entries.set(now.file, await entryFor(context, inline.transplant(now, source, splices)));
      } else if (splices.length > 0 || move) {
        const text = spliced(source.text, [...splices, ...(move ?? [])]);
        entries.set(source.file, null).set(now.file, await entryFor(context, text));
      }
    }
    for (const { file, before, after } of docs) {
      const entry = entries.get(file) ?? (await context.repo.list(head)).get(file);
      if (!entry) continue;
      const text = (await context.repo.blob(entry.id)).toString().replace(after, () => before);
      entries.set(file, { ...entry, id: await context.repo.store(text) });
    }
    return edit(context, head, new Map([...entries, ...rules]));
  });
}

/** Whether the new test files cannot help the old ones pass. If so, the old tests need no run of their own. */
async function areIsolated(context: CheckContext, added: readonly string[]): Promise<boolean> {
  if (context.request.stage === 'merge') return true;
  for (const file of added) if (!(await isIsolated(context, file))) return false;
  return true;
}

/** Whether the head's version of a test file can have no effect on the other test files. */
export async function isIsolated({ repo, request, trees }: CheckContext, file: string): Promise<boolean> {
  const language = languageOf(file);
  if (!language?.tests.isIsolated) return false;
  const manifest = language.manifest && (await repo.read(trees.onto, language.manifest.name));
  const text = (await repo.read(trees.head, file)) ?? '';
  return language.tests.isIsolated(file, text, `${manifest} ${request.project.commands.test}`);
}

/** The base's code with the new tests, and with the settings and dependencies that they need to run. */
export function baseWithNewTests(
  context: CheckContext,
  testFiles: readonly string[],
  base = context.trees.base,
): Promise<string> {
  return context.once(`baseWithNewTests ${base} ${testFiles}`, async () => {
    const { repo } = context;
    const trees = { ...context.trees, base };
    const changed = (await repo.changed(trees.base, trees.head)).filter((file) => !isInJourneys(file));
    const named = await withoutProduct(context, changed.filter(isTestFile));
    const isTest = (file: string): boolean =>
      named.includes(file) || (testFiles.includes(file) && !mayHoldInlineTests(file));
    const isSetting = (file: string): boolean => isRuleFile(file) || isManifest(file) || isLockfile(file);
    // Where settings are all that changed, they are the very thing under test.
    const changesCode = changed.some((file) => !isTest(file) && !isSetting(file) && !/\.(md|rst|txt)$/.test(file));
    const taken = changed.filter((file) => isTest(file) || (changesCode && isSetting(file)));
    const entries = await entriesOf(context, trees.head, taken);
    for (const file of changed.filter((name) => mayHoldInlineTests(name) && !isTest(name))) {
      const code = await sourceOf(context, trees.base, file);
      const tests = await sourceOf(context, trees.head, file);
      const text = code && tests && code.language.tests.inline?.transplant(code, tests, []);
      if (typeof text === 'string') entries.set(file, await entryFor(context, text));
    }
    return context.asReference(await edit(context, trees.base, entries));
  });
}
