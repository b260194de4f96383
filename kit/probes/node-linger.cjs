// node:test waits for each file's process to end by itself, so one open server stops the whole run. This finds a process
// whose tests have all ended, and asks it to end.
const { subscribe } = require('node:diagnostics_channel');
const path = require('node:path');
const { setInterval } = require('node:timers');
const { GRACE_MS, endIfLoaded } = require('./linger.cjs');

/** A file's own `after` hook sends no event, and gets this long. */
const IDLE_MS = 2 * GRACE_MS;

/** Returns the function that takes each of the reporter's events. */
function watchTestFiles() {
  const children = [];
  subscribe('child_process', ({ process: child }) => children.push(child));
  const fileOf = (child) => path.resolve(child.spawnargs.at(-1));
  // node:test reports one file after the other, in the order in which it started them.
  const reporting = () => children.find((child) => child.pid && child.exitCode === null && child.signalCode === null);
  const isRunner = process.execArgv.includes('--test');
  let unfinished = 0;
  let lastEnd = null;
  let lastSource;

  setInterval(() => {
    if (unfinished > 0 || lastEnd === null || performance.now() - lastEnd < IDLE_MS) return;
    lastEnd = performance.now();
    if (!isRunner) endIfLoaded(process.argv[1]);
    else if (lastSource === reporting()) lastSource?.kill('SIGURG');
  }, 500).unref();

  return (type, data) => {
    const isWholeFile = isRunner && data.nesting === 0 && data.file && path.resolve(data.name ?? '') === data.file;
    if (isWholeFile || data.nesting !== 0) return;
    if (type === 'test:enqueue') unfinished++;
    if (type !== 'test:pass' && type !== 'test:fail') return;
    unfinished--;
    lastEnd = performance.now();
    lastSource = children.find((child) => child.pid && fileOf(child) === data.file) ?? reporting();
  };
}

module.exports = { watchTestFiles };
