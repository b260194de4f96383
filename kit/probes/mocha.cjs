// Listens to Mocha's runner, so the project keeps its own reporter. It writes what src/toolchains/shared/runners/events.ts reads.
const fs = require('node:fs');
const { createRequire } = require('node:module');
const { endAfterGrace } = require('./linger.cjs');
const { probe, withdraw, reportFile } = require('./probe.cjs');
const { recordStart } = require('./runner-start.cjs');

// Tests replace these.
const { openSync, writeSync } = fs;
const { stringify } = JSON;

let descriptor;
const write = (event) => writeSync(descriptor, `${stringify(event)}\n`);
const isWanted = (file) => !probe.only || !file || probe.only.includes(file);

// Not before now, as the first process may only start another with more flags.
function begin() {
  if (descriptor !== undefined) return;
  withdraw();
  descriptor = openSync(reportFile('events'), 'a');
  write({ event: 'begin' });
}

/** Every file is loaded, as any may hold hooks for all. */
function narrow(suite) {
  suite.tests = suite.tests.filter(({ file }) => isWanted(file));
  suite.suites.forEach(narrow);
}

function listen(runner) {
  const keys = new Map();
  const record = (status) => (test, error) => {
    // A retry is a copy of its test, and a worker's test is a new object in each event.
    const identity = test.retriedTest?.()?.id ?? test.id ?? test.retriedTest?.() ?? test;
    if (!keys.has(identity)) keys.set(identity, String(keys.size));
    const file = test.file ?? test.parent?.file ?? null;
    const message = error && String(error.message ?? error);
    write({ event: 'test', key: keys.get(identity), file, path: test.titlePath(), status, message });
  };
  runner.on('test', record(undefined));
  runner.on('pass', record('pass'));
  runner.on('fail', record('fail'));
  runner.on('pending', record('skip'));
  runner.on('end', () => write({ event: 'end' }));
}

module.exports = function attach(script) {
  recordStart('mocha');
  const loaded = createRequire(fs.realpathSync(script))('mocha');
  const { prototype } = loaded.default ?? loaded;
  const { loadFilesAsync, run } = prototype;

  // One old failure, or one file that does not load, must not hide the other results.
  prototype.loadFilesAsync = async function (...args) {
    begin();
    this.bail(Boolean(probe.bail));
    const { files } = this;
    for (const file of files) {
      this.files = [file];
      await loadFilesAsync.apply(this, args).catch((error) => {
        console.error(error);
        if (!isWanted(file)) return;
        write({ event: 'test', key: file, file, path: [], status: 'fail', message: String(error?.message ?? error) });
        process.on('exit', () => {
          process.exitCode ||= 1;
        });
      });
    }
    this.files = files;
  };

  // Mocha calls `done` once its global teardown has run and its reporter has written everything.
  prototype.run = function (done) {
    begin();
    narrow(this.suite);
    const runner = run.call(this, (failures) => {
      done?.(failures);
      endAfterGrace();
    });
    listen(runner);
    if (process.env.LOKI_TRIALS) require('./mutants/mocha.cjs')(runner);
    return runner;
  };
};
