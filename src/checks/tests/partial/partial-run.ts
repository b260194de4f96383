// Runs a few test files of another tree than the head, in place of its whole suite.
import path from 'node:path';
import { isLockfile, isManifest } from '../../../core/checks/file-roles.ts';
import { unique } from '../../../core/text.ts';
import { indexTests, type TestCase } from '../../../toolchains/shared/test-case.ts';
import type { TestOptions } from '../../../workspace/checkout-tests.ts';
import { type CommandResult, isUnexplained } from '../../../workspace/command-result.ts';
import { changesHowTestsRun } from '../../change/influence.ts';
import { focusOf } from '../../change/test-selection.ts';
import type { CheckContext } from '../../context.ts';

/** A run that reached its end, and in which each result has its file. */
export type TellingRun = CommandResult & { tests: TestCase[] };

export const isTelling = (ran: CommandResult | null): ran is TellingRun =>
  Boolean(ran?.tests?.every(({ file }) => file !== null) && !ran.timedOut && !isUnexplained(ran));

export const failingKeys = (tests: readonly TestCase[] | null): string[] =>
  [...indexTests(tests)].flatMap(([key, { status }]) => (status === 'fail' ? key : []));

export const redFiles = (tests: readonly TestCase[]): string[] =>
  unique(tests.flatMap(({ file, status }) => (status === 'fail' && file ? file : [])));

/** Whether the head's whole suite may speak for the files of another tree that are not run again. */
export async function mayRunParts(context: CheckContext): Promise<boolean> {
  const { onto, head } = context.trees;
  return onto !== head && !(await focusOf(context)) && !(await changesHowTestsRun(context));
}

/** A run checks its whole base before it builds. `loki verify` runs only the parts of the base that it needs. */
export const hasWholeBase = (context: CheckContext): boolean =>
  context.request.hasPlan || context.request.stage !== 'final' || context.hasRun(context.trees.onto, 'test');

interface PartOptions extends Pick<TestOptions, 'assumed'> {
  expectsFailure?: boolean;
  /** Without it, the doc tests are taken to do as they do on the head. */
  needsDocTests?: boolean;
}

/** Null if the result says too little, so that the whole suite must run. It may hold more files than were asked for. */
export async function runPart(
  context: CheckContext,
  tree: string,
  files: readonly string[],
  { expectsFailure = false, needsDocTests = false, assumed = [] }: PartOptions = {},
): Promise<TellingRun | null> {
  const head = await context.run(context.trees.head, 'test');
  if (!head || !(await context.isSetUp(tree))) return null;
  const onHead = indexTests(head.tests);
  const docTests = head.tests?.filter(({ isDocTest }) => isDocTest) ?? [];
  const skipsDocTests = !needsDocTests && docTests.every(({ status }) => status !== 'fail');
  const leftOut = skipsDocTests ? docTests : [];
  // Without the build, a test that needs it fails or is skipped, and the files then run again.
  const needsNoBuild = (ran: CommandResult, mayReadBuild: boolean): boolean =>
    isTelling(ran) &&
    files.every((file) => [...ran.tests, ...leftOut].some((test) => test.file === file)) &&
    [...indexTests(ran.tests)].every(
      ([key, { status }]) =>
        status === 'pass' ||
        status === onHead.get(key)?.status ||
        (status === 'fail' && expectsFailure && !mayReadBuild),
    );
  const line = await lineFor(context, head, tree);
  const ran = await context.testFiles(tree, line, unique(files).sort(), needsNoBuild, { skipsDocTests, assumed });
  if (!isTelling(ran)) return null;
  const ranFiles = new Set([...files, ...ran.tests.map(({ file }) => file)]);
  const hasDocTests = ran.tests.some(({ isDocTest }) => isDocTest);
  return hasDocTests ? ran : { ...ran, tests: [...ran.tests, ...leftOut.filter(({ file }) => ranFiles.has(file))] };
}

/** The head's runner command, if it also fits this tree. A script may have expanded a glob to the head's test files. */
async function lineFor(context: CheckContext, head: CommandResult, tree: string): Promise<string> {
  const { repo, trees } = context;
  const { runnerCommand: line, command: script } = head;
  if (!line) return script;
  const [here, there, differing] = await Promise.all([
    repo.list(trees.head),
    repo.list(tree),
    repo.changed(trees.head, tree),
  ]);
  if (differing.some((file) => isManifest(file) || isLockfile(file))) return script;
  const isNamed = (file: string | null): boolean => file !== null && line.includes(path.posix.basename(file));
  const hasOtherFiles = differing.some((file) => here.has(file) !== there.has(file));
  return hasOtherFiles && head.tests?.some(({ file }) => isNamed(file)) ? script : line;
}

/** The base's results for at least the tests that fail in `ran`. */
export async function baseForFailures(context: CheckContext, ran: CommandResult): Promise<CommandResult | null> {
  const { onto } = context.trees;
  if (isTelling(ran) && !hasWholeBase(context) && (await mayRunParts(context))) {
    const old = await context.repo.list(onto);
    const files = redFiles(ran.tests);
    const part = files.length > 0 && files.every((file) => old.has(file)) && (await runPart(context, onto, files));
    // A test may pass only apart from the other files, so it takes the whole suite to blame the change.
    if (part && failingKeys(ran.tests).every((key) => failingKeys(part.tests).includes(key))) return part;
  }
  return context.run(onto, 'test');
}
