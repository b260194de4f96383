import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resultOf } from '../../src/core/checks/check.ts';
import { HEADLINES, verdictOf } from '../../src/core/checks/verdict.ts';
import { exitCodeOfVerdict } from '../../src/core/run/outcome.ts';

const FINDINGS = {
  pass: {},
  fail: { problems: ['broken'] },
  gap: { gaps: [{ id: 'g', reason: 'unseen', remedy: 'look' }] },
  'n/a': { applies: false },
};
const ids = fc.subarray(['R1', 'R2']);
const result = (status, kind = 'fact', proved = []) =>
  resultOf(
    'check',
    { summary: '', ...FINDINGS[status], proofs: proved.map((requirement) => ({ requirement, status, evidence: [] })) },
    kind,
  );
const results = (kind) =>
  fc.array(
    fc.tuple(fc.constantFrom(...Object.keys(FINDINGS)), ids).map(([status, proved]) => result(status, kind, proved)),
    { maxLength: 4 },
  );
const workspace = fc.record({
  results: results('fact'),
  requirements: ids,
  unfinishedTasks: fc.oneof(fc.constant([]), ids),
});
const plus = (some, more) => verdictOf({ ...some, results: [...some.results, ...more] });
const RUNS = { seed: 5, numRuns: 1000 };

test('no assessment changes a headline, or makes an exit code better', () => {
  fc.assert(
    fc.property(workspace, results('assessment'), (facts, assessments) => {
      const [alone, judged] = [verdictOf(facts), plus(facts, assessments)];
      expect([judged.headline, judged.gaps]).toEqual([alone.headline, alone.gaps]);
      const isBlocked = assessments.some(({ status }) => status === 'fail');
      expect(exitCodeOfVerdict(judged)).toBe(isBlocked ? 2 : exitCodeOfVerdict(alone));
    }),
    RUNS,
  );
});

test('one more failed fact is always NOT VERIFIED, and one more gap never raises the headline', () => {
  fc.assert(
    fc.property(workspace, (facts) => {
      expect(plus(facts, [result('fail')]).headline).toBe('NOT VERIFIED');
      const rank = HEADLINES.indexOf(plus(facts, [result('gap')]).headline);
      expect(rank).toBeLessThanOrEqual(Math.min(1, HEADLINES.indexOf(verdictOf(facts).headline)));
    }),
    RUNS,
  );
});

test.each([
  ['VERIFIED', [result('pass', 'fact', ['R1']), result('n/a')], ['R1'], []],
  ['VERIFIED WITH GAPS', [result('pass'), result('gap', 'fact', ['R1'])], ['R1'], []],
  ['NOT VERIFIED', [result('pass')], ['R1'], []],
  ['NOT VERIFIED', [result('pass', 'fact', ['R1'])], ['R1'], ['T2']],
  ['NOT VERIFIED', [result('n/a')], [], []],
  ['NOT VERIFIED', [], [], []],
])('case %# is %s', (headline, facts, requirements, unfinishedTasks) => {
  expect(verdictOf({ results: facts, requirements, unfinishedTasks }).headline).toBe(headline);
});
