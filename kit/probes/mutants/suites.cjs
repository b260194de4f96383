// Tries mutants with a suite whose tests can be run again by name, and from a fresh state.
const folderAt = require('./folder.cjs');
const { timeoutFor, trials } = require('./trials.cjs');

const folder = folderAt(process.env.LOKI_TRIALS);

/** Most mutants die by their first test. For the others, the tests are run in ever larger batches. */
const batchSizeAfter = (survivals) => 4 ** survivals;

/** The mutants that still need a trial. */
const openMutants = () => [...folder.todo().ids].filter((id) => !folder.isKilled(id));

/** How often each busy test asked a switch. The name is empty for what no known test asked. */
function visitsByTest(events, passing) {
  const visits = new Map();
  for (const { detail } of events.filter(({ event }) => event === 'visits')) {
    const [count, logged] = detail.split(' ');
    const name = passing.includes(logged) ? logged : '';
    visits.set(name, Math.max(visits.get(name) ?? 0, Number(count)));
  }
  return (name) => visits.get(name) ?? 0;
}

/** A switch that is reached this much more often than in the first run is in an endless loop. */
const mostVisitsAfter = (counts) => 1_000_000 + 40 * counts.reduce((most, count) => Math.max(most, count), 0);

/**
 * Takes a suite that has just run with the folder `own`, whose switches logged the name of the test that reached them.
 * `passing` names the tests that passed, and `ms` is the time that all took.
 * `run(names, { timeout, mostVisits })` runs these tests with `own`, and tells whether they passed.
 */
async function tryWithSuite(own, { passing, ms, run }) {
  const events = folderAt(own.path).events();
  const visitsOf = visitsByTest(events, passing);
  const lightestFirst = passing.toSorted((a, b) => visitsOf(a) - visitsOf(b));
  const reachedBy = new Map(lightestFirst.map((name) => [name, new Set()]));
  for (const { event, ids, detail } of events) if (event === 'ran') reachedBy.get(detail)?.add(ids[0]);
  const todo = folder.todo().ids;
  const all = [...own.reached()];
  const isOpen = (id) => todo.has(id) && !folder.isKilled(id);

  async function tryBatch(names, ids, areLikelySurvivors) {
    const limits = { timeout: timeoutFor(ms), mostVisits: mostVisitsAfter(['', ...names].map(visitsOf)) };
    const steps = trials(folder, { file: '', ms, reached: new Set(ids), areLikelySurvivors }, true);
    for (let step = steps.next(); !step.done; ) {
      own.set(step.value);
      const passed = await run(names, limits);
      step = steps.next({ passed, reached: own.reached() });
    }
  }

  const tried = new Set();
  for (const id of all) {
    for (let survivals = 0; isOpen(id); survivals++) {
      const names = [...reachedBy.keys()].filter((name) => reachedBy.get(name).has(id));
      const batch = names.slice(0, batchSizeAfter(survivals));
      if (batch.length === 0) break;
      const ids = batch.flatMap((name) => [...reachedBy.get(name)]);
      for (const name of batch) reachedBy.delete(name);
      for (const one of ids) tried.add(one);
      await tryBatch(batch, ids, false);
    }
  }
  // A test may use what another has left in a cache, or reach a switch from a thread or a process that it started.
  const untried = all.filter((id) => !tried.has(id));
  await tryBatch(passing, untried, false);
  await tryBatch(passing, [...tried].filter(isOpen), true);
}

module.exports = { openMutants, tryWithSuite };
