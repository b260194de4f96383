// Loaded into the process that `node --test` starts for each file.
const fs = require('node:fs');
const path = require('node:path');
const { isMainThread } = require('node:worker_threads');
const { endIfLoaded } = require('./linger.cjs');

const asked = JSON.parse(process.env.LOKI_TEST_FILE ?? 'null');

if (asked && process.env.NODE_TEST_CONTEXT && isMainThread) {
  delete process.env.LOKI_TEST_FILE;
  if (asked.nodeOptions === null) delete process.env.NODE_OPTIONS;
  else process.env.NODE_OPTIONS = asked.nodeOptions;
  const file = fs.realpathSync(process.argv[1]);
  // `node --test` has no filter for files, so each file's own process decides whether to run.
  if (asked.only && !asked.only.includes(file)) process.exit(0);

  if (process.env.LOKI_TRIALS) tryMutantsAtExit(file);

  // The reporter sends this signal when the file's tests have all ended and its process has not.
  process.on('SIGURG', () => endIfLoaded(file));
}

/** node:test cannot run a test twice, so each trial runs the whole file in a new process. */
function tryMutantsAtExit(file) {
  const { ownFolder, tryInProcesses } = require('./mutants/processes.cjs');
  const { NODE_TEST_CONTEXT: _, ...env } = process.env;
  const own = ownFolder();
  const test = { argv: [process.execPath, ...process.execArgv, ...process.argv.slice(1)], cwd: process.cwd(), env };
  process.env.LOKI_MUTANTS = own.path;
  process.on('exit', (code) => {
    const passed = !code && !process.exitCode;
    tryInProcesses(own, { ...test, file: path.relative(env.LOKI_CHECKOUT, file), ms: process.uptime() * 1000, passed });
  });
}
