// Tries the mutants that Maven's or Gradle's tests have just reached, without that tool. It starts in the checkout.
// A mutant that it cannot settle keeps its `ran` event, and Loki then starts the build tool anew for it.
const fs = require('node:fs');
const path = require('node:path');
const folderAt = require('../folder.cjs');
const { ownFolder } = require('../processes.cjs');
const { openMutants, tryWithSuite } = require('../suites.cjs');
const jvmsIn = require('./jvms.cjs');
const { Worker } = require('./worker.cjs');

const place = process.env.LOKI_TRIALS;
const checkout = process.cwd();
const folder = folderAt(place);

/** A test may hang outside its build tool. Loki wrote `todo` just before that tool ran all the tests. */
const FIRST_RUN_LIMIT_MS = 10_000 + 2 * (Date.now() - fs.statSync(`${place}/todo`).mtimeMs);

const idsWith = (name, events) => new Set(events.flatMap(({ event, ids }) => (event === name ? ids : [])));

/** The methods that passed in each class. The class is empty for a test whose source is unknown. */
function passingMethods() {
  const methods = new Map();
  for (const { file, title } of folder.passingTests())
    methods.set(file, (methods.get(file) ?? new Set()).add(title.replace(/[([].*/, '')));
  return [...methods].map(([file, names]) => ({ className: file && classIn(file), methods: [...names] }));
}

function classIn(file) {
  const name = /^\s*package\s+([^\s;]+)/m.exec(fs.readFileSync(path.join(checkout, file), 'utf8'))?.[1];
  return [name, path.parse(file).name].filter(Boolean).join('.');
}

/** Returns whether every test that may reach a mutant ran as it does under the build tool. */
async function tryInJvm(jvm, classes, hasWork) {
  const isThere = ({ className }) =>
    jvm.ownClasses.some((entry) => fs.existsSync(`${entry}/${className.replaceAll('.', '/')}.class`));
  if (!jvm.worker || !classes.some(isThere) || !hasWork()) return false;
  const own = ownFolder();
  const worker = new Worker(jvm, own);
  let isWhole = true;
  try {
    for (const { className, methods } of classes.filter(isThere)) {
      if (!hasWork()) return false;
      own.set([]);
      const started = Date.now();
      const passing = (await worker.ask(className, methods, { timeout: FIRST_RUN_LIMIT_MS }))?.passed ?? [];
      isWhole &&= passing.length === methods.length;
      const run = (names, limits) => worker.passes(className, names, limits);
      if (passing.length > 0) await tryWithSuite(own, { passing, ms: Date.now() - started, run });
    }
    return isWhole;
  } finally {
    worker.stop();
  }
}

async function main() {
  const before = folder.events();
  const reached = idsWith('ran', before);
  const hasWork = () => Date.now() < folder.todo().deadline && openMutants().some((id) => reached.has(id));
  const classes = passingMethods();
  let isWhole = classes.every(({ className }) => className);
  for (const jvm of jvmsIn(place, checkout)) isWhole = (await tryInJvm(jvm, classes, hasWork)) && isWhole;
  const since = folder.events().slice(before.length);
  const doubtful = idsWith('ran', since);
  const survivors = [...idsWith('survived', since)].filter((id) => !doubtful.has(id));
  if (isWhole) folder.log('settled', survivors);
}

main();
