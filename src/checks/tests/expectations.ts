// What a test of the base expected, and what it expects in the change.
import { diffArrays } from 'diff';
import { listSome, oneLine } from '../../core/text.ts';
import { type DeclaredTest, declarationOf, declaredTests } from '../../toolchains/shared/syntax/declared-tests.ts';
import { normalizedText } from '../../toolchains/shared/syntax/tokens.ts';
import type { TestCase } from '../../toolchains/shared/test-case.ts';
import { changedTestFiles, changedTestSources } from '../change/test-files.ts';
import type { CheckContext } from '../context.ts';

const MAX_SHOWN_LENGTH = 300;
const MAX_SHOWN_FILES = 3;
const MAX_EDITED_LINES = 1000;

interface Versions {
  old: DeclaredTest[];
  now: DeclaredTest[];
  /** The base's test files, fixtures, snapshots and helpers that the change edits or removes, with both texts. */
  edited: Map<string, { before: string; after: string }>;
  /** Those of them that hold no tests. */
  data: string[];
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
    return new Expectations({ old, now, edited, data }, context.workspace.mask);
  }

  get editedFiles(): string[] {
    return [...this.versions.edited.keys()];
  }

  /** The base's test as its file spells it, if the change edits that file. */
  written(test: TestCase): DeclaredTest | undefined {
    return declarationOf(test, this.versions.old);
  }

  /** Whether the test's own code says what it said. Its helpers and data may have changed. */
  isUntouched(was: TestCase, kept: TestCase): boolean {
    const old = this.written(was);
    const now = declarationOf(kept, this.versions.now);
    if (old && now) return normalizedText(old.node) === normalizedText(now.node);
    return was.file !== null && !this.versions.edited.has(was.file);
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
    const old = this.written(was);
    const now = kept && declarationOf(kept, this.versions.now);
    if (old && kept?.status !== 'pass' && kept?.status !== 'fail') {
      return `Before: ${this.quote(old.node.text.split('\n'))}. Now: ${kept ? 'skipped' : 'no such test'}.`;
    }
    const own = old && now && this.difference(old.node.text, now.node.text);
    if (own) return own;
    const { data, edited } = this.versions;
    // Snapshots are usually named after their test file.
    const stem = was.file?.replace(/^.*\//, '') ?? '';
    const named = data.filter((file) => stem !== '' && file.includes(stem));
    const ownFile = was.file === null ? this.editedFiles : edited.has(was.file) ? [was.file] : [];
    return this.describeFiles([...new Set([...named, ...ownFile, ...data])]);
  }

  describeFiles(files: readonly string[]): string {
    const described = files.flatMap((file) => {
      const { before = '', after = '' } = this.versions.edited.get(file) ?? {};
      const difference = this.difference(before, after);
      return difference ? [{ file, difference, onlyAdds: difference.startsWith('Before: nothing') }] : [];
    });
    const telling = described.some(({ onlyAdds }) => !onlyAdds)
      ? described.filter(({ onlyAdds }) => !onlyAdds)
      : described;
    const rest = telling.slice(MAX_SHOWN_FILES).map(({ file }) => file);
    const shown = telling.slice(0, MAX_SHOWN_FILES).map(({ file, difference }) => `In ${file}: ${difference}`);
    return [...shown, ...(rest.length > 0 ? [`Also changed: ${listSome(rest)}.`] : [])].join(' ');
  }

  /** The lines that went, and those that came. Lines that took an old one's place come first. */
  private difference(before: string, after: string): string | null {
    if (before === after) return null;
    if (`${before}${after}`.includes('\0')) return 'Before and now: different binary data.';
    const linesOf = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);
    const parts = diffArrays(linesOf(before), linesOf(after), { maxEditLength: MAX_EDITED_LINES });
    if (!parts) return `Before: ${this.quote(linesOf(before))}. Now: ${this.quote(linesOf(after))}.`;
    const removed = parts.flatMap((part) => (part.removed ? part.value : []));
    const added = parts.filter((part) => part.added);
    const replacing = parts.filter((part, index) => part.added && parts[index - 1]?.removed);
    const now = [...new Set([...replacing, ...added])].flatMap(({ value }) => value);
    if (removed.length + now.length === 0) return null;
    const start = sharedStart(removed.join(' '), now.join(' '));
    return `Before: ${this.quote(removed, start)}. Now: ${this.quote(now, start)}.`;
  }

  private quote(lines: readonly string[], start = 0): string {
    if (lines.length === 0) return 'nothing';
    const text = this.mask(lines.join(' ')).slice(start);
    return `\`${start > 0 ? '…' : ''}${oneLine(text, MAX_SHOWN_LENGTH)}\``;
  }
}

/** How much of two long texts to leave out, so that what is shown reaches their first difference. */
function sharedStart(one: string, other: string): number {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return Math.max(0, length - MAX_SHOWN_LENGTH / 2);
}
