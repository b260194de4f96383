// Tries mutants with tests that start quickly in a process of their own.
const { spawnSync } = require('node:child_process');
const folderAt = require('./folder.cjs');
const { limitFor, trials } = require('./trials.cjs');

// Tests replace these.
const { mkdtempSync, rmSync, writeFileSync } = require('node:fs');

const place = process.env.LOKI_TRIALS;

/** A folder in which the switches of one process tree are set. Give it to that process as LOKI_MUTANTS. */
function ownFolder() {
  const own = mkdtempSync(`${place}/own-`);
  const constants = new Map();
  return {
    path: own,
    set(ids) {
      rmSync(`${own}/log`, { force: true });
      writeFileSync(`${own}/on`, ids.map((id) => `${id}\t${constants.get(id) ?? ''}\n`).join(''));
    },
    /** The switches that were reached since `set`. */
    reached() {
      const events = folderAt(own).events();
      for (const { event, ids, detail } of events) {
        if (event !== 'constant' || constants.has(ids[0])) continue;
        constants.set(ids[0], detail);
        folderAt(place).log(event, ids, detail);
      }
      return new Set(events.flatMap(({ event, ids }) => (event === 'ran' ? ids : [])));
    },
  };
}

/**
 * Takes a test that has just run with the folder `own`, and tries the mutants that it reached.
 * `test` is `{ file, ms, passed }`, with the `argv`, `cwd` and `env` that run it again. It fails by its exit code.
 * `reached` names other mutants to try. With `isPreliminary`, a later call reports those that this one cannot judge.
 */
function tryInProcesses(own, { argv, cwd, env, passed, reached = own.reached(), isPreliminary, ...test }) {
  const shared = folderAt(place);
  const log = (event, ...rest) => (isPreliminary && event === 'ran') || shared.log(event, ...rest);
  if (!passed) return log('ran', [...reached], test.file);
  const steps = trials({ ...shared, log }, { ...test, reached }, true);
  // This limit comes before Loki's, which would end the whole run.
  const options = { cwd, env: { ...env, LOKI_MUTANTS: own.path }, stdio: 'ignore', killSignal: 'SIGKILL' };
  for (let step = steps.next(); !step.done; ) {
    own.set(step.value);
    const { status } = spawnSync(argv[0], argv.slice(1), { ...options, timeout: limitFor(test.ms) / 2 });
    step = steps.next({ passed: status === 0, reached: own.reached() });
  }
}

module.exports = { ownFolder, tryInProcesses };
