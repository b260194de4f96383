// What a test of the base expected, and what it expects in the change.
import { type DeclaredTest, declarationOf, declaredTests } from '../../toolchains/shared/syntax/declared-tests.ts';
import { normalizedText } from '../../toolchains/shared/syntax/tokens.ts';
import type { TestCase } from '../../toolchains/shared/test-case.ts';
import { changedTestFiles, changedTestSources } from '../change/test-files.ts';
import type { CheckContext } from '../context.ts';
import { comesFrom, type DocEdit, editedDocTests } from './doc-tests.ts';
import { describeEdit, describeEdits, quote, type TestClues } from './file-edits.ts';

interface Versions {
  old: DeclaredTest[];
  now: DeclaredTest[];
  /** The base's test files, fixtures, snapshots and helpers that the change edits or removes, with both texts. */
  edited: Map<string, { before: string; after: string }>;
  /** Those of them that hold no tests. */
  data: string[];
  docs: DocEdit[];
}

export class Expectations {
  private constructor(
    private readonly versions: Versions,
    private readonly mask: (text: string) => string,
  ) {}

  /** `results` are the base's. */
  static async of(context: CheckContext, results: readonly TestCase[]): Promise<Expectations> {
    const { repo, trees } = context;
    const oldSources = await changedTestSources(context, trees.onto);
    const old = oldSources.flatMap(declaredTests);
    const now = old.length > 0 ? (await changedTestSources(context, trees.head)).flatMap(declaredTests) : [];
    const edited: Versions['edited'] = new Map();
    for (const file of [...(await changedTestFiles(context)), ...oldSources.map((source) => source.file)]) {
      const before = await repo.read(trees.onto, file);
      if (before !== null) edited.set(file, { before, after: (await repo.read(trees.head, file)) ?? '' });
    }
    const withTests = new Set([
      ...old.map(({ source }) => source.file),
      ...results.flatMap(({ file, path }) => (path.length > 0 ? file : [])),
    ]);
    const data = [...edited.keys()].filter((file) => !withTests.has(file));
    return new Expectations({ old, now, edited, data, docs: await editedDocTests(context) }, context.workspace.mask);
  }

  get editedFiles(): string[] {
    return [...this.versions.edited.keys()];
  }

  /** The base's test as its file spells it, if the change edits that file. */
  written(test: TestCase): DeclaredTest | undefined {
    return declarationOf(test, this.versions.old);
  }

  /** For a doc test: the edits to the docs that hold it. */
  docEditsOf(test: TestCase): DocEdit[] {
    return this.versions.docs.filter((edit) => comesFrom(test, edit));
  }

  /** Whether the test's own code says what it said. Its helpers and data may have changed. */
  isUntouched(was: TestCase, kept: TestCase): boolean {
    const old = this.written(was);
    const now = declarationOf(kept, this.versions.now);
    if (old && now) return normalizedText(old.node) === normalizedText(now.node);
    return was.file !== null && !this.versions.edited.has(was.file) && this.docEditsOf(was).length === 0;
  }

  /** The changed data and helpers, if only they can be why the test expects something else. */
  dataBehind(was: TestCase, kept: TestCase | undefined): string[] {
    return kept && this.isUntouched(was, kept) ? this.versions.data : [];
  }

  /** Whether one of the base's edited test files holds these words. */
  mentions(words: string): boolean {
    return [...this.versions.edited.values()].some(({ before }) => before.includes(words));
  }

  /** The old and the new expectation: from the test itself, or else from the files around it. */
  describe(was: TestCase, kept: TestCase | undefined): string {
    const docs = this.docEditsOf(was).flatMap(({ before, after }) => describeEdit(before, after, this.mask) ?? []);
    if (docs.length > 0) return docs.join(' ');
    const old = this.written(was);
    const now = kept && declarationOf(kept, this.versions.now);
    if (old && kept?.status !== 'pass' && kept?.status !== 'fail') {
      return `Before: ${quote(old.node.text.split('\n'), this.mask)}. Now: ${kept ? 'skipped' : 'no such test'}.`;
    }
    const own = old && now && describeEdit(old.node.text, now.node.text, this.mask);
    if (own) return own;
    const { data, edited } = this.versions;
    // Snapshots are usually named after their test file.
    const stem = was.file?.replace(/^.*\//, '') ?? '';
    const named = data.filter((file) => stem !== '' && file.includes(stem));
    const ownFile = was.file === null ? this.editedFiles : edited.has(was.file) ? [was.file] : [];
    // A parametrised test is named after its case, as in `test_parse[empty]` or `TestParse/empty`.
    const title = (was.path.at(-1) ?? '').replace(/^\w+\[(.+)\]$/s, '$1');
    return this.describeFiles([...new Set([...named, ...ownFile, ...data])], { title, code: old?.node.text ?? '' });
  }

  describeFiles(files: readonly string[], test?: TestClues): string {
    const edits = files.map((file) => ({ file, before: '', after: '', ...this.versions.edited.get(file) }));
    return describeEdits(edits, this.mask, test);
  }
}
