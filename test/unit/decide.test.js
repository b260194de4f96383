import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resultOf } from '../../src/core/checks/check.ts';
import { decide } from '../../src/core/run/decide.ts';

const CHECKS = ['diff', 'build', 'tests', 'evidence'];
const LIMITS = { attempts: 5, patience: 3 };

/** An attempt that fails at a check with so many problems; past the last check, one that passes. */
function attempt(tree, reached, blocking = 1, passed = undefined) {
  const results = CHECKS.slice(0, reached + 1).map((id, index) =>
    resultOf(id, {
      summary: '',
      problems: Array(index === reached ? blocking : 0).fill('x'),
      ...(id === 'tests' && passed !== undefined && { tests: { passed } }),
    }),
  );
  return { tree, results };
}

const anyAttempt = (furthest) =>
  fc
    .tuple(fc.option(fc.constantFrom(...'abcdefgh')), fc.nat(furthest), fc.integer({ min: 1, max: 30 }), fc.nat(9))
    .map((args) => attempt(...args));
const anyLimits = fc.record({ attempts: fc.integer({ min: 1, max: 8 }), patience: fc.integer({ min: 1, max: 8 }) });

function play(attempts, limits) {
  const history = [];
  for (const next of attempts) {
    const decision = decide(history, limits);
    if (decision.action !== 'retry') return { history, decision };
    history.push(next);
  }
}

test('every loop ends within its attempts, and accepts only what failed no check', () => {
  fc.assert(
    fc.property(fc.infiniteStream(anyAttempt(CHECKS.length)), anyLimits, (attempts, limits) => {
      const { history, decision } = play(attempts.take(50), limits);
      expect(history.length).toBeLessThanOrEqual(limits.attempts);
      const passes = history.at(-1).results.every(({ status }) => status === 'pass');
      expect(decision.action).toBe(passes ? 'accept' : 'escalate');
    }),
    { seed: 2, numRuns: 500 },
  );
});

test('a loop that only goes round the same trees ends by its patience, however many attempts it has', () => {
  fc.assert(
    fc.property(
      fc.array(anyAttempt(CHECKS.length - 1), { minLength: 1, maxLength: 4 }),
      anyLimits,
      (cycle, { patience }) => {
        const attempts = Array.from({ length: 100 }, (_, index) => cycle[index % cycle.length]);
        expect(play(attempts, { attempts: 1000, patience }).history.length).toBeLessThanOrEqual(
          cycle.length + patience,
        );
      },
    ),
    { seed: 3 },
  );
});

test('it is pure, and the attempt that it names is one of the history', () => {
  fc.assert(
    fc.property(fc.array(anyAttempt(CHECKS.length), { minLength: 1 }), anyLimits, (history, limits) => {
      const copy = structuredClone(history);
      const decision = decide(history, limits);
      expect(history).toEqual(copy);
      expect(decide(copy, limits)).toEqual(decision);
      expect(history).toContain(decision.attempt ?? decision.from ?? decision.best);
    }),
    { seed: 4 },
  );
});

test('fixing a compile error that uncovers twenty failures is progress', () => {
  expect(decide([attempt('a', 1, 1), attempt('b', 2, 20)], LIMITS)).toMatchObject({ action: 'retry', stalls: 0 });
  expect(decide([attempt('a', 2, 20), attempt('b', 2, 19)], LIMITS)).toMatchObject({ stalls: 0 });
  expect(decide([attempt('a', 2, 20), attempt('b', 2, 20)], LIMITS)).toMatchObject({ stalls: 1 });
});

test('a repeated tree is a stall even if its score is better, unless it now passes', () => {
  expect(decide([attempt('a', 2, 5), attempt('a', 2, 1)], LIMITS)).toMatchObject({ stalls: 1 });
  expect(decide([attempt('a', 3), attempt('a', 4)], LIMITS).action).toBe('accept');
});

test('a retry goes back to the best attempt only when passing tests were lost', () => {
  const best = attempt('a', 2, 1, 9);
  expect(decide([best, attempt('b', 2, 4, 6)], LIMITS).from).toBe(best);
  expect(decide([best, attempt('b', 2, 4, 9)], LIMITS).from.tree).toBe('b');
  expect(decide([best, attempt('b', 1)], LIMITS).from.tree).toBe('b');
});

test('an escalation keeps the best attempt and says why', () => {
  const [best, worse] = [attempt('a', 2, 1), attempt('b', 2, 4)];
  expect(decide([best, worse], { attempts: 3, patience: 1 })).toEqual({
    action: 'escalate',
    best,
    why: expect.stringContaining('worse'),
  });
  expect(decide([{ ...best, rejected: 'too vague' }], LIMITS).why).toContain('too vague');
  expect(decide([{ tree: null, results: [] }], LIMITS).action).toBe('retry');
});
