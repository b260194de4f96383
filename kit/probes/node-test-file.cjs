// Loaded into the process that `node --test` starts for each file.
const fs = require('node:fs');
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

  // The reporter sends this signal when the file's tests have all ended and its process has not.
  process.on('SIGURG', () => endIfLoaded(file));
}
