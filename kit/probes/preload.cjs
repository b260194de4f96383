// Loaded through NODE_OPTIONS into every Node process of a test command. In the process of a test runner
// it asks for a report, so that this works behind any script, package manager or Makefile.
const fs = require('node:fs');
const path = require('node:path');
const { probe, withdraw, reportFile, takeOption } = require('./probe.cjs');
const { recordStart } = require('./runner-start.cjs');

const script = probe ? (process.argv[1] ?? '') : '';
const only = probe?.only ?? [];

/** `edit` takes the runner's own arguments and the report's file, and returns new arguments. */
function askForJson(runner, edit) {
  recordStart(runner);
  const args = process.argv.splice(2);
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const own = args.slice(0, end).filter((arg) => !/^--(passWithNoTests|pass-with-no-tests|json$)/.test(arg));
  const report = reportFile('jest');
  process.argv.push(...edit(own, report), '--passWithNoTests', ...args.slice(end));
  withdraw();
  // An empty report shows a runner that claims success and did not get to its end.
  process.on('exit', (code) => code === 0 && fs.appendFileSync(report, ''));
}

/** The rest of the script may read the report that it asked for. */
function copyAtExit(report, targets) {
  process.on('exit', () => {
    for (const target of fs.existsSync(report) ? targets : []) {
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.copyFileSync(report, target);
    }
  });
}

const withoutBail = (args) =>
  args.filter((arg, index) => !/^--bail(=|$)/.test(arg) && !(args[index - 1] === '--bail' && /^\d+$/.test(arg)));

/** Jest reads its arguments as soon as it is loaded. A test that runs in its process may read them too, and must see none of Loki's. */
function restoreArguments(original) {
  if (Object.keys(require.cache).some((file) => file.includes('jest-cli')))
    process.argv.splice(2, Infinity, ...original);
  else setTimeout(restoreArguments, 0, original).unref();
}

function jestArguments(own, report) {
  const [targets, rest] = takeOption(own, '--outputFile');
  copyAtExit(report, targets);
  // Jest writes the report last of all. Vitest has a limit of its own on what lingers.
  require('./linger.cjs').endOnce(() => fs.existsSync(report));
  const patterns = only.map((file) => file.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const bail = ['--bail', '--reporters=default', `--reporters=${path.join(__dirname, 'jest-bail.cjs')}`];
  return [...(probe.bail ? [...withoutBail(rest), ...bail] : rest), '--json', `--outputFile=${report}`, ...patterns];
}

function vitestArguments(own, report) {
  const [[shared], withoutShared] = takeOption(own, '--outputFile');
  const [targets, withoutJson] = takeOption(withoutShared, '--outputFile.json');
  const [reporters, rest] = takeOption(withoutJson, '--reporter');
  copyAtExit(report, shared && reporters.includes('json') ? [shared] : targets);
  const others = reporters.filter((name) => name !== 'json');
  return [
    ...(probe.bail ? [...withoutBail(rest), '--bail=1'] : rest),
    ...[...(others.length > 0 ? others : ['default']), 'json'].map((name) => `--reporter=${name}`),
    ...(shared ? others.filter((name) => /^\w+$/.test(name)).map((name) => `--outputFile.${name}=${shared}`) : []),
    `--outputFile.json=${report}`,
    ...only,
  ];
}

const LINTER =
  /\/node_modules\/(\.bin\/|@biomejs\/)?(eslint|prettier|xo|standard|biome|oxlint|oxfmt|dprint|tsd|publint|knip)(\/|$)/;
const onlyChecksTypes = /\/(vue-)?tsc(\.js)?$/.test(script) && process.argv.includes('--noEmit');
if (process.env.LOKI_SKIPS_LINTERS && (LINTER.test(script) || onlyChecksTypes)) process.exit(0);

const runsNoTests = process.argv
  .slice(2)
  .some((arg) => /^(--(version|help|clearCache|showConfig|listTests|list-\w+)|list|init)$/.test(arg));

if (!runsNoTests) {
  if (/\/(\.bin\/jest|jest(-cli)?\/bin\/jest(\.js)?)$/.test(script)) {
    restoreArguments(process.argv.slice(2));
    askForJson('jest', jestArguments);
  } else if (/\/(\.bin\/vitest|vitest\/vitest\.mjs)$/.test(script)) askForJson('vitest', vitestArguments);
  else if (/\/(\.bin\/_?mocha|mocha\/(bin\/_?mocha|lib\/cli\/cli)(\.c?js)?)$/.test(script))
    require('./mocha.cjs')(script);
  else if (/\/(\.bin\/ava|ava\/(entrypoints\/)?cli\.m?js)$/.test(script)) require('./ava.cjs')(script);
  else if (/\/(bin\/turbo|\.bin\/turbo)$/.test(script)) require('./turbo.cjs')();
}
