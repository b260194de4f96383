import path from 'node:path';
import type { Check, Gap } from '../core/check.ts';
import { count, listSome, unique } from '../core/text.ts';
import { Bench, hasTimeLeft, noBench, notProbed, obstacleToProbes } from './bench.ts';
import type { Lab } from './lab.ts';
import { type Mutant, mutantsOf, withMutants } from './languages/trivial-bodies.ts';
import { importingTests, relatedTests } from './related.ts';
import type { Ran } from './site.ts';
import { type Subject, subjectsOf } from './subjects.ts';
import { headTests } from './tests.ts';

const ID = 'test-strength';

/** `invalid` did not compile; `unclear` failed the command, but no test. */
type Outcome = 'noticed' | 'survived' | 'invalid' | 'unclear' | 'unsampled';

interface Trial {
  subject: Subject;
  mutant: Mutant;
  outcome: Outcome;
  /** The test files that it ran against, or null for all. */
  only: string[] | null;
}

const DID_NOT_COMPILE =
  /\[(build|setup) failed\]|could not compile|error\[E\d+\]|\bTS\d{4}\b|Transform failed|(Syntax|Indentation)Error/;

/** Some test notices when a new or changed function is made to do nothing. */
export const testStrength: Check<Lab> = {
  id: ID,
  stages: ['final'],
  async examine(lab) {
    const obstacle = await obstacleToProbes(lab);
    if (obstacle) return notProbed(obstacle);
    const { subjects, leftOut } = await subjectsOf(lab);
    const aside =
      leftOut.length > 0 ? [`Not probed, as tooling, examples or generated code: ${listSome(leftOut)}.`] : [];
    if (subjects.length === 0) return { summary: 'no function is new or changed', applies: false, notes: aside };
    const bench = await Bench.of(lab, lab.trees.head);
    if (!bench) return noBench(ID);

    const trials: Trial[] = [];
    for (const subject of subjects) trials.push(await tryNearby(lab, bench, subject));
    await confirm(
      lab,
      bench,
      trials.filter(({ outcome, only }) => only && /survived|unclear/.test(outcome)),
      true,
    );

    const having = (...outcomes: Outcome[]): Trial[] => trials.filter(({ outcome }) => outcomes.includes(outcome));
    const note = (what: string, some: Trial[]): string[] =>
      some.length > 0
        ? [
            `${what}: ${listSome(
              some.map(({ subject }) => labelOf(subject)),
              20,
            )}.`,
          ]
        : [];
    return {
      summary: `the tests notice ${having('noticed').length} of ${count(trials.length, 'function')} made trivial`,
      gaps: await Promise.all(having('survived').map((trial) => unproven(lab, trial))),
      notes: [
        ...note('Not sampled within `checks.probeMinutes`', having('unsampled')),
        ...note('Not judged, as the build or the test command refused the trivial body', having('invalid', 'unclear')),
        ...note(
          'Only shown to be called',
          having('noticed').filter(({ mutant }) => mutant.throws),
        ),
        ...aside,
      ],
    };
  },
};

const labelOf = ({ file, name }: Subject): string => `${name} in ${file}`;

/** Tries the first mutant that compiles against the tests most likely to notice it. */
async function tryNearby(lab: Lab, bench: Bench, subject: Subject): Promise<Trial> {
  const [first, ...others] = mutantsOf(subject.source, subject);
  if (!first) throw new Error(`There is no trivial body for ${labelOf(subject)}.`);
  const only = await nearbyTests(lab, subject.file);
  const trial: Trial = { subject, mutant: first, outcome: 'unsampled', only };
  for (const mutant of [first, ...others]) {
    if (!hasTimeLeft(lab)) break;
    trial.mutant = mutant;
    trial.outcome = only?.length === 0 ? 'survived' : await run(bench, [trial], only);
    if (trial.outcome !== 'invalid') break;
  }
  return trial;
}

async function nearbyTests(lab: Lab, file: string): Promise<string[] | null> {
  const suite = new Set((await headTests(lab))?.tests?.map((test) => test.file));
  if (suite.has(null) || file.endsWith('.rs')) return null;
  const importing = (await importingTests(lab, lab.trees.head, [file])).filter((test) => suite.has(test));
  const related = importing.length > 0 ? importing : await relatedTests(lab, lab.trees.head, [file]);
  const files = related?.filter((test) => suite.has(test));
  return files && files.length < suite.size ? files : null;
}

/** Runs survivors against the whole suite: all at once, and in halves only if some test notices. */
async function confirm(lab: Lab, bench: Bench, trials: Trial[], isOwed = false): Promise<void> {
  const [first] = trials;
  if (!first) return;
  const outcome = isOwed || hasTimeLeft(lab) ? await run(bench, trials, null) : 'unsampled';
  if (trials.length > 1 && outcome !== 'survived' && outcome !== 'unsampled') {
    await confirm(lab, bench, trials.slice(0, trials.length >> 1));
    return confirm(lab, bench, trials.slice(trials.length >> 1));
  }
  for (const trial of trials) trial.outcome = outcome;
  const fallback =
    outcome === 'invalid' && !first.mutant.throws && mutantsOf(first.subject.source, first.subject).at(-1);
  if (!fallback) return;
  first.mutant = fallback;
  return confirm(lab, bench, trials);
}

async function run(bench: Bench, trials: readonly Trial[], only: string[] | null): Promise<Outcome> {
  const edits = unique(trials.map(({ subject }) => subject.source)).map((source): [string, string] => {
    const mutants = trials.filter(({ subject }) => subject.source === source).map(({ mutant }) => mutant);
    return [source.file, withMutants(source, mutants)];
  });
  return outcomeOf(await bench.run(new Map(edits), only));
}

function outcomeOf(ran: Ran | null): Outcome {
  if (!ran) return 'invalid';
  const failed = (ran.tests ?? []).filter(({ status }) => status === 'fail');
  if (ran.timedOut || failed.some((test) => test.path.length > 0)) return 'noticed';
  if (ran.exitCode === 0 && failed.length === 0) return 'survived';
  if ([ran.output, ...failed.map(({ message }) => message)].some((text) => DID_NOT_COMPILE.test(text)))
    return 'invalid';
  if (failed.length > 0) return 'noticed';
  // The body behind the early return is never covered, which a threshold may object to.
  return ran.tests?.length && /coverage/i.test(ran.output) ? 'survived' : 'unclear';
}

async function unproven(lab: Lab, { subject, mutant }: Trial): Promise<Gap> {
  const { file, name, firstLine } = subject;
  const evidence = mutant.throws ? 'it only throws' : `its body is \`${mutant.does}\``;
  return {
    id: `unproven:${file}:${name}`,
    reason: `${name} (${file}:${firstLine}) is unproven: every test still passes when ${evidence}.`,
    remedy: `Add a test that fails when ${name} does nothing, or remove it if nothing needs it.`,
    mendIn: await placesForTests(lab, file),
  };
}

async function placesForTests(lab: Lab, file: string): Promise<string[]> {
  const { dir, name, ext } = path.posix.parse(file);
  if (ext === '.rs') return [file, file.replace(/(^|\/)src\/.*$/, '$1tests/**')];
  if (ext === '.go') return [path.posix.join(dir, '*_test.go')];
  const suite = unique((await headTests(lab))?.tests?.flatMap((test) => test.file ?? []) ?? []);
  const importing = (await importingTests(lab, lab.trees.head, [file])).filter((test) => suite.includes(test));
  const names = ext === '.py' ? ['test_*.py', '*_test.py'] : ['*.test.*', '*.spec.*'];
  const folders = suite.flatMap((test) => /^(.*\/)?(tests?|__tests__|spec)\//.exec(test)?.[0] ?? []);
  const beside = names.map((pattern) => path.posix.join(dir, pattern.replace('*', name)));
  return unique([...importing, ...(folders.length > 0 ? folders.map((folder) => `${folder}**`) : beside)]);
}
