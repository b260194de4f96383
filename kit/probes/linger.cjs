// A test that leaves a server or a timer open keeps its runner's process alive after the last result. These functions
// end that one process, with the exit code that it would have had, so that the rest of the project's script goes on.

// Tests replace these.
const { setTimeout, setInterval, clearInterval } = require('node:timers');
const { writeSync } = require('node:fs');
const { pathToFileURL } = require('node:url');
const exit = process.exit.bind(process);

const GRACE_MS = 5000;

function endNow() {
  writeSync(
    2,
    'Loki ended the test runner, which had finished but was kept alive by something that a test left open.\n',
  );
  // node:test sums up its results at this event.
  process.emit('beforeExit', process.exitCode ?? 0);
  setTimeout(exit, 500);
}

/** The timers here keep no process alive, so a runner that ends by itself never meets them. */
const endAfterGrace = () => setTimeout(endNow, GRACE_MS).unref();

function endOnce(hasFinished) {
  const poll = setInterval(() => {
    if (!hasFinished()) return;
    clearInterval(poll);
    endAfterGrace();
  }, 500).unref();
}

/**
 * An ES module that still awaits something at its top level may declare more tests, so its process is left alone.
 * Importing it settles at once only if it has run to its end.
 */
function endIfLoaded(file) {
  if (process.mainModule) return endNow();
  let isLate = false;
  setTimeout(() => {
    isLate = true;
  }, 1000).unref();
  const settled = () => isLate || endNow();
  import(pathToFileURL(file).href).then(settled, settled);
}

module.exports = { GRACE_MS, endIfLoaded, endAfterGrace, endOnce };
