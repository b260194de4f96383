import { expect, test } from 'vitest';
import { RULES_REVISION } from '../../src/core/checks/revision.ts';
import { differences } from '../../src/report/receipt/differences.ts';

const fact = (id, status, more) => ({ id, kind: 'fact', status, summary: 'seen', gaps: [], ...more });
const ran = (exitCode) => ({ commands: [{ command: 'make', exitCode }] });
const counted = (passed, failed) => ({ ...ran(failed), tests: { passed, failed, skipped: 0 } });
const DIFF = fact('diff', 'pass');
const GAPS = 'VERIFIED WITH GAPS';

function compare(then, now, { revision, headline = 'VERIFIED', requirements = [], tasks = [] } = {}) {
  return differences({ facts: [DIFF, ...then], headline, requirements, tasks, inputs: { revision } }, [DIFF, ...now]);
}

test('a gap that newer rules find is no fault, and is one under the same rules', () => {
  const facts = [[fact('test-strength', 'pass')], [fact('test-strength', 'gap')]];
  const said = [
    'test-strength: the receipt says pass, the rerun gap (seen).',
    'The headline: the receipt says VERIFIED, the rerun VERIFIED WITH GAPS.',
  ];
  expect(compare(...facts)).toEqual({ faults: [], byRules: said });
  expect(compare(...facts, { revision: RULES_REVISION })).toEqual({ faults: said, byRules: [] });
});

test.each([
  ['a rule that is gone', fact('test-honesty', 'gap'), fact('test-honesty', 'pass'), GAPS],
  ['a linter that is no longer run for such a change', fact('lint', 'pass', ran(0)), fact('lint', 'n/a')],
  ['a linter that is newly detected, and missing', fact('lint', 'n/a'), fact('lint', 'gap', ran(127))],
  ['a runner that is newly read', fact('tests', 'gap', ran(0)), fact('tests', 'pass', counted(2, 0)), GAPS],
  ['a new gap beside the same tests', fact('tests', 'pass', counted(2, 0)), fact('tests', 'gap', counted(2, 0))],
])('an older receipt holds despite %s', (_, then, now, headline) => {
  const { faults, byRules } = compare([then], [now], { headline });
  expect([faults, byRules[0]]).toEqual([[], expect.stringContaining(`${then.id}: the receipt says ${then.status}`)]);
});

test.each([
  ['failing tests', fact('tests', 'pass', counted(1, 1)), fact('tests', 'fail', counted(1, 1))],
  ['tests that are red on the base', fact('tests', 'pass', counted(1, 1)), fact('tests', 'gap', counted(1, 1))],
  ['tests that it calls n/a', fact('tests', 'n/a'), fact('tests', 'gap', counted(1, 1))],
  ['tests that never ran', fact('tests', 'pass'), fact('tests', 'gap', counted(0, 0))],
  ['another number of tests', fact('tests', 'pass', counted(9, 0)), fact('tests', 'gap', counted(2, 0))],
  ['a changed test', fact('base-tests', 'pass'), fact('base-tests', 'gap', ran(1))],
  ['another exit code', fact('lint', 'gap', ran(1)), fact('lint', 'pass', ran(0))],
  ['a secret', fact('secrets', 'pass'), fact('secrets', 'fail')],
  ['a command that it leaves out', null, fact('lint', 'gap', ran(1))],
])('leaving out the revision does not excuse %s', (_, then, now) => {
  expect(compare(then ? [then] : [], [now]).faults[0]).toMatch(new RegExp(`^${now.id}: the receipt says`));
});

test("an older receipt's headline must follow from its own facts", () => {
  const { faults } = compare([fact('test-honesty', 'gap')], [fact('test-honesty', 'pass')]);
  expect(faults).toEqual([expect.stringMatching(/^The headline: /)]);
});

test('a rerun must agree on evidence, and a fact that the receipt lacks counts only against it', () => {
  const requirements = [{ id: 'R1', status: 'pass', evidence: ['one'] }];
  const rerun = (evidence, status) => {
    const proved = fact('evidence', 'pass', { proofs: [{ requirement: 'R1', status: 'pass', evidence }] });
    return compare([proved], [proved, fact('newer', status)], { requirements, revision: RULES_REVISION }).faults;
  };
  expect(rerun(['one'], 'pass')).toEqual([]);
  expect(rerun(['one', 'another'], 'gap').slice(0, 2)).toEqual([
    'newer: the receipt says nothing, the rerun gap (seen).',
    'R1: its evidence differs in another.',
  ]);
});

test('a rerun takes a failed repair for no failure, and an unfinished task of the plan for one', () => {
  const withBlocked = (origin, headline) =>
    compare([], [], { tasks: [{ origin, status: 'blocked' }], headline }).faults;
  expect(withBlocked('repair')).toEqual([]);
  expect(withBlocked('plan', 'NOT VERIFIED')).toEqual([]);
  expect(withBlocked('plan')).toEqual(['The headline: the receipt says VERIFIED, the rerun NOT VERIFIED.']);
});
