// Tries the mutants that the project's tests did not notice on the running product. Code that only a browser runs, and
// the wiring of a server, can answer to a journey.
import { isJourney } from '../../core/checks/file-roles.ts';
import { unique } from '../../core/text.ts';
import { succeeded } from '../../workspace/command-result.ts';
import type { CheckContext } from '../context.ts';
import { appIn } from '../product/app.ts';
import { headJourneys, type JourneyRun, journeysIn, trialTimeFor } from '../product/journey-runs.ts';
import { driveProduct } from '../product/run-product.ts';
import { hasTimeLeft, type MutantRunner } from './mutant-runner.ts';
import { type Mutant, mutantsOf } from './mutants.ts';
import { filesWithSwitches, switchOf } from './mutated-code.ts';
import { Switchboard } from './switchboard.ts';

const isGreen = ({ journeys, obstacle }: JourneyRun): boolean =>
  !obstacle && journeys.length > 0 && journeys.every(({ status }) => status !== 'fail');

/** If the product does not work with the switches in its code, the mutants keep the outcomes that they have. */
export async function tryWithJourneys(context: CheckContext, runner: MutantRunner): Promise<void> {
  const { mutants } = await mutantsOf(context);
  const open = mutants.filter((mutant) => ['survived', 'unreached'].includes(mutant.outcome) && switchOf(mutant));
  if (open.length === 0) return;
  const { journeys } = await headJourneys(context);
  const isReliable = (file: string): boolean =>
    journeys.every((journey) => journey.file !== file || (journey.status !== 'fail' && !journey.flaky));
  const files = unique(journeys.map(({ file }) => file)).filter((file) => isJourney(file) && isReliable(file));
  const app = files.length > 0 && (await appIn(context, context.trees.head));
  if (!app) return;

  const board = new Switchboard(`${runner.folder}.mutants`);
  const run = async (on: Mutant[], trialMs?: number): Promise<JourneyRun> => {
    await board.reset(on);
    const work = { is: 'journeys', files, suite: null, switches: board.folder, ...(trialMs && { trialMs }) } as const;
    return journeysIn(await runner.use((checkout) => driveProduct(checkout, app, work)));
  };
  try {
    runner.write(filesWithSwitches(open, board.folder));
    await board.reset([]);
    const built = await runner.build({ writable: [board.folder] });
    const intact = built && !succeeded(built) ? null : await run([]);
    if (!intact || !isGreen(intact)) return;
    const { untried: reached, constants } = board.read();
    for (const mutant of open.filter(({ id }) => reached.has(id))) {
      if (constants.has(mutant.id)) mutant.constant = constants.get(mutant.id);
      if (mutant.outcome === 'unreached') mutant.outcome = 'unsampled';
      const survives = async (): Promise<boolean> => isGreen(await run([mutant], trialTimeFor(intact.journeys)));
      // A flaky journey fails by chance, so a failure counts only if it repeats.
      if (hasTimeLeft(context)) mutant.outcome = (await survives()) || (await survives()) ? 'survived' : 'killed';
    }
  } finally {
    runner.restore();
    await board.remove();
  }
}
