import {
  type Check,
  type Checker,
  type CheckRequest,
  type CheckResult,
  firstFailure,
  resultOf,
} from '../core/checks/check.ts';
import { inFolder } from '../toolchains/shared/shell.ts';
import type { Workspace } from '../workspace/checkout.ts';
import type { PassCache } from '../workspace/pass-cache.ts';
import { checkMessage } from './commands/commit-message.ts';
import { runChecker, runLoopChecks } from './commands/loop-checker.ts';
import { verification } from './commands/plan-command.ts';
import { projectCommand } from './commands/project-command.ts';
import { CheckContext } from './context.ts';
import { gate } from './documents/phase-gate.ts';
import { documents } from './documents/research.ts';
import { addedTests, mendedTests } from './product/added-tests.ts';
import { api } from './product/api/index.ts';
import { app } from './product/app.ts';
import { journeys } from './product/journeys.ts';
import { promises } from './product/promises.ts';
import { checkStaging } from './product/staging.ts';
import { audit } from './security/audit/index.ts';
import { risks } from './security/risks/index.ts';
import { secrets } from './security/secrets.ts';
import { diff } from './static/diff.ts';
import { docs } from './static/doc-coverage.ts';
import { scope } from './static/scope.ts';
import { settings } from './static/settings.ts';
import { stubs } from './static/stubs/index.ts';
import { testHonesty } from './static/test-honesty.ts';
import { coverage } from './strength/coverage.ts';
import { plantedTest } from './strength/planted-test.ts';
import { testOrder } from './strength/test-order.ts';
import { testStrength } from './strength/test-strength.ts';
import { evidence } from './tests/evidence.ts';
import { protectedTests } from './tests/protected-tests.ts';
import { tests } from './tests/tests.ts';

/** Cheapest first. */
const FACTS: readonly Check<CheckContext>[] = [
  diff,
  settings,
  scope,
  risks,
  documents,
  secrets,
  gate,
  stubs,
  testHonesty,
  docs,
  projectCommand('setup'),
  projectCommand('build'),
  projectCommand('types'),
  projectCommand('lint'),
  tests,
  protectedTests,
  app,
  journeys,
  api,
  promises,
  mendedTests,
  evidence,
  verification,
  audit,
  plantedTest,
  testOrder,
  testStrength,
  coverage,
];

/** What no checker of the user's can excuse. */
const LOOP_FACTS: readonly Check<CheckContext>[] = [diff, secrets, risks];

/** What can break when a verified run is merged with the user's newer commits. */
const APPLY_FACTS: readonly Check<CheckContext>[] = [
  diff,
  ...(['setup', 'build', 'types', 'lint'] as const).map(projectCommand),
  tests,
  app,
  journeys,
  promises,
  evidence,
];

/** What could only be a gap at the end goes back to the tester, who can still mend it. */
const strictly = (check: Check<CheckContext>): Check<CheckContext> => ({
  ...check,
  async run(context) {
    const output = await check.run(context);
    const { problems = [], gaps = [] } = output ?? {};
    return output && { ...output, gaps: [], problems: [...problems, ...gaps.map(({ reason }) => reason)] };
  },
});

/** The tester's tests may fail, but must leave everything else as green as it was. */
const TESTER_FACTS: readonly Check<CheckContext>[] = [
  diff,
  ...[secrets, stubs, testHonesty].map(strictly),
  ...(['setup', 'build', 'types', 'lint'] as const).map(projectCommand),
  addedTests,
  protectedTests,
];

/** Runs the facts of the request's stage. The final stage goes on past a failure, so that the receipt is whole. */
export async function runChecks(
  request: CheckRequest,
  workspace: Workspace,
  passes: PassCache,
  signal: AbortSignal,
): Promise<CheckResult[]> {
  const { repo } = workspace;
  const base = await repo.treeOf(request.project.base);
  const onto = await repo.treeOf(request.onto);
  const head = await repo.treeOf(request.head);
  const context = new CheckContext(
    request,
    { base, onto, head },
    await repo.changed(onto, head),
    workspace,
    passes,
    signal,
  );
  try {
    if (request.message) return [await checkMessage(context, request.message)];
    if (request.stagingUrl) return [await checkStaging(context, request.stagingUrl)];
    if (request.stage === 'apply') return await examineMerged(context);
    if (request.stage === 'tester') return await runFacts(context, TESTER_FACTS, untilFailure);
    if (request.checker) return await examineIteration(context, request.checker);
    const facts = FACTS.filter(
      (fact) => fact.stages.includes(request.stage) || (request.probesLines && fact === testStrength),
    );
    if (request.stage === 'attempt') return withoutMootRisks(await runFacts(context, facts, whileCheap));
    if (request.endsEarly) return await runFacts(context, facts, whileCheap);
    return await runFacts(context, facts, request.stage === 'final' ? toTheEnd : untilFailure);
  } finally {
    await context.close();
  }
}

/** Whether a fact still runs after these others have failed. */
type GoesOn = (failed: readonly string[], next: Check<CheckContext>) => boolean;

const untilFailure: GoesOn = () => false;

/** Only a failure of `diff` ends it, as the other facts cannot read such a change. */
const toTheEnd: GoesOn = (failed) => !failed.includes(diff.id);

/** After one of these, the change's code must not run, or cannot. */
const BARS_RUNNING = [diff.id, risks.id, secrets.id, 'setup', 'build'];

/** A builder hears of every fault that is cheap to find, so that a slip of the linter's does not hide a failing test. */
const whileCheap: GoesOn = (failed, next) =>
  !failed.some((id) => BARS_RUNNING.includes(id)) && FACTS.indexOf(next) <= FACTS.indexOf(protectedTests);

/** A dangerous change halts the run. Beside a change outside its paths it need not, as the builder must undo that anyway. */
const withoutMootRisks = (results: CheckResult[]): CheckResult[] =>
  results.filter((result) => result.id !== risks.id || result.status !== 'fail' || result === firstFailure(results));

async function runFacts(
  context: CheckContext,
  facts: readonly Check<CheckContext>[],
  goesOn: GoesOn,
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const fact of facts) {
    const failed = results.filter(({ status }) => status === 'fail').map(({ id }) => id);
    if (failed.length > 0 && !goesOn(failed, fact)) break;
    if (fact.isAskedFor?.(context.request) === false) continue;
    const output = await fact.run(context);
    if (output) results.push(resultOf(fact.id, output));
  }
  return results;
}

/**
 * The checker comes first, as a loop ranks its iterations by the place of the first failure. The other facts run even
 * if it fails, as the best of the failed iterations is kept on the branch.
 */
async function examineIteration(context: CheckContext, checker: Checker): Promise<CheckResult[]> {
  const byChecker = await runLoopChecks(context, checker);
  if (context.request.stage === 'baseline') return byChecker;
  const others = await runFacts(context, LOOP_FACTS, toTheEnd);
  return [...byChecker, ...others.filter(({ id, status }) => id !== risks.id || status !== 'n/a')];
}

/** A loop's checker is its evidence. If it is one of the project's commands, the facts have judged it already. */
async function examineMerged(context: CheckContext): Promise<CheckResult[]> {
  const results = await runFacts(context, APPLY_FACTS, untilFailure);
  const { checker, project } = context.request;
  if (!checker || firstFailure(results)) return results;
  const line = inFolder(project.folder ?? '.', checker.command);
  const hasRun = results.some(({ commands = [] }) => commands.some(({ command }) => command === line));
  return hasRun ? results : [...results, ...(await runChecker(context, checker.command))];
}
