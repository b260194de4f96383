// The tester's loop. Only its tests are taken from its worktree, and they are put on the branch even if they fail.
import { type TestReply, testReply } from '../../core/agents/replies.ts';
import { agentOf } from '../../core/agents/route.ts';
import { firstFailure, resultOf } from '../../core/checks/check.ts';
import { causeOf } from '../../core/checks/failure-text.ts';
import { isInJourneys, isRuleFile, isTestFile } from '../../core/checks/file-roles.ts';
import { testerDraft } from '../../core/commits/drafts.ts';
import { type AddedTest, TESTER, type TesterRound, testerLoop } from '../../core/product/tester.ts';
import type { Finding } from '../../core/review/review.ts';
import type { AttemptStart } from '../../core/run/events.ts';
import type { Snapshot } from '../../core/run/executor.ts';
import { type Attempt, loopOf, type RunState, tipOf } from '../../core/run/state.ts';
import { clip, listSome, unique } from '../../core/text.ts';
import type { TreeEntry } from '../../system/git/repo.ts';
import { commitEntries, syncBranch } from '../branch.ts';
import { handsOnPart } from '../hands-on.ts';
import { runLoop, type Verified } from '../loop.ts';
import { requestFor } from '../requests.ts';
import type { Run } from '../run.ts';
import { testerPrompt } from './prompt.ts';

const MOST_ATTEMPTS = 3;
/** The id of the result of an attempt in which a `command` agent wrote something other than tests. */
const OTHER_WORK = 'other-work';

export async function callTester(run: Run, persona: string): Promise<void> {
  const { state, repo, journal } = run;
  const loop = testerLoop(state);
  const prompt = await testerPrompt(run);
  const from = tipOf(state);
  const untouched = await repo.treeOf(from);
  const closed = await runLoop(run, {
    ...{ loop, step: 'test', task: TESTER, persona, category: 'general', handsOn: handsOnPart(run) },
    get mostAttempts() {
      return refusesStep(state, untouched) ? 1 : MOST_ATTEMPTS;
    },
    reply: testReply,
    goal: () => prompt(''),
    prompt,
    verify: (reply, attempt, work) => verify(run, reply, attempt, work),
  });
  if (closed.action === 'wait') throw new Error('The tester asks no questions.');

  const attempt = closed.action === 'accept' ? closed.attempt : closed.best;
  const tests = closed.action === 'accept' ? attempt.results.flatMap(({ addedTests = [] }) => addedTests) : [];
  const commit = tests.length > 0 ? attempt.commit : from;
  journal.record({
    type: 'tester.finished',
    ...outcomeOf(attempt, tests, refusesStep(state, untouched)),
    ...{ revision: state.revision, from, commit, files: await repo.changed(from, commit), tests },
    evidence: tests.length > 0 ? (attempt.report.evidence ?? {}) : {},
    findings: findingsFor(tests, state.findings.size),
  });
  await syncBranch(run);
}

function isCommandAgent(state: RunState): boolean {
  const call = state.calls.findLast(({ step }) => step === 'test');
  return call !== undefined && agentOf(state, call).type === 'command';
}

/**
 * A `command` agent need not know this step. One that fails its first attempt and leaves the tree `untouched` is taken
 * not to, and is not asked again. One that had begun to write, or worked until Loki ended it, does know it.
 */
function refusesStep(state: RunState, untouched: string): boolean {
  const [first, second] = loopOf(state, testerLoop(state)).attempts;
  const result = state.calls.findLast(({ step, attempt }) => step === 'test' && attempt === 1)?.result;
  const hasFailed = !second && firstFailure(first?.results ?? [])?.id === 'reply';
  return hasFailed && isCommandAgent(state) && !result?.wasEnded && (result?.work?.tree ?? untouched) === untouched;
}

function outcomeOf(
  { results }: Attempt,
  tests: readonly AddedTest[],
  hasRefused: boolean,
): Pick<TesterRound, 'outcome' | 'why'> {
  const failure = firstFailure(results);
  const problem = causeOf(failure?.problems[0] ?? '', 400);
  if (hasRefused) return { outcome: 'unknown-step', why: problem };
  if (failure) return { outcome: 'failed', why: `its best attempt failed the check "${failure.id}": ${problem}` };
  const other = results.find(({ id }) => id === OTHER_WORK);
  if (other) return { outcome: 'unknown-step', why: other.summary };
  return { outcome: tests.length > 0 ? 'wrote' : 'nothing', why: '' };
}

async function verify(run: Run, report: TestReply, { onto }: AttemptStart, work: Snapshot | null): Promise<Verified> {
  const { state, repo } = run;
  const left = work?.commit ?? onto;
  const [before, after, changed] = await Promise.all([repo.list(onto), repo.list(left), repo.changed(onto, left)]);
  // It may add to a file of tests, but the journeys that the project has stay as they are.
  const isTest = (file: string): boolean =>
    isTestFile(file) &&
    !isRuleFile(file) &&
    /^100/.test(after.get(file)?.mode ?? '') &&
    !(isInJourneys(file) && before.has(file));
  const tests = changed.filter(isTest);
  const others = changed.filter((file) => !isTest(file));
  const dropped = `Only tests are kept, so the tester's changes to ${listSome(others)} were thrown away.`;
  const nothing = { report, commit: onto, tree: await repo.treeOf(onto) };
  if (others.length > 0 && tests.every((file) => before.has(file)) && isCommandAgent(state))
    return { ...nothing, results: [resultOf(OTHER_WORK, { summary: dropped, applies: false })] };
  if (tests.length === 0)
    return {
      ...nothing,
      results: [resultOf('paths', { summary: 'no test was written', problems: others.length > 0 ? [dropped] : [] })],
    };

  const entries = new Map(tests.map((file): [string, TreeEntry | null] => [file, after.get(file) ?? null]));
  const commit = await commitEntries(run, onto, entries, testerDraft(state));
  const results = await run.executor.check(requestFor(state, 'tester', onto, commit, []), run.control.signal);
  if (others.length > 0) firstFailure(results)?.problems.push(dropped);
  const paths = resultOf('paths', { summary: 'it wrote tests', notes: others.length > 0 ? [dropped] : [] });
  return { report, commit, tree: await repo.treeOf(commit), results: [paths, ...results] };
}

/** One finding for each failing test as its file declares it, however many of its cases fail. */
function findingsFor(tests: readonly AddedTest[], earlier: number): Finding[] {
  const failing = tests.filter(({ failure }) => failure);
  const keyOf = ({ label, file, span }: AddedTest): string => (span ? `${file} ${span}` : label);
  return unique(failing.map(keyOf)).map((key, index) => {
    const cases = failing.filter((test) => keyOf(test) === key);
    const [{ label, file }] = cases as [AddedTest];
    return {
      ...{ id: `F${earlier + index + 1}`, severity: 'high', by: [TESTER], isVeto: false, isMissingBallot: false },
      file,
      line: null,
      title: `"${label.replace(`${file} > `, '')}" fails`,
      scenario: clip(cases.map(({ failure }) => failure).join('\n'), 2500),
      tests: cases.map((test) => test.label),
    };
  });
}
