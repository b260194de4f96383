import { resultOf } from '../../src/core/checks/check.ts';
import { named } from '../../src/memory/entry.ts';

export const note = (text, more = {}) =>
  named({ kind: 'semantic', warning: false, text, about: '', paths: [], source: {}, created: '2030-01-01', ...more });

export const subject = (title, text = '', paths = []) => ({ title, text, paths });

/** The events of one attempt, which fails the tests with `problem` if there is one. */
export const attempt = (task, n, report, problem, check = 'tests') => [
  { type: 'attempt.started', loop: `task:${task}`, n, onto: 'base', from: 'base', follows: null, stalls: 0, why: '' },
  {
    type: 'attempt.finished',
    loop: `task:${task}`,
    n,
    commit: `c${n}`,
    tree: `t${n}`,
    report,
    results: [resultOf(check, { summary: '1 failed', problems: problem ? [problem] : [] })],
  },
];

export const landed = (id) => ({ type: 'tasks.landed', tasks: [{ id, commit: '1234e567' }] });
export const blocked = (task) => ({ type: 'task.blocked', task, why: 'no progress', best: 'c1' });
export const verdict = (headline, blockers = []) => ({
  type: 'verdict.reached',
  headline,
  failures: [],
  gaps: [],
  blockers,
});
