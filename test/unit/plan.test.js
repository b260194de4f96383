import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { matcher, overlap } from '../../src/core/paths.ts';
import { NO_CHANGE, ruleOn } from '../../src/core/planning/amend.ts';
import { planSchema } from '../../src/core/planning/plan.ts';
import { planProblems } from '../../src/core/planning/problems.ts';
import { parseAnswer } from '../../src/core/run/answer.ts';
import { admit } from '../../src/core/run/limits.ts';
import { schedule } from '../../src/core/run/schedule.ts';
import { readProse } from '../../src/specs/prose.ts';
import { callFinished, callStarted, stateOf } from '../support/charter.js';
import { planFor, specFor } from '../support/library.js';

describe('a plan', () => {
  const problems = (tasks, more) =>
    planProblems(planSchema.parse({ ...planFor(tasks), ...more }), readProse(specFor([2, 3]), null)).join('\n');

  test.each([
    [{ 2: {} }, 'Spec line 4'],
    [{ 2: {}, 3: { acceptance: [' '] } }, 'T3 has no acceptance'],
    [{ 2: {}, 3: { requirements: [] } }, 'R3 has no task.\nTask T3 serves no requirement'],
    [{ 2: {}, 3: { requirements: ['R3', 'R9'] } }, 'serves R9'],
    [{ 2: {}, 3: { dependsOn: ['T9'] } }, 'depends on T9'],
    [{ 2: { dependsOn: ['T3'] }, 3: { dependsOn: ['T2'] } }, 'cycle of dependencies holds up T2, T3'],
    [{ 2: { dependsOn: ['T2'] }, 3: {} }, 'cycle'],
    [{ 2: {}, 3: { id: 'T2' } }, 'Two tasks'],
    [{ 2: {}, 3: { paths: [] } }, 'no paths'],
    [{ 2: {}, 3: { paths: ['../other/**'] } }, 'not inside the repository'],
    [{ 2: {}, 3: { requirement: { proof: 'command' } } }, 'gives none'],
  ])('%j is sent back: %s', (tasks, expected) => {
    expect(problems(tasks)).toContain(expected);
  });

  test('may set an item aside, but only with a reason', () => {
    expect(problems({ 2: {} }, { setAside: [{ lines: [4], reason: 'out of scope' }] })).toBe('');
    expect(problems({ 2: {} }, { setAside: [{ lines: [4], reason: ' ' }] })).toContain('Spec line 4');
  });
});

describe('the items of a spec', () => {
  test.each([
    ['- a\n  more\n  - b\n* c\n\n1. d\n2) e', [[1, 2], [3], [4], [6], [7]]],
    ['\u001b[32m- pasted from a terminal\u001b[0m', [[1]]],
    ['Wanted:\n\t• a\n\t• b\n– c', [[2], [3], [4]]],
    ['Steps\n3. a\na) b\n(1) c\n1.2 d\n-\u00a0e', [[2], [3], [4], [5], [6]]],
    ['---\ntags:\n  - x\n---\n- a', [[5]]],
    ['```\n- code\n```\n<!--\n- comment\n-->\n\n---\n- [ ] a\n> - quoted', [[9], [10]]],
  ])('%j', (text, lines) => {
    expect(readProse(text, null).items.map((item) => item.lines)).toEqual(lines);
  });
});

describe('paths', () => {
  test.each([
    ['src', 'src/a/b.js', true],
    ['./src/', 'src/.env', true],
    ['src/*.js', 'src/a/b.js', false],
    ['app/[id]/(shop)/**', 'app/[id]/(shop)/page.tsx', true],
    ['src/{a,b}.js', 'src/b.js', true],
    ['!src/*', 'lib/a.js', false],
    ['src', 'src2/a.js', false],
    ['src/**', 'src/a\nb.js', true],
  ])('%s matches %s: %s', (pattern, file, expected) => {
    expect(matcher([pattern])(file)).toBe(expected);
  });

  test('patterns that share a file always overlap', () => {
    const joined = (...parts) =>
      fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 }).map((list) => list.join('/'));
    const pattern = joined('a', 'ab.js', '*', '**', 'a*', '*.js', '{a,b}', '{a/b,ab.js}', '?');
    fc.assert(
      fc.property(
        pattern,
        pattern,
        joined('a', 'b', 'ab.js'),
        (one, other, file) => !(matcher([one])(file) && matcher([other])(file)) || overlap([one], [other]),
      ),
      { seed: 7, numRuns: 5000 },
    );
    expect(
      [
        ['src/a.js', 'src/b.js'],
        ['src/a/**', 'src/b/**'],
        ['src/*.js', 'src/*.css'],
      ].some(([a, b]) => overlap([a], [b])),
    ).toBe(false);
  });
});

describe('the schedule', () => {
  const next = (state, running = [], slots = 4) =>
    schedule(state, { running: running.map((id) => state.tasks.get(id)), parked: new Set(), slots }).map(
      ({ id }) => id,
    );

  test('takes the longest chain first, and no task before its dependencies', () => {
    const state = stateOf({
      2: {},
      3: {},
      4: { dependsOn: ['T3'] },
      5: { dependsOn: ['T4'] },
      6: { dependsOn: ['T2'] },
    });
    expect([next(state), next(state, [], 1)]).toEqual([['T3', 'T2'], ['T3']]);
  });

  test('keeps tasks with overlapping paths apart', () => {
    const state = stateOf({ 2: { paths: ['src/**'] }, 3: {}, 4: { paths: ['docs'] } });
    expect([next(state), next(state, ['T3'])]).toEqual([['T2', 'T4'], ['T4']]);
  });
});

describe('an amendment', () => {
  const existing = new Set(['src/index.js', 'test/old.test.js', 'package.json']);
  const rule = (change, around) =>
    ruleOn(
      { ...NO_CHANGE, ...change },
      { paths: ['src/a.js'], held: [], existing, changed: [], commands: [], ...around },
    );

  test('for a program that judges the work needs a person', () => {
    const around = { commands: ['npm ci && node --no-warnings ./src/index.js --check'] };
    expect(rule({ paths: ['src/index.js'] }, around)).toMatchObject({
      granted: [],
      forPerson: { paths: ['src/index.js'] },
    });
  });

  test('for more than 20 files needs a person, though each is named', () => {
    const paths = Array.from({ length: 21 }, (_, n) => `src/f${n}.js`);
    expect(rule({ paths })).toMatchObject({ granted: [], forPerson: { paths } });
    expect(rule({ paths: paths.slice(1) }).granted).toHaveLength(20);
  });

  test.each(['src/index.js', 'src/helper.js', 'test/new.test.js', 'package-lock.json'])(
    'for %s is granted by rule',
    (path) => {
      expect(rule({ paths: [path] })).toEqual({ granted: [path], held: [], forPerson: null });
    },
  );

  test.each([
    'test/old.test.js',
    'loki.yaml',
    './loki.yaml',
    '.github/workflows/ci.yml',
    'jest.config.js',
    '.env',
    'lib/**',
  ])('for %s needs a person', (path) => {
    expect(rule({ paths: [path] })).toMatchObject({ granted: [], forPerson: { paths: [path.replace('./', '')] } });
  });

  test('for a test, a command or a criterion needs a person', () => {
    for (const change of [{ changesTests: ['x'] }, { commands: { test: 'true' } }, { acceptance: ['less'] }]) {
      expect(rule(change).forPerson).toMatchObject(change);
    }
  });

  test('for a glob grants only the harmless files that were changed, and none that another task holds', () => {
    const ruling = rule(
      { paths: ['**'] },
      { changed: ['src/a.js', 'src/b.js', 'lib/c.js', 'loki.yaml'], held: ['lib'] },
    );
    expect(ruling).toMatchObject({ granted: ['src/b.js'], held: ['lib/c.js'], forPerson: { paths: ['loki.yaml'] } });
  });
});

describe('the budget', () => {
  const ask = (events, limits) =>
    admit(stateOf({ 2: {} }, events, { limits }), { agent: 0, step: 'build', category: 'general' });
  const paid = (id, usd) => [callStarted(id), callFinished(id, usd)];

  test('is reserved before a call, and a call waits while others hold the money', () => {
    expect(ask([], { budget: 3 })).toEqual({ is: 'granted', usd: 3 });
    expect(ask([callStarted(1, { reservedUsd: 3 })], { budget: 3 })).toEqual({ is: 'deferred' });
  });

  test('refuses a call that what is left would not cover', () => {
    expect(ask([...paid(1, 1), ...paid(2, 1)], { budget: 2.5 })).toEqual({ is: 'refused', limit: 'budget' });
  });

  test('does not hold back an agent of unknown cost, but the other caps do', () => {
    expect(ask(paid(1, null), { budget: 0.01 })).toEqual({ is: 'granted', usd: null });
    expect(ask(paid(1, null), { calls: 1 })).toEqual({ is: 'refused', limit: 'calls' });
    expect(ask(paid(1, null), { hours: 0.0001 })).toEqual({ is: 'refused', limit: 'hours' });
  });
});

describe('an answer', () => {
  const escalation = { id: 'Q1', kind: 'escalation', task: 'T1' };
  const limit = { id: 'Q1', kind: 'limit', limit: 'budget', value: 5 };

  test.each([
    [escalation, 'skip', 'skip', ''],
    [escalation, 'retry skip the slow path', 'retry', 'skip the slow path'],
    [escalation, 'Retry: use a Map', 'retry', 'use a Map'],
    [escalation, 'amend lib/a.js', 'amend', 'lib/a.js'],
    [limit, 'raise $20', 'raise', '20'],
    [{ id: 'Q1', kind: 'quote' }, 'Y', 'yes', ''],
  ])('%# "%s"', (question, text, choice, note) => {
    expect(parseAnswer(question, text)).toEqual({ choice, note });
  });

  test.each([
    [limit, 'raise 4'],
    [limit, 'more'],
    [escalation, 'amend'],
    [escalation, ' '],
    [escalation, 'no'],
    [escalation, 'skp'],
    [escalation, 'Skip it please'],
    [escalation, 'no thanks'],
    [escalation, 'нет'],
    [{ id: 'Q1', kind: 'quote' }, 'maybe'],
  ])('%# is refused', (question, text) => {
    expect(() => parseAnswer(question, text)).toThrow('Q1');
  });
});
