// Stands in for `cargo nextest run`: keeps its results as JSON lines, after a line that lists the workspace's targets.
const fs = require('node:fs');
const { probe, withdraw, reportFile, takeOption } = require('./probe.cjs');
const { recordStart } = require('./runner-start.cjs');
const { args, run, ask, objectIn } = require('./stand-in.cjs');

recordStart('nextest', ['cargo', ...args]);
withdraw();
const start = args.indexOf('nextest') + 2;
const end = args.includes('--') ? args.indexOf('--') : args.length;
const options = ['--max-fail', '--message-format', '--message-format-version']
  .reduce((words, name) => takeOption(words, name)[1], args.slice(start, end))
  .filter((word) => !/^--((no-)?fail-fast|n?ff)$/.test(word));
const added = [
  probe.bail ? '--fail-fast' : '--no-fail-fast',
  '--message-format=libtest-json',
  '--message-format-version=0.1',
];

const manifest = takeOption(options, '--manifest-path')[0].map((file) => `--manifest-path=${file}`);
const { packages = [] } = objectIn(ask('metadata', '--no-deps', '--format-version=1', ...manifest)) ?? {};
const report = reportFile('nextest');
fs.writeFileSync(report, `${JSON.stringify(packages.map(({ name, targets }) => ({ name, targets })))}\n`);

process.env.NEXTEST_EXPERIMENTAL_LIBTEST_JSON = '1';
run([...args.slice(0, start), ...added, ...options, ...args.slice(end)], (line) => {
  if (line.startsWith('{"type":')) fs.appendFileSync(report, `${line}\n`);
  else process.stdout.write(`${line}\n`);
});
