// Puts together the two runs that the base's tests are judged by, from the head's run and a few files run again.
import { isProse } from '../../../core/checks/file-roles.ts';
import { unique } from '../../../core/text.ts';
import { languageOf } from '../../../toolchains/languages.ts';
import type { TestCase } from '../../../toolchains/shared/test-case.ts';
import type { CommandResult } from '../../../workspace/command-result.ts';
import { withOldTests } from '../../change/variants.ts';
import type { CheckContext } from '../../context.ts';
import { editedDocTests } from '../doc-tests.ts';
import { freshCopyOf, steadyTests } from '../flaky.ts';
import { filesForBase, filesWithLostExamples } from './files-for-base.ts';
import { filesToRerun } from './files-to-rerun.ts';
import {
  failingKeys,
  hasWholeBase,
  isTelling,
  mayRunParts,
  redFiles,
  runPart,
  type TellingRun,
} from './partial-run.ts';

interface OldTestRuns {
  /** On the base. A file that did not run there has the results that it has in `guarded`. */
  before: CommandResult;
  /** Against the new code. */
  guarded: CommandResult;
}

/** Null if the whole suites must run. */
export function partialRuns(context: CheckContext): Promise<OldTestRuns | null> {
  return context.once(partialRuns, async () => {
    const { onto, head } = context.trees;
    if (!(await mayRunParts(context)) || !(await context.isSetUp(head))) return null;
    const now = await steadyTests(context, head);
    // Loki cannot see which tests a file in another language declares, so it would not miss one.
    if (!isTelling(now) || !suiteOf(now).every((file) => languageOf(file) || isProse(file))) return null;
    const guarded = await oldTestsOnNewCode(context, now);
    if (!guarded) return null;
    const part = await oldTestsOnBase(context, guarded, now);
    // Beside the whole base, a failure in a few files is not enough: the test may need one of the others.
    const before = part ?? (freshFailures(guarded, now).length === 0 ? await context.run(onto, 'test') : null);
    return before && { before, guarded };
  });
}

/** The base's results. Where only parts of its suite ran, the other tests are taken to have passed. */
export async function baseTests(context: CheckContext): Promise<CommandResult | null> {
  return (await partialRuns(context))?.before ?? context.run(context.trees.onto, 'test');
}

const suiteOf = ({ tests }: TellingRun): string[] => unique(tests.flatMap(({ file }) => file ?? []));

function freshFailures(ran: TellingRun, now: TellingRun): string[] {
  const known = new Set(failingKeys(now.tests));
  return failingKeys(ran.tests).filter((key) => !known.has(key));
}

async function oldTestsOnNewCode(context: CheckContext, now: TellingRun): Promise<TellingRun | null> {
  const tree = await withOldTests(context);
  if (tree === context.trees.head) return now;
  const files = await filesToRerun(context, tree, suiteOf(now));
  if (!files) {
    const whole = (await context.isSetUp(tree)) ? await steadyTests(context, tree) : null;
    return isTelling(whole) ? whole : null;
  }
  const options = { needsDocTests: (await editedDocTests(context)).length > 0 };
  const part = files.length > 0 ? await runPart(context, tree, files, options) : { ...now, tests: [] };
  if (!part) return null;
  const fresh = freshFailures(part, now);
  if (fresh.length > 0) {
    // The whole suite tells a flaky test from a broken one, and is needed only if a second run disagrees.
    const again = await runPart(context, await freshCopyOf(context, tree, 'some'), redFiles(part.tests), options);
    if (!again || !fresh.every((key) => failingKeys(again.tests).includes(key))) return null;
  }
  return combined(context, tree, now, part, files);
}

async function oldTestsOnBase(context: CheckContext, guarded: TellingRun, now: TellingRun): Promise<TellingRun | null> {
  const { onto } = context.trees;
  if (hasWholeBase(context)) return null;
  const old = await context.repo.list(onto);
  const red = redFiles(guarded.tests).filter((file) => old.has(file));
  const withExamples = await filesWithLostExamples(context, guarded.tests);
  const files = unique([...red, ...withExamples, ...(await filesForBase(context, guarded.tests))]);
  // The files run to show which tests they had, and which they skipped. A red test may need those before it.
  const assumed =
    red.length > 0 ? [] : guarded.tests.filter(({ file, status }) => status === 'pass' && files.includes(file ?? ''));
  const needsDocTests =
    withExamples.length > 0 || guarded.tests.some(({ isDocTest, status }) => isDocTest && status === 'fail');
  const part =
    files.length > 0 ? await runPart(context, onto, files, { needsDocTests, assumed }) : { ...now, tests: [] };
  // A test that fails there and not on the head may only lack what another file leaves behind.
  if (!part || freshFailures(part, now).length > 0) return null;
  return combined(context, onto, guarded, part, files);
}

/** The results of `part`, which ran `files`, and those of `whole` for the other files of the tree. */
async function combined(
  { repo }: CheckContext,
  tree: string,
  whole: TellingRun,
  part: TellingRun,
  files: readonly string[],
): Promise<TellingRun> {
  const listing = await repo.list(tree);
  const rerun = new Set([...files, ...suiteOf(part)]);
  const isKept = ({ file }: TestCase): boolean => file !== null && listing.has(file) && !rerun.has(file);
  const tests = [...whole.tests.filter(isKept), ...part.tests];
  return { ...part, tests, exitCode: redFiles(tests).length > 0 ? part.exitCode || whole.exitCode : 0 };
}
