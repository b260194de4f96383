import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resultOf } from '../../src/core/checks/check.ts';
import { advance, fold } from '../../src/core/fold/index.ts';
import { NO_CHANGE } from '../../src/core/planning/amend.ts';
import { loopId, loopOf, tipOf } from '../../src/core/run/state.ts';
import { statusOf } from '../../src/report/status.ts';
import { callFinished, callStarted, entriesOf, stateOf } from '../support/charter.js';

const TASKS = { 2: {}, 3: {}, 4: { dependsOn: ['T2'] } };
const FAILED = resultOf('tests', { summary: '', problems: ['red'] });

const anyStep = fc.record({
  task: fc.constantFrom('T2', 'T3', 'T4'),
  cents: fc.option(fc.nat(500)),
  restarts: fc.boolean(),
  ending: fc.constantFrom('fail', 'land', 'bounce', 'amend', 'escalate'),
});

/** The events of some attempts, as the engine would write them. */
function eventsOf(steps) {
  const attempts = new Map();
  return steps.flatMap(({ task, cents, restarts, ending }, index) => {
    const [loop, id, n] = [loopId(task), index + 1, (attempts.get(task) ?? 0) + 1];
    attempts.set(task, n);
    const after = {
      fail: [],
      land: [{ type: 'tasks.landed', tasks: [{ id: task, commit: `landed${id}` }] }],
      bounce: [{ type: 'attempt.bounced', loop, n, onto: 'tip', commit: 'merged', result: FAILED }],
      amend: [{ type: 'task.amended', task, by: 'rule', ...NO_CHANGE, paths: [`file${id}`] }],
      escalate: [
        { type: 'task.blocked', task, why: 'stalled', best: 'c' },
        {
          type: 'question.asked',
          id: `Q${id}`,
          key: `q${id}`,
          kind: 'escalation',
          loop,
          task,
          phase: 'build',
          text: '',
        },
        { type: 'question.answered', id: `Q${id}`, choice: 'retry', note: 'again' },
      ],
    };
    return [
      { type: 'attempt.started', loop, n, onto: 'base', from: 'base', follows: null, stalls: 0, why: '' },
      callStarted(id, { task }),
      callFinished(id, cents === null ? null : cents / 100),
      ...(restarts ? [{ type: 'run.ended', reason: 'stopped', detail: '' }, { type: 'run.resumed' }] : []),
      { type: 'attempt.finished', loop, n, commit: 'c', tree: 't', results: [FAILED], report: {} },
      ...after[ending],
    ];
  });
}

function frozen(value) {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

const RUNS = { seed: 6 };

test('a state rebuilt from the disk at any point goes on to the same end, and no event is changed', () => {
  fc.assert(
    fc.property(fc.array(anyStep), fc.nat(), (steps, cut) => {
      const entries = frozen(entriesOf(TASKS, eventsOf(steps)));
      const at = 1 + (cut % entries.length);
      const resumed = fold(JSON.parse(JSON.stringify(entries.slice(0, at))));
      expect(statusOf(resumed, { isLive: false, isLatest: true, receipt: null, now: 0 }).run).toBe('R');
      for (const entry of entries.slice(at)) advance(resumed, entry);
      expect(resumed).toEqual(fold(entries));
    }),
    RUNS,
  );
});

test('no restart or answer resets a counter', () => {
  fc.assert(
    fc.property(fc.array(anyStep), (steps) => {
      const state = stateOf(TASKS, eventsOf(steps));
      expect(state.spentUsd).toBeCloseTo(steps.reduce((sum, { cents }) => sum + cents / 100, 0));
      expect(state.settled.size).toBe(steps.length);
      for (const id of state.tasks.keys()) {
        expect(loopOf(state, loopId(id)).attempts).toHaveLength(steps.filter(({ task }) => task === id).length);
      }
      const lastLanded = steps.findLastIndex(({ ending }) => ending === 'land');
      expect(tipOf(state)).toBe(lastLanded < 0 ? 'base' : `landed${lastLanded + 1}`);
    }),
    RUNS,
  );
});

test('the time that a run stands still, even after a crash, is not counted', () => {
  const at = (hours) => new Date(hours * 3_600_000).toISOString();
  const events = [
    { type: 'run.steered', text: 'later', at: at(5), message: 'm' },
    { type: 'run.resumed', at: at(9) },
    { type: 'run.ended', reason: 'stopped', detail: '', at: at(10) },
    { type: 'run.resumed', at: at(30) },
  ];
  expect(stateOf(TASKS, events).activeMs).toBe(1000 + 3_600_000);
});

test('an unknown event is an error, not something to pass over', () => {
  expect(() => stateOf(TASKS, [{ type: 'from.the.future' }])).toThrow('from.the.future');
});
