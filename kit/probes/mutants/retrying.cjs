// Tries mutants in Vitest and Jest. Both can retry a failed test with all its hooks, so a test is marked as failed for as
// long as there is a trial left for it.
const { trials } = require('./trials.cjs');

const MAX_RETRIES = 100_000;
const AGAIN = 'Loki has another mutant to try.';

/** Follows the tests of one file through their runs. */
function follow(switches, file) {
  const tried = new Map();
  let isDisturbed = false;
  return {
    before(test) {
      const known = tried.get(test);
      isDisturbed = false;
      switches.begin(known?.next ?? [], known?.first);
    },
    /** An error outside any test fails a whole run, so it counts against the mutant that is on. */
    disturb() {
      isDisturbed = true;
    },
    /** Returns what to do with the test: `again`, `pass`, or `skip` if it fails with no mutant on. */
    after(test, passed) {
      if (!switches.run) return 'skip';
      const run = switches.end(file);
      const isFirst = !tried.has(test);
      if (isFirst && !passed) {
        switches.folder.log('ran', [...run.reached], file);
        return 'skip';
      }
      const known = tried.get(test) ?? { first: run, steps: trials(switches.folder, run) };
      const { done, value } = known.steps.next({ passed: passed && !isDisturbed, reached: run.reached });
      tried.set(test, { ...known, next: value });
      return done ? 'pass' : 'again';
    },
  };
}

function hookVitest(tests, vitest, worker) {
  const hooked = new Set();
  const allowRetries = (task) => {
    for (const inner of task.tasks ?? []) allowRetries(inner);
    if (task.tasks || task.concurrent || task.fails) return;
    Object.assign(task, { retry: MAX_RETRIES, repeats: 0 });
    hooked.add(task);
  };
  vitest.beforeAll(() => {
    allowRetries(worker.current.file ?? worker.current);
    for (const event of ['unhandledRejection', 'uncaughtException']) process.on(event, tests.disturb);
  });
  vitest.afterAll(() => {
    for (const event of ['unhandledRejection', 'uncaughtException']) process.off(event, tests.disturb);
  });
  vitest.beforeEach(({ task }) => {
    if (!hooked.has(task)) return;
    tests.before(task);
    vitest.onTestFinished(() => {
      const next = tests.after(task, task.result.state === 'pass');
      task.result.errors = next === 'again' ? [{ message: AGAIN }] : undefined;
      task.result.state = next === 'again' ? 'fail' : next;
      if (next === 'skip') Object.assign(task, { pending: true }).result.pending = true;
    });
  });
}

function hookJest(tests, scope, stateOf) {
  scope[Symbol.for('RETRY_TIMES')] = MAX_RETRIES;
  scope[Symbol.for('RETRY_IMMEDIATELY')] = true;
  const isHooked = (test) => !test.concurrent && !test.failing;
  function last() {
    const test = stateOf().currentlyRunningTest;
    const next = isHooked(test) ? tests.after(test, test.errors.length === 0) : 'skip';
    // Jest retries a test that has errors. It then sees the new mode, and skips the test.
    if (next === 'skip' && test.errors.length > 0) test.mode = 'skip';
    if (next !== 'skip') test.errors = next === 'again' ? [new Error(AGAIN)] : [];
  }
  const first = () => {
    const test = stateOf().currentlyRunningTest;
    if (isHooked(test)) tests.before(test);
  };
  scope.beforeEach(first);
  scope.afterEach(last);
  scope.beforeAll(() => {
    const rank = ({ fn }) => Number(fn === last) - Number(fn === first);
    const root = stateOf().rootDescribeBlock;
    root.hooks = root.hooks.toSorted((a, b) => rank(a) - rank(b));
  });
}

module.exports = function hookTests(switches, scope, file) {
  const jestState = Object.getOwnPropertySymbols(scope).find(({ description }) => description === 'JEST_STATE_SYMBOL');
  const vitest = scope.__vitest_index__;
  const canHook = jestState ? scope.beforeEach && !scope[jestState].hasStarted : vitest?.onTestFinished;
  // One test file may import another.
  const current = jestState ? scope[jestState] : scope.__vitest_worker__?.filepath;
  if (!canHook || switches.hooked === current) return;
  Object.assign(switches, { hooked: current, file, logged: new Set() });
  // The next file's imports run before its hooks are set, and must not be taken for this file's.
  (jestState ? scope : vitest).afterAll(() => void Object.assign(switches, { file: '', logged: new Set() }));
  if (jestState) hookJest(follow(switches, file), scope, () => scope[jestState]);
  else hookVitest(follow(switches, file), vitest, scope.__vitest_worker__);
};
