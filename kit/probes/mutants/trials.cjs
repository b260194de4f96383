// Decides which mutants to try with one test, and judges the results. It knows no test runner.

// Tests replace this.
const { now } = Date;

/** A mutant that has survived this many tests will probably survive all, so such mutants are tried together. */
const LIKELY_SURVIVOR = 3;
const survivals = new Map();

/**
 * A flaky test fails by chance, so a failure counts only if it repeats. It must come twice, and up to MOST_FAILURES
 * times if the test is quick or has been seen to flake.
 */
const MOST_FAILURES = 8;
const QUICK_MS = 40;

/** A mutant may hang the test. The margin is wide, as a busy machine must not look like a hang. */
const limitFor = (usualMs) => Math.round(6000 + 10 * usualMs);

/** For a trial in a process of its own. It comes before Loki's limit, which ends the whole run. Node takes only an integer. */
const timeoutFor = (usualMs) => Math.round(limitFor(usualMs) / 2);

/**
 * Each `yield` asks for one more run of the test with these switches on, and gets `{ passed, reached }` back.
 * `showsMutant` beside those says that the failure's output holds the mutant's own constant, so that it was no chance.
 * `test` is what its first run gave: `{ file, reached, ms }`. With `isOwnProcess`, each run starts from nothing.
 * With `test.areLikelySurvivors`, the mutants are tried together from the start.
 */
function* trials(folder, test, isOwnProcess = false) {
  const todo = folder.todo();
  const wanted = [...test.reached].filter((id) => todo.ids.has(id) && !folder.isKilled(id));
  const isLikely = (id) => test.areLikelySurvivors || (survivals.get(id) ?? 0) >= LIKELY_SURVIVOR;
  const groups = [...wanted.filter((id) => !isLikely(id)).map((id) => [id]), wanted.filter(isLikely)];
  const untried = [...test.reached].filter((id) => !todo.ids.has(id));
  /** The test failed for these, and has not passed since. */
  let suspects = [];

  function* run(ids) {
    const logged = ids.length > 0 ? ids : [0];
    folder.log('trying', logged, limitFor(test.ms));
    const result = yield ids;
    folder.log('tried', logged);
    if (!result.passed) return result;
    for (const id of suspects) folder.markKilled(id);
    folder.log('killed', suspects);
    suspects = [];
    return result;
  }

  let hasFlaked = false;

  /** Gives the first run that passes, or else the first run. Mutants that fail together are later tried alone. */
  function* runUntilSure(ids) {
    const started = now();
    const first = yield* run(ids);
    if (first.passed || first.showsMutant || ids.length > 1 || !first.reached.has(ids[0])) return first;
    for (let failures = 1; failures < MOST_FAILURES; failures++) {
      if (failures > 1 && !hasFlaked && now() - started > QUICK_MS) break;
      const again = yield* run(ids);
      hasFlaked ||= again.passed;
      if (again.passed) return again;
    }
    return first;
  }

  // A test may fail only because it ran twice, or because the last mutant left something behind.
  let isSound = true;
  for (const ids of groups) {
    if (ids.length === 0) continue;
    if (!isSound || now() > todo.deadline) {
      untried.push(...ids);
      continue;
    }
    const { passed, reached } = yield* runUntilSure(ids);
    if (passed) {
      const survivors = ids.filter((id) => reached.has(id));
      const hidden = ids.filter((id) => !reached.has(id));
      for (const id of survivors) survivals.set(id, (survivals.get(id) ?? 0) + 1);
      folder.log('survived', survivors);
      if (!isOwnProcess) untried.push(...survivors);
      // Another mutant kept these from running, or else a cache did.
      if (survivors.length > 0) groups.push(hidden);
      else untried.push(...hidden);
      continue;
    }
    // A test that fails without reaching the switch has failed for some other reason.
    if (ids.length === 1) (reached.has(ids[0]) ? suspects : untried).push(...ids);
    else groups.push(ids.slice(0, ids.length >> 1), ids.slice(ids.length >> 1));
    if (!isOwnProcess) isSound = (yield* run([])).passed;
  }
  if (isSound && suspects.length > 0) yield* run([]);
  folder.log('ran', [...untried, ...suspects], test.file);
}

module.exports = { timeoutFor, trials };
