import { expect, test } from 'vitest';
import { approvalFor } from '../../src/core/checks/risk-approval.ts';
import { advance } from '../../src/core/fold/index.ts';
import { ruleOnSplit } from '../../src/core/planning/split.ts';
import { stateOf } from '../support/charter.js';

const TASKS = { 1: {}, 2: { paths: ['src/**', 'test/*.js'], dependsOn: ['T1'] }, 3: { dependsOn: ['T2'] } };
const part = (more) => ({
  title: 'A',
  requirements: ['R2'],
  acceptance: ['a'],
  paths: ['src/a.js'],
  dependsOn: [],
  ...more,
});
const rule = (parts, state = stateOf(TASKS), id = 'T2') => ruleOnSplit(state.plan, state.tasks.get(id), parts, 2);
const revise = (state, plan) => advance(state, { type: 'plan.revised', plan, why: '', at: state.updatedAt });

test('parts take the place of their task, and the other tasks keep their state', () => {
  const amended = { type: 'task.amended', task: 'T3', paths: ['x.js'], changesTests: [], acceptance: [], commands: {} };
  const state = stateOf(TASKS, [{ type: 'tasks.landed', tasks: [{ id: 'T1', commit: 'c' }] }, amended]);
  const waiting = state.tasks.get('T3');
  const first = part({ id: 'a', title: 'Use left-pad', paths: ['src/Dockerfile', 'src/x/**/*.js', 'test/a*.js'] });
  const { plan, growth } = rule([part({ dependsOn: ['a'] }), first], state);
  expect(growth).toEqual([]);
  revise(state, plan);
  expect([...state.tasks.values()]).toMatchObject([
    { id: 'T1', status: 'done', commit: 'c' },
    { id: 'T2.1', title: 'Use left-pad', due: [], after: ['T1'], mostAttempts: 2 },
    { id: 'T2.2', due: ['R2'], after: ['T1', 'T2.1'] },
    { id: 'T3', after: ['T2.1', 'T2.2'], paths: expect.arrayContaining(['x.js']) },
  ]);
  expect(state.tasks.get('T3')).toBe(waiting);
  expect(rule([part(), part()], state, 'T2.1').problems[0]).toMatch(/only once/);
  for (const [kind, subject] of [
    ['dependency', 'left-pad'],
    ['deployment', 'src/Dockerfile'],
  ])
    expect(approvalFor(state, state.tasks.get('T2.1'), { kind, subject })).toBeNull();
});

test.each([
  [[part()], /2 to 5/],
  [Array(6).fill(part()), /2 to 5/],
  [[part({ requirements: [] }), part({ requirements: [] })], /No part serves R2/],
  [[part({ dependsOn: ['2'] }), part({ dependsOn: ['1'] })], /cycle/],
  [[part(), part({ dependsOn: ['T3'] })], /no part/],
  [[part(), part({ requirements: ['R3'] })], /no requirement of T2/],
  [[part(), part({ paths: ['../x'] })], /outside the repository/],
  [[part({ id: 'a' }), part({ id: 'a' })], /same id/],
])('an unsound split is refused (%#)', (parts, reason) => {
  expect(rule(parts).problems.join()).toMatch(reason);
});

test.each([
  { paths: ['**'] },
  { paths: ['test/**'] },
  { paths: ['test'] },
  { paths: ['lib/a.js'] },
  { requirements: [] },
])('a part with %j is growth', (more) => expect(rule([part(), part(more)]).growth).toHaveLength(1));

test('a requirement is proved by work that is still to come, and not by research', () => {
  const state = stateOf({ 1: {} }, [{ type: 'tasks.landed', tasks: [{ id: 'T1', commit: 'c' }] }]);
  const [landed] = state.plan.tasks;
  revise(state, {
    ...state.plan,
    tasks: [{ ...landed, id: 'N' }, landed, { ...landed, id: 'S', category: 'research' }],
  });
  expect([...state.tasks.values()].map(({ due }) => due)).toEqual([['R1'], [], []]);
  expect(state.plan.requirements[0].proof).toBe('test');
});
