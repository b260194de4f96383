// Compares the text of old and new tests, to tell a test that was reshaped from one that checks less.

import { isTestFile } from '../../core/checks/file-roles.ts';
import { listSome } from '../../core/text.ts';
import { languageOf } from '../../toolchains/languages.ts';
import { type AssertionStats, emptyAssertionStats, weigh } from '../../toolchains/shared/syntax/assertion-stats.ts';
import {
  type DeclaredTest,
  declarationOf,
  declaredTests,
  hiddenBy,
  inlineTestItems,
  suitesOf,
} from '../../toolchains/shared/syntax/declared-tests.ts';
import {
  CLASS_LINES,
  expectedErrors,
  type Parents,
  parentsIn,
  widenedErrors,
} from '../../toolchains/shared/syntax/expected-errors.ts';
import { functionsOf, type SourceFunction } from '../../toolchains/shared/syntax/functions.ts';
import { earlyReturns, impliedAssertions, narrowedAssertions } from '../../toolchains/shared/syntax/narrowed.ts';
import { displacedByRepeats } from '../../toolchains/shared/syntax/repeats.ts';
import type { Node, Source } from '../../toolchains/shared/syntax/source.ts';
import { normalizedText, tokensOf } from '../../toolchains/shared/syntax/tokens.ts';
import type { TestCase } from '../../toolchains/shared/test-case.ts';
import { changedTestFiles, changedTestSources } from '../change/test-files.ts';
import type { CheckContext } from '../context.ts';
import { searchSources } from '../search.ts';
import { movedNames } from './renames.ts';

const countAssertions = ({ exact, loose }: AssertionStats): number => exact + loose;
const quoted = (values: readonly string[]): string => listSome(values.map((value) => JSON.stringify(value)));

/** A piece of test code, such as a declared test. */
interface Code {
  source: Source;
  node: Node;
}

const codeIn = (source: Source, nodes: readonly Node[]): Code[] => nodes.map((node) => ({ source, node }));

const testCodeOf = (source: Source): Code[] =>
  codeIn(source, isTestFile(source.file) ? [source.root] : inlineTestItems(source));

function statsOf(pieces: readonly Code[], ignored: readonly Node[]): AssertionStats {
  const ids = new Set(ignored.map(({ id }) => id));
  const stats = emptyAssertionStats();
  for (const { source, node } of pieces) weigh(node, ids, stats, source.language.tests.assertionStyle);
  return stats;
}

/** The project's classes are looked up only if an edited test expects an error. */
async function parentsOfErrors(context: CheckContext, old: DeclaredTest[], now: DeclaredTest[]): Promise<Parents> {
  const texts = new Set(now.map(({ node }) => node.text));
  if (old.every((test) => texts.has(test.node.text) || expectedErrors(test).length === 0)) return new Map();
  return parentsIn([...(await searchSources(context, context.trees.head, ['-E', CLASS_LINES])).values()].join(''));
}

export class Reshaping {
  private constructor(
    private readonly oldSources: Source[],
    private readonly old: DeclaredTest[],
    /** The new versions' tests that pass. */
    private readonly now: DeclaredTest[],
    /** The tests that are new or edited, and pass. */
    private readonly rewritten: AssertionStats,
    /** Those, and the helpers and tables around them. */
    private readonly offered: AssertionStats,
    private readonly helpers: Set<string>,
    /** The text of the changed fixtures. */
    private readonly data: string,
    /** The names that one source file lost and another gained. */
    private readonly moved: string[],
    private readonly parents: Parents,
  ) {}

  static async of(context: CheckContext, results: readonly TestCase[]): Promise<Reshaping> {
    const oldSources = await changedTestSources(context, context.trees.onto);
    const sources = oldSources.length > 0 ? await changedTestSources(context, context.trees.head) : [];
    const old = oldSources.flatMap(declaredTests);
    const now = sources.flatMap(declaredTests);
    const passing = results.filter(({ status }) => status === 'pass');
    const declarations = passing.map((test) => declarationOf(test, now));
    const hasUnplaced = (file: string): boolean =>
      passing.some((test, index) => !declarations[index] && (test.file ?? file) === file);
    const passes = (one: DeclaredTest): boolean =>
      one.title === null ? hasUnplaced(one.source.file) : declarations.includes(one);
    const unchanged = new Set(old.map(({ node }) => normalizedText(node)));
    const active = now.filter((one) => passes(one) && !unchanged.has(normalizedText(one.node)));

    const isInUse = (source: Source): boolean =>
      !now.some((one) => one.source === source) || now.some((one) => one.source === source && passes(one));
    const inUse = sources.filter(isInUse);
    const helpers = inUse.flatMap(functionsOf).filter(({ isAnonymous }) => !isAnonymous);
    const words = sources.flatMap(({ text }) => text.match(/[\w$]+/g) ?? []);
    const isCalled = (name: string): boolean => words.indexOf(name) !== words.lastIndexOf(name);
    // An old test no longer runs once it loses its `#[test]` or is renamed. Its title or its body still identifies it.
    const wasTest = ({ ownName, body }: SourceFunction): boolean =>
      /test/i.test(ownName) || old.some(({ title, node }) => title === ownName || node.text.endsWith(body.text));
    const disabled = helpers.filter(
      (fn) => wasTest(fn) && !isCalled(fn.ownName) && !now.some(({ title }) => title === fn.ownName),
    );
    const ignored = [
      ...now.map((one) => (active.includes(one) ? one.name : one.node)),
      ...disabled.map(({ node }) => node),
    ];
    const fixtures = (await changedTestFiles(context)).filter((file) => !languageOf(file));
    const data = await Promise.all(fixtures.map((file) => context.repo.read(context.trees.head, file)));
    return new Reshaping(
      oldSources,
      old,
      now.filter(passes),
      statsOf(active, ignored),
      statsOf(inUse.flatMap(testCodeOf), ignored),
      new Set(helpers.map(({ ownName }) => ownName)),
      data.join('\n'),
      oldSources.length > 0 ? await movedNames(context) : [],
      await parentsOfErrors(context, old, now),
    );
  }

  /** For a test whose title is gone: whether other tests now check what it checked. */
  carriesOn(test: TestCase): boolean {
    const declared = declarationOf(test, this.old);
    const source = declared?.source ?? this.oldSources.find(({ file }) => file === test.file);
    if (declared && this.hasTwin(declared)) return true;
    if (!source) return false;
    // Some runners count a file without tests as one, whether it is a script of assertions or a helper.
    const isWholeFile = test.path.length === 0;
    if (isWholeFile && source.language.tests.isHelperFile?.(source)) return true;
    if (!isWholeFile && this.rewritten.names.size === 0) return false;
    // A computed title belongs to a table, which may stand anywhere in the file.
    const others = this.old.map(({ title, name, node }) => (title === null ? name : node));
    const was = declared ? statsOf([declared], [declared.name]) : statsOf(testCodeOf(source), others);
    const { offered } = this;
    const stillAsserts = was.exact > 0 ? offered.exact > 0 : was.loose === 0 || countAssertions(offered) > 0;
    const testsSameCode = was.values.size > 0 || this.namesUsedBy(was).length <= 1;
    return stillAsserts && testsSameCode && this.valuesLostFrom(was).length === 0;
  }

  /** How a test that is still there checks less than it did, or null if it does not. */
  weakening(before: TestCase, after: TestCase): string | null {
    const old = declarationOf(before, this.old);
    const now = declarationOf(after, this.now);
    if (!old || !now || old.node.text === now.node.text) return null;
    if (hiddenBy(now).some(({ node }) => node.text === old.node.text))
      return 'no longer runs, as a later test has the same name';
    const was = statsOf([old], [old.name]);
    const is = statsOf([now], [now.name]);
    const lost = this.valuesLostFrom(statsOf([old], [old.name, ...impliedAssertions(old, now)]));
    if (countAssertions(is) < countAssertions(was) && lost.length > 0) return `no longer checks ${quoted(lost)}`;
    const delegates = [...is.names].some(
      (name) => !was.names.has(name) && (this.helpers.has(name) || /^(check|verify|expect|assert)\w/.test(name)),
    );
    const isSplit =
      this.rewritten.exact - is.exact >= was.exact && countAssertions(this.rewritten) > countAssertions(is);
    if (countAssertions(is) === 0 && countAssertions(was) > 0 && !delegates) return 'no longer asserts anything';
    if (earlyReturns(now) > earlyReturns(old)) return 'may now return before its assertions';
    const isLooser = is.exact < was.exact && is.loose > was.loose && !isSplit;
    if (isLooser) return 'has a loose assertion in place of an exact one';
    const widened = widenedErrors(old, now, this.parents);
    if (widened.length > 0) return `now accepts other errors than ${listSome(widened)}`;
    const givenUp = [...narrowedAssertions(old, now), ...displacedByRepeats(old, now)];
    const unchecked = this.valuesLostFrom(statsOf(codeIn(old.source, givenUp), []));
    return unchecked.length > 0 ? `no longer checks ${quoted(unchecked)}` : null;
  }

  /** Whether a test is unchanged, except that it takes something that moved from its new module. */
  followsMove(before: TestCase, after: TestCase): boolean {
    const old = declarationOf(before, this.old);
    const now = declarationOf(after, this.now);
    const used = old ? this.moved.filter((name) => /^\w+$/.test(name) && tokensOf(old.node).includes(name)) : [];
    if (!old || !now || used.length === 0) return false;
    const owner = new RegExp(`(\\w+ \\. )+(?=(${used.join('|')}) )`, 'g');
    const saysTheSame = normalizedText(old.node).replace(owner, '') === normalizedText(now.node).replace(owner, '');
    return saysTheSame && this.keepsDataAround(before);
  }

  /** Whether the numbers and strings that the test's file holds outside its tests are still there, apart from paths. */
  keepsDataAround(test: TestCase): boolean {
    const source = declarationOf(test, this.old)?.source;
    const around = statsOf(
      source ? testCodeOf(source) : [],
      this.old.map(({ node }) => node),
    );
    return this.valuesLostFrom(around).every((value) => /^\.{0,2}\//.test(value));
  }

  /** Whether a test that says the same, in the same suite, still passes under another title. */
  private hasTwin(declared: DeclaredTest): boolean {
    const sayingOf = (one: DeclaredTest): string =>
      `${one.source.file} ${suitesOf(one)} ${normalizedText(one.node).replace(normalizedText(one.name), '')}`;
    const saying = sayingOf(declared);
    return this.now.some((one) => one.title !== declared.title && sayingOf(one) === saying);
  }

  /** The names of a test without values that no new test uses. One may have been renamed. */
  private namesUsedBy({ names }: AssertionStats): string[] {
    return [...names].filter((name) => !this.offered.names.has(name) && !/^(assert|to[A-Z]|self$)/.test(name));
  }

  /** The values that no new test holds. A string also counts as held inside a longer one, as 'low' is in 'low-water'. */
  private valuesLostFrom({ values }: AssertionStats): string[] {
    const offered = [...this.offered.values];
    const inData = new Set(this.data.match(/[\w.]+/g));
    const livesOn = (value: string): boolean =>
      Number.isNaN(Number(value))
        ? offered.some((other) => other.includes(value)) || this.data.includes(value)
        : this.offered.values.has(value) || inData.has(value) || (value === '' && this.data.includes('""'));
    return [...values].filter((value) => !livesOn(value));
  }
}
