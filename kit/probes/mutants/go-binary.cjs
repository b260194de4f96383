// `go test -exec` runs each package's test binary through this: `node go-binary.cjs BINARY ARGUMENT...`.
// It runs the tests as asked, and then runs the same binary again for the mutants that they reached.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const folderAt = require('./folder.cjs');
const { ownFolder, tryInProcesses } = require('./processes.cjs');

const [binary, ...args] = process.argv.slice(2);
const { LOKI_FIRST_FILES, ...env } = process.env;

/** The output goes through a file, as a process that a test left behind would keep a pipe open. */
function runAsAsked(own) {
  const file = path.join(own.path, 'output');
  const output = fs.openSync(file, 'a');
  const start = Date.now();
  own.set([]);
  const { status, error } = spawnSync(binary, args, {
    env: { ...env, LOKI_MUTANTS: own.path, LOKI_NAME_TESTS: '1' },
    stdio: ['inherit', output, output],
  });
  if (error) throw error;
  const printed = fs.readFileSync(file);
  process.stdout.write(printed);
  process.exitCode = status ?? 1;
  const results = [...printed.toString().matchAll(/(?:^|\p{Cc})--- (PASS|FAIL): ([^\s/]+) \(([\d.]+)s\)/gu)];
  const passing = new Map(
    results.flatMap(([, end, name, seconds]) => (end === 'PASS' ? [[name, seconds * 1000]] : [])),
  );
  const setupMs = Math.max(Date.now() - start - results.reduce((sum, result) => sum + result[3] * 1000, 0), 0);
  return { passing, setupMs, events: folderAt(own.path).events(), reached: [...own.reached()] };
}

/** The tests of the files that Loki asked for, which are the likeliest to notice. */
function firstTests() {
  const files = JSON.parse(LOKI_FIRST_FILES).filter((file) => path.dirname(file) === process.cwd());
  return new Set(files.flatMap((file) => fs.readFileSync(file, 'utf8').match(/(?<=^func\s+)[^\s(]+/gm) ?? []));
}

function tryMutants(own, { passing, setupMs, events, reached }) {
  const all = [...passing.keys()];
  const first = firstTests();
  const visits = Math.max(0, ...events.flatMap(({ event, detail }) => (event === 'visits' ? Number(detail) : [])));
  const tryWith = (tests, ids, options) => {
    const isEvery = tests.length === all.length && process.exitCode === 0;
    const chosen = isEvery
      ? args
      : [`-test.run=^(${tests.join('|')})$`, ...args.filter((word) => !/^-test\.run=/.test(word))];
    tryInProcesses(own, {
      argv: [binary, '-test.failfast', ...chosen],
      env: { ...env, LOKI_MOST_VISITS: String(1_000_000 + 200 * visits) },
      ms: tests.reduce((sum, name) => sum + passing.get(name), setupMs),
      passed: tests.length > 0,
      reached: new Set(ids),
      file: '',
      ...options,
    });
  };

  const seenIn = new Map(reached.map((id) => [id, new Set()]));
  for (const { event, ids, detail } of events)
    if (event === 'test') for (const name of detail.split('.')) seenIn.get(ids[0]).add(name);
  const testsOf = (id) => {
    const seen = all.filter((name) => seenIn.get(id).has(name));
    return seen.length > 0 ? seen : all;
  };
  for (const isFirst of [true, false]) {
    // Mutants that have the same tests share the run which shows that those tests pass alone.
    const byTests = new Map();
    for (const id of reached) {
      const key = testsOf(id)
        .filter((name) => first.has(name) === isFirst)
        .join(' ');
      if (key) byTests.set(key, [...(byTests.get(key) ?? []), id]);
    }
    for (const [key, ids] of byTests) tryWith(key.split(' '), ids, { isPreliminary: true });
  }
  // A stack does not show every test that depends on a switch: there are caches, and goroutines that no test started.
  tryWith(all, reached, { areLikelySurvivors: true });
}

const own = ownFolder();
tryMutants(own, runAsAsked(own));
