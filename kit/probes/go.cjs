// Stands in for `go test`: keeps its JSON events, and prints what it would have printed.
const fs = require('node:fs');
const path = require('node:path');
const { probe, withdraw, reportFile, takeOption } = require('./probe.cjs');
const { recordStart } = require('./runner-start.cjs');
const { args, run, ask, objectIn } = require('./stand-in.cjs');

const list = (format, packages) =>
  ask('list', '-e', '-f', format, ...packages)
    .split('\n')
    .filter(Boolean);

function narrowed(words) {
  if (!probe.only || !words.includes('./...')) return words;
  const wanted = list('{{.Dir}}', ['./...']).filter((folder) => probe.only.some((f) => path.dirname(f) === folder));
  const packages = wanted.map((folder) => `./${path.relative('.', folder)}`);
  const isPattern = (word, index) => word === './...' && words[index - 1] !== '-coverpkg';
  return packages.length > 0 ? words.flatMap((word, index) => (isPattern(word, index) ? packages : word)) : words;
}

/** The flags that ask for coverage, and a function that hands it over with each package's folder for its name. */
function coverage(own) {
  const folder = process.env.LOKI_COVERAGE;
  if (!folder) return [[], null];
  const [[theirs]] = takeOption(own, '-coverprofile');
  const profile = theirs ?? path.join(folder, `profile-${process.pid}`);
  const handOver = () => {
    const blocks = fs.existsSync(profile) ? [...fs.readFileSync(profile, 'utf8').matchAll(/^(.+)(\/[^/\n]+)$/gm)] : [];
    const located = list('{{.ImportPath}} {{.Dir}}', new Set(blocks.map(([, name]) => name)));
    const folders = new Map(located.map((line) => /^(\S+) (.*)$/.exec(line).slice(1)));
    const lines = blocks.map(([, name, rest]) => `${folders.get(name) || name}${rest}\n`);
    fs.appendFileSync(path.join(folder, 'go'), lines.join(''));
  };
  // A later -coverpkg of the project's own wins.
  return [['-coverpkg=./...', ...(theirs ? [] : [`-coverprofile=${profile}`])], handOver];
}

async function main() {
  recordStart('go', ['go', ...args]);
  withdraw();
  const report = reportFile('go');
  const add = (event) => fs.appendFileSync(report, `${JSON.stringify(event)}\n`);
  const own = narrowed(args.slice(1).filter((word) => word !== '-failfast'));
  const packages = new Set();
  const [forCoverage, handOver] = coverage(own);
  fs.writeFileSync(report, '');
  await run(['test', '-json', '-count=1', ...(probe.bail ? ['-failfast'] : []), ...forCoverage, ...own], (line) => {
    // Before Go 1.24, a package that does not build is named in plain text.
    const broken = /^FAIL\s+(\S+) \[\w+ failed]/.exec(line)?.[1];
    const event = broken ? { Action: 'fail', Package: broken, Output: `${line}\n` } : objectIn(line);
    if (event) add(event);
    if (event?.Package) packages.add(event.Package);
    const text = event && !own.includes('-json') ? (event.Output ?? '') : `${line}\n`;
    if (!/^\s*(=== |--- PASS)/.test(text)) process.stdout.write(text);
  });
  for (const line of list('{{.ImportPath}} {{.Dir}}', packages)) {
    const [, Package, Folder] = /^(\S+) (.*)$/.exec(line);
    add({ Action: 'locate', Package, Folder });
  }
  handOver?.();
}

main();
