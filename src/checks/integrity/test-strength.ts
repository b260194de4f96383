import path from 'node:path';
import type { Check, Gap } from '../../core/check.ts';
import { count, unique } from '../../core/text.ts';
import { noteOn } from '../failures.ts';
import type { Lab } from '../lab.ts';
import { importingTests } from '../related.ts';
import { headTests } from '../tests.ts';
import { Bench, noBench, notProbed, obstacleToProbes } from './bench.ts';
import { mutate, type Outcome, type Trial } from './mutation.ts';
import { subjectsOf } from './subjects.ts';

const ID = 'test-strength';

/** Some test notices when a new or changed function is made to do nothing. */
export const testStrength: Check<Lab> = {
  id: ID,
  stages: ['final'],
  async examine(lab) {
    const obstacle = await obstacleToProbes(lab);
    if (obstacle) return notProbed(obstacle);
    const { subjects, leftOut } = await subjectsOf(lab);
    const aside = noteOn('Not probed, as tooling, examples or generated code', leftOut);
    if (subjects.length === 0) return { summary: 'no function is new or changed', applies: false, notes: aside };
    const bench = await Bench.of(lab, lab.trees.head);
    if (!bench) return noBench(ID);

    const trials = await mutate(lab, bench, subjects);
    const having = (...outcomes: Outcome[]): Trial[] => trials.filter(({ outcome }) => outcomes.includes(outcome));
    const [noticed, unjudged] = [having('noticed'), having('invalid', 'unclear')];
    return {
      summary: `the tests notice ${noticed.length} of ${count(trials.length, 'function')} made trivial`,
      applies: noticed.length > 0,
      gaps: await Promise.all(having('survived').map((trial) => unproven(lab, trial))),
      notes: [
        ...noteOn('Not sampled within `checks.probeMinutes`', having('unsampled').map(labelOf)),
        ...noteOn('Not judged, as the build or the test command refused the trivial body', unjudged.map(labelOf)),
        ...noteOn('Only shown to be called', noticed.filter(({ mutant }) => mutant.throws).map(labelOf)),
        ...aside,
      ],
    };
  },
};

const labelOf = ({ subject }: Trial): string => `${subject.name} in ${subject.file}`;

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
