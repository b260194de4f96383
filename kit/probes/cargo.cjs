// Stands in for `cargo test`: keeps its output, with the messages that tell which source each test program is from.
const fs = require('node:fs');
const { environmentForTrials } = require('./mutants/rust/cargo-trials.cjs');
const { probe, withdraw, reportFile } = require('./probe.cjs');
const { recordStart } = require('./runner-start.cjs');
const { args, run, ask, objectIn } = require('./stand-in.cjs');

/** Only a file in `tests/` can be run alone, and only where the command makes no choice of its own. */
function narrowing(options) {
  const isPlain = options.every((word) => /^--(workspace|all|all-features|locked|offline|release)$/.test(word));
  const wanted = probe.only?.filter((file) => file.endsWith('.rs')) ?? [];
  if (!isPlain || wanted.length === 0) return [];
  const packages = objectIn(ask('metadata', '--no-deps', '--format-version=1'))?.packages ?? [];
  if (packages.length > 1 && !options.includes('--workspace')) return [];
  const targets = packages
    .flatMap((member) => member.targets)
    .filter((target) => target.kind.includes('test') && target.test && !target['required-features']);
  const names = wanted.map((file) => targets.find((target) => target.src_path === file)?.name);
  return names.every(Boolean) ? names.map((name) => `--test=${name}`) : [];
}

recordStart('cargo', ['cargo', ...args]);
withdraw();
const report = reportFile('cargo');
const start = args.findIndex((word) => word === 'test' || word === 't') + 1;
const end = args.includes('--') ? args.indexOf('--') : args.length;
const isKept = (word) => !/^(-q|--quiet|--no-fail-fast)$/.test(word);
const [before, options, after] = [[0, start], [start, end], [end]].map((range) => args.slice(...range).filter(isKept));
const hasFormat = options.some((word) => word.startsWith('--message-format'));
const added = [
  ...(probe.bail ? [] : ['--no-fail-fast']),
  ...(hasFormat ? [] : ['--message-format=json-render-diagnostics']),
];
fs.writeFileSync(report, '');

function keep(line) {
  fs.appendFileSync(report, `${line}\n`);
  if (hasFormat || !line.startsWith('{"reason":')) process.stdout.write(`${line}\n`);
}

Object.assign(process.env, { CARGO_TERM_COLOR: 'never', CARGO_TERM_QUIET: 'false' });
// Cargo has no flag that leaves out only the doc tests.
if (probe.skipsDocTests) process.env.RUSTDOC = 'true';
if (process.env.LOKI_TRIALS) Object.assign(process.env, environmentForTrials(ask('-vV')));
run([...before, ...added, ...narrowing(options), ...options, ...after], keep, true);
