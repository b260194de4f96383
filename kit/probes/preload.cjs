// Loaded through NODE_OPTIONS into every Node process of a test command. In the process of a test runner
// it asks for a report, so that this works behind any script, package manager or Makefile.
const path = require('node:path');

const probe = JSON.parse(process.env.LOKI_PROBE ?? 'null');
const script = process.argv[1] ?? '';

/** What the tests start must not report as well, and the tests must not learn where the reports go. */
function withdraw() {
  for (const [name, value] of Object.entries(probe.restore)) {
    if (value === null) delete process.env[name];
    else process.env[name] = value;
  }
}

const reportFile = (kind) => path.join(probe.reports, `${kind}-${process.pid}-${Date.now()}.json`);

function addArguments(added, replaced) {
  const args = process.argv.splice(2);
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const isReplaced = (arg, index) =>
    replaced.test(arg) || (replaced.test(args[index - 1] ?? '') && !args[index - 1].includes('='));
  const own = args.slice(0, end).filter((arg, index) => !isReplaced(arg, index));
  process.argv.push(...own, ...added, ...args.slice(end));
  withdraw();
}

const only = probe?.only ?? [];
const escaped = (file) => file.replace(/[^\w/]/g, '\\$&');
const passWithNoTests = process.argv.some((arg) => arg.startsWith('--passWithNoTests')) ? [] : ['--passWithNoTests'];

if (probe && /[/\\](\.bin[/\\]jest|jest(-cli)?[/\\]bin[/\\]jest(\.js)?)$/.test(script)) {
  const report = [...passWithNoTests, '--json', `--outputFile=${reportFile('jest')}`];
  addArguments([...report, ...only.map(escaped)], /^--outputFile(=|$)/);
} else if (probe && /[/\\](\.bin[/\\]vitest|vitest[/\\]vitest\.mjs)$/.test(script)) {
  const report = [
    ...passWithNoTests,
    '--reporter=default',
    '--reporter=json',
    `--outputFile.json=${reportFile('jest')}`,
  ];
  addArguments([...report, ...only], /^--(outputFile[.\w]*|reporter)(=|$)/);
}

module.exports = { probe, withdraw, reportFile };
