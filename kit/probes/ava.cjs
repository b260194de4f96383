// Listens to AVA's main process, so the project keeps its own reporter. It writes what src/toolchains/shared/runners/events.ts reads.
const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { probe, withdraw, reportFile, editOwnArguments } = require('./probe.cjs');
const { recordStart } = require('./runner-start.cjs');

/** These events fail a whole file, and AVA gives some of them without an error. */
const FILE_FAILURES = {
  'hook-failed': 'A hook failed.',
  'internal-error': 'AVA had an internal error.',
  'missing-ava-import': 'The file does not import AVA.',
  'process-exit': 'The file called process.exit().',
  'uncaught-exception': 'An exception was not caught.',
  'unhandled-rejection': 'A rejection was not handled.',
  'worker-failed': "The file's process failed.",
};

function describe(error) {
  const details = (error?.formattedDetails ?? error?.values ?? []).flatMap(({ label, formatted }) => [
    label,
    formatted,
  ]);
  return [error?.message ?? error?.formattedError, ...details].filter(Boolean).join('\n');
}

/** Returns a function that takes each of AVA's events. */
function listener(write) {
  const unfinished = new Map();
  return ({ type, testFile: file = null, title, err, skip, todo, knownFailing }) => {
    const test = { event: 'test', key: `${file} ${title}`, file, path: [title] };
    if (type === 'selected-test' && (skip || todo)) write({ ...test, status: 'skip' });
    else if (type === 'selected-test') unfinished.set(test.key, test);
    else if (type === 'test-passed' || type === 'test-failed') {
      unfinished.delete(test.key);
      const status = type === 'test-failed' ? 'fail' : knownFailing ? 'skip' : 'pass';
      write({ ...test, status, message: describe(err) });
    } else if (type in FILE_FAILURES) {
      write({ ...test, key: String(file), path: [], status: 'fail', message: describe(err) || FILE_FAILURES[type] });
    } else if (type === 'timeout') {
      for (const left of unfinished.values()) write({ ...left, status: 'fail', message: 'AVA timed out.' });
    }
  };
}

module.exports = function attach(script) {
  recordStart('ava');
  withdraw();
  // One old failure must not hide the other results.
  const choice = probe.bail ? '--fail-fast' : '--no-fail-fast';
  editOwnArguments((own) => [...own.filter((word) => !/^--(no-)?fail-fast(=|$)/.test(word)), choice]);
  const descriptor = fs.openSync(reportFile('events'), 'a');
  const write = (event) => fs.writeSync(descriptor, `${JSON.stringify(event)}\n`);
  const record = listener(write);
  process.on('exit', () => write({ event: 'end' }));

  // AVA loads this same module before it starts any test file.
  const root = path.dirname(fs.realpathSync(script)).replace(/\/entrypoints$/, '');
  import(pathToFileURL(path.join(root, 'lib/run-status.js'))).then(({ default: { prototype } }) => {
    const { emitStateChange } = prototype;
    prototype.emitStateChange = function (event) {
      record(event);
      return emitStateChange.call(this, event);
    };
  });
};
