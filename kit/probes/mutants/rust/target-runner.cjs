// Cargo and rustdoc start each test program through this: `node SCRIPT PROGRAM ARGUMENT...`.
// It runs the program as they asked, and then again for the mutants that its tests reached.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const folderAt = require('../folder.cjs');
const { ownFolder } = require('../processes.cjs');
const { openMutants, tryWithSuite } = require('../suites.cjs');
const { FINISHED, environmentOfTests } = require('./cargo-trials.cjs');

const [program, ...args] = process.argv.slice(2);
const PASSED = /^test (\S+)(?: - should panic)? \.\.\. ok$/gm;
/** These choose among the tests, and a trial makes its own choice. */
const CHOOSES = /^--(exact|skip)\b|^[^-]/;
/** A longer list of names may not fit on a command line. */
const MAX_NAMES_LENGTH = 100_000;

const own = ownFolder();
const env = { ...environmentOfTests(), LOKI_MUTANTS: own.path };

/** The output goes through a file, as a process that a test leaves behind would keep a pipe open. */
function runAsAsked() {
  const file = `${own.path}/output`;
  const started = Date.now();
  own.set([]);
  const { status, error } = spawnSync(program, args, { env, stdio: ['inherit', fs.openSync(file, 'w'), 'inherit'] });
  if (error) throw error;
  const output = fs.readFileSync(file);
  process.stdout.write(output);
  process.exitCode = status ?? 1;
  return { output: output.toString(), ms: Date.now() - started };
}

function passes(words, { timeout, mostVisits }) {
  const options = { env: { ...env, LOKI_MOST_VISITS: mostVisits }, stdio: 'ignore', timeout, killSignal: 'SIGKILL' };
  return spawnSync(program, words, options).status === 0;
}

function only(names) {
  const takesValue = (word = '') => /^(--(test-threads|color|format|logfile)|-Z)$/.test(word);
  const options = args.filter((word, index) => !CHOOSES.test(word) || takesValue(args[index - 1]));
  return names.join(' ').length > MAX_NAMES_LENGTH ? args : [...options, '--exact', ...names];
}

async function main() {
  if (fs.existsSync(FINISHED)) return;
  const { output, ms } = runAsAsked();
  const passing = [...output.matchAll(PASSED)].map(([, name]) => name);
  const isAllNamed = passing.length > 0 && output.includes(`. ${passing.length} passed;`);
  if (isAllNamed) await tryWithSuite(own, { passing, ms, run: (names, limits) => passes(only(names), limits) });
  // A doc test, or a program with a harness of its own, is one test.
  else if (process.exitCode === 0)
    await tryWithSuite(own, { passing: [], ms, run: (_, limits) => passes(args, limits) });
  else folderAt(process.env.LOKI_TRIALS).log('ran', [...own.reached()]);
  if (folderAt(process.env.LOKI_TRIALS).todo().ids.size > 0 && openMutants().length === 0)
    fs.writeFileSync(FINISHED, '');
}

main();
