// Tries mutants in Mocha. Once a test and its hooks have passed, it runs them again itself, unseen by the reporter.
const path = require('node:path');
const { open } = require('./switches.cjs');
const { trials } = require('./trials.cjs');

module.exports = function hookMocha(runner) {
  const switches = open(process.env.LOKI_TRIALS);
  const todo = [...switches.folder.todo().ids];
  // The runner hands an uncaught error to its current runnable.
  const passes = (runnable) =>
    new Promise((resolve) => {
      runner.currentRunnable = runnable;
      runnable.run((error) => resolve(!error));
    });

  async function runAgain(test) {
    const suites = [];
    for (let suite = test.parent; suite; suite = suite.parent) suites.unshift(suite);
    let passed = true;
    for (const hook of suites.flatMap((suite) => suite.getHooks('beforeEach'))) passed &&= await passes(hook);
    passed &&= await passes(test.clone());
    for (const hook of suites.toReversed().flatMap((suite) => suite.getHooks('afterEach')))
      passed = (await passes(hook)) && passed;
    return passed;
  }

  async function tryWith(test, first) {
    const steps = trials(switches.folder, first);
    for (let step = steps.next(); !step.done; ) {
      switches.begin(step.value, first);
      const passed = await runAgain(test);
      step = steps.next({ passed, reached: switches.end(first.file).reached });
    }
    if (todo.length > 0 && todo.every(switches.folder.isKilled)) runner.abort();
  }

  runner.on('test', () => switches.begin([]));
  const { hookUp } = runner;
  runner.hookUp = (name, next) =>
    hookUp.call(runner, name, (...failure) => {
      const { test } = runner;
      if (name !== 'afterEach' || !switches.run) return next(...failure);
      const first = switches.end(test?.file ? path.relative(process.env.LOKI_CHECKOUT, test.file) : '');
      if (!failure[0] && test?.isPassed()) return tryWith(test, first).then(() => next(...failure));
      switches.folder.log('ran', [...first.reached], first.file);
      return next(...failure);
    });
};
