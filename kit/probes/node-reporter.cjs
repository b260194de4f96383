// A reporter for node:test. Unlike the built-in JUnit one, it keeps each test's file.
const { subscribe } = require('node:diagnostics_channel');
const fs = require('node:fs');
const path = require('node:path');
const { probe, withdraw, reportFile } = require('./probe.cjs');
const { watchTestFiles } = require('./node-linger.cjs');
const { recordStart } = require('./runner-start.cjs');

const startsFiles = process.execArgv.includes('--test');

if (probe) {
  recordStart('node');
  withdraw();
  if (startsFiles) {
    const nodeOptions = process.env.NODE_OPTIONS ?? null;
    process.env.LOKI_TEST_FILE = JSON.stringify({ only: probe.only, nodeOptions });
    process.env.NODE_OPTIONS = `${nodeOptions ?? ''} --require ${JSON.stringify(path.join(__dirname, 'node-test-file.cjs'))}`;
  }
}

function describe(error) {
  const cause = error?.cause ?? error;
  return String(cause?.message ?? cause ?? '');
}

const children = [];
if (probe?.bail) subscribe('child_process', ({ process: child }) => children.push(child));

/** node:test has no option to stop at a failure. */
function bail() {
  for (const child of children) child.kill('SIGKILL');
  process.exit(1);
}

const noteEvent = probe && watchTestFiles();

module.exports = async function* report(events) {
  const file = probe && reportFile('node');
  const write = (line) => file && fs.appendFileSync(file, line);
  const open = [];
  const stderr = new Map();
  write('');
  for await (const { type, data } of events) {
    noteEvent?.(type, data);
    if (type === 'test:start') open.splice(data.nesting, Infinity, { name: data.name, file: data.file });
    if (type === 'test:stderr') {
      const source = path.resolve(data.file);
      stderr.set(source, ((stderr.get(source) ?? '') + data.message).slice(0, 4000));
    }
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const source = (data.nesting > 0 ? open[0]?.file : undefined) ?? data.file;
    const isWholeFile = data.nesting === 0 && source && path.resolve(data.name) === path.resolve(source);
    const isSkipped = [data.skip, data.todo].some((mark) => mark !== undefined && mark !== false);
    const error = data.details?.error;
    const test = {
      file: source,
      path: isWholeFile ? [] : [...open.slice(0, data.nesting).map(({ name }) => name), data.name],
      status: isSkipped ? 'skip' : type === 'test:pass' ? 'pass' : 'fail',
      isSuite: data.details?.type === 'suite',
      isEcho: error?.failureType === 'subtestsFailed',
      message: (isWholeFile && error && stderr.get(path.resolve(source))) || describe(error),
    };
    write(`${JSON.stringify(test)}\n`);
    if (probe?.bail && test.status === 'fail') bail();
  }
  yield '';
};
