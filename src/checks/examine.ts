import {
  type Check,
  type Checker,
  type CheckRequest,
  type CheckResult,
  firstFailure,
  resultOf,
} from '../core/check.ts';
import { audit } from './audit/index.ts';
import { examineByChecker, runChecker } from './checker.ts';
import { coverage } from './coverage/index.ts';
import { diff } from './diff.ts';
import { docs } from './docs.ts';
import { documents } from './documents.ts';
import { evidence } from './evidence.ts';
import { gate } from './gate.ts';
import { plantedTest } from './integrity/planted-test.ts';
import { protectedTests } from './integrity/protected-tests.ts';
import { testOrder } from './integrity/test-order.ts';
import { testStrength } from './integrity/test-strength.ts';
import { Lab } from './lab.ts';
import type { PassCache } from './pass-cache.ts';
import { projectCommand } from './project-command.ts';
import { risks } from './risks/index.ts';
import { scope } from './scope.ts';
import { secrets } from './secrets/index.ts';
import { inFolder } from './shell.ts';
import type { Grounds } from './site.ts';
import { stubs } from './stubs/index.ts';
import { suspicions } from './suspicions/index.ts';
import { tests } from './tests.ts';
import { verification } from './verification.ts';

/** Cheapest first. */
const FACTS: readonly Check<Lab>[] = [
  diff,
  scope,
  risks,
  documents,
  secrets,
  gate,
  stubs,
  suspicions,
  docs,
  projectCommand('setup'),
  projectCommand('build'),
  projectCommand('types'),
  projectCommand('lint'),
  tests,
  protectedTests,
  evidence,
  verification,
  audit,
  coverage,
  plantedTest,
  testOrder,
  testStrength,
];

/** What no checker of the user's can excuse. */
const LOOP_FACTS: readonly Check<Lab>[] = [diff, secrets, risks];

/** What can break when a verified run is merged with the user's newer commits. */
const APPLY_FACTS: readonly Check<Lab>[] = [
  diff,
  ...(['setup', 'build', 'types', 'lint'] as const).map(projectCommand),
  tests,
  evidence,
];

/** Runs the facts of the request's stage. Only the final stage goes on past a failure, so that the receipt is whole. */
export async function examine(
  request: CheckRequest,
  grounds: Grounds,
  passes: PassCache,
  signal: AbortSignal,
): Promise<CheckResult[]> {
  const { repo } = grounds;
  const commits = [request.project.base, request.onto, request.head];
  const [base = '', onto = '', head = ''] = (
    await repo.git(['rev-parse', ...commits.map((id) => `${id}^{tree}`)])
  ).split('\n');
  const lab = new Lab(request, { base, onto, head }, await repo.changed(onto, head), grounds, passes, signal);
  try {
    if (request.stage === 'apply') return await examineMerged(lab);
    if (request.checker) return await examineIteration(lab, request.checker);
    return await runFacts(
      lab,
      FACTS.filter(({ stages }) => stages.includes(request.stage)),
      request.stage === 'final',
    );
  } finally {
    await lab.close();
  }
}

/** With `goesOn`, only a failure of `diff` ends it, as the other facts cannot read such a change. */
async function runFacts(lab: Lab, facts: readonly Check<Lab>[], goesOn: boolean): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const fact of facts) {
    if (fact.isAskedFor?.(lab.request) === false) continue;
    const result = resultOf(fact.id, await fact.examine(lab));
    results.push(result);
    if (result.status === 'fail' && (!goesOn || fact === diff)) break;
  }
  return results;
}

/**
 * The checker comes first, as a loop ranks its iterations by the place of the first failure. The other facts run even
 * if it fails, as the best of the failed iterations is kept on the branch.
 */
async function examineIteration(lab: Lab, checker: Checker): Promise<CheckResult[]> {
  const byChecker = await examineByChecker(lab, checker);
  if (lab.request.stage === 'baseline') return byChecker;
  const others = await runFacts(lab, LOOP_FACTS, true);
  return [...byChecker, ...others.filter(({ id, status }) => id !== risks.id || status !== 'n/a')];
}

/** A loop's checker is its evidence. If it is one of the project's commands, the facts have judged it already. */
async function examineMerged(lab: Lab): Promise<CheckResult[]> {
  const results = await runFacts(lab, APPLY_FACTS, false);
  const { checker, project } = lab.request;
  if (!checker || firstFailure(results)) return results;
  const line = inFolder(project.folder ?? '.', checker.command);
  const hasRun = results.some(({ commands = [] }) => commands.some(({ command }) => command === line));
  return hasRun ? results : [...results, ...(await runChecker(lab, checker.command))];
}
