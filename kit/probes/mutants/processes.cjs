// Tries mutants with tests that start quickly in a process of their own.
const { spawnSync } = require('node:child_process');
const folderAt = require('./folder.cjs');
const { timeoutFor, trials } = require('./trials.cjs');

// Tests replace these.
const { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } = require('node:fs');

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
    /** Whether the output holds a switch's constant. Values such as `true` or `[]` could come from anywhere. */
    showsConstant(id, output) {
      const constant = /7919|['"]mutant['"]/.exec(constants.get(id) ?? '')?.[0];
      return constant !== undefined && new RegExp(`(?<![\\w.:])${constant}(?![\\w.])`).test(output);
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

const READ_BYTES = 1 << 16;

/** Gives the exit status and the start of the output. That goes through a file, as a leftover process would keep a pipe open. */
function runOnce([program, ...args], file, options) {
  const descriptor = openSync(file, 'w+');
  const { status } = spawnSync(program, args, { ...options, stdio: ['ignore', descriptor, descriptor] });
  const start = Buffer.alloc(READ_BYTES);
  const length = readSync(descriptor, start, 0, READ_BYTES, 0);
  closeSync(descriptor);
  return { status, output: start.toString('utf8', 0, length) };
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
  const options = {
    cwd,
    env: { ...env, LOKI_MUTANTS: own.path },
    killSignal: 'SIGKILL',
    timeout: timeoutFor(test.ms),
  };
  for (let step = steps.next(); !step.done; ) {
    own.set(step.value);
    const { status, output } = runOnce(argv, `${own.path}/trial-output`, options);
    const showsMutant = own.showsConstant(step.value[0], output);
    step = steps.next({ passed: status === 0, reached: own.reached(), showsMutant });
  }
}

module.exports = { ownFolder, tryInProcesses };
