import { type Check, type CheckRequest, type CheckResult, resultOf } from '../core/check.ts';
import { audit } from './audit/index.ts';
import { examineByChecker } from './checker.ts';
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
  const results: CheckResult[] = [];
  try {
    if (request.checker) return [...(await examineByChecker(lab, request.checker)), ...(await loopRisks(lab))];
    for (const fact of FACTS.filter(({ stages }) => stages.includes(request.stage))) {
      if (fact.isAskedFor?.(request) === false) continue;
      const result = resultOf(fact.id, await fact.examine(lab));
      results.push(result);
      if (result.status === 'fail' && (request.stage !== 'final' || fact === diff)) break;
    }
    return results;
  } finally {
    await lab.close();
  }
}

/** They come last, as a loop ranks its iterations by the place of the first failure. */
async function loopRisks(lab: Lab): Promise<CheckResult[]> {
  const result = resultOf(risks.id, await risks.examine(lab));
  return result.status === 'n/a' ? [] : [result];
}
