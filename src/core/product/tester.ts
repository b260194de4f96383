// The tester's work, and the fact that reports it.
import { type CheckResult, type Gap, resultOf } from '../checks/check.ts';
import type { RunState } from '../run/state.ts';
import { count, listSome, oneLine } from '../text.ts';
import { productIn } from './product.ts';

export const TESTER = 'tester';

/** One test that the tester added. */
export interface AddedTest {
  label: string;
  /** Null if its runner does not say, and no file declares its title. */
  file: string | null;
  /** What was seen, if it fails. */
  failure?: string;
  /** Where its file declares it, if that could be found. */
  span?: [start: number, end: number];
  /** It belongs to the project's own Playwright suite, which the test command does not run. */
  isInSuite?: boolean;
}

/** `unknown-step` is a `command` agent that failed at the step, or answered it with something other than tests. */
export const TESTER_OUTCOMES = ['wrote', 'nothing', 'unknown-step', 'failed'] as const;

/** The tester is called once for each version of the spec. */
export interface TesterRound {
  revision: number;
  outcome: (typeof TESTER_OUTCOMES)[number];
  /** Why it failed. */
  why: string;
  /** The run's branch without its tests, and with them. */
  from: string;
  commit: string;
  files: string[];
  tests: AddedTest[];
  /** The titles that it named for each requirement. */
  evidence: Record<string, string[]>;
}

/** Tests that were taken off the branch, as a dispute or a person found one of them wrong. */
export interface Removal {
  findings: string[];
  tests: string[];
  /** The files that went with them. */
  files: string[];
  commit: string;
}

/** What a receipt keeps of the tester's work. */
export interface TesterReport extends Pick<TesterRound, 'outcome' | 'why' | 'files'> {
  tests: number;
  /** A sentence for each removal. */
  removals: string[];
}

/** The files of the testers' tests that are on the branch. */
export function testerFiles({ testerRounds, removals }: RunState): string[] {
  const removed = removals.flatMap(({ files }) => files);
  return testerRounds.flatMap(({ files }) => files).filter((file) => !removed.includes(file));
}

/** The titles of the tests that the testers named for a requirement. */
export const triedFor = ({ testerRounds }: RunState, requirement: string): string[] =>
  testerRounds.flatMap(({ evidence }) => (Object.hasOwn(evidence, requirement) && evidence[requirement]) || []);

export const testerLoop = ({ revision }: RunState): string => (revision > 0 ? `${TESTER}-${revision + 1}` : TESTER);

export const currentRound = ({ testerRounds, revision }: RunState): TesterRound | undefined =>
  testerRounds.find((round) => round.revision === revision);

export function testerReportOf(state: RunState): TesterReport | undefined {
  const round = currentRound(state);
  if (!round) return undefined;
  const removed = state.removals.flatMap(({ tests }) => tests);
  const removals = state.removals.map(({ tests, findings }) => {
    const reasons = findings.map((id) => {
      const { status, ruling } = state.findings.get(id) ?? {};
      return `${id} was ${status === 'waived' ? 'waived by a person' : 'overturned'} (${oneLine(ruling ?? '', 400)})`;
    });
    return `Removed, as ${reasons.join(' and ')}: ${listSome(tests, 20)}.`;
  });
  return {
    outcome: round.outcome,
    why: round.why,
    files: testerFiles(state).filter((file) => round.files.includes(file)),
    tests: round.tests.filter(({ label }) => !removed.includes(label)).length,
    removals,
  };
}

const UNTRIED: Gap = {
  id: 'app-untried',
  reason: 'The change touches a product that serves pages, and no test by someone other than its builder has tried it.',
  remedy: 'Try it yourself with `loki preview`, or add a journey in loki/journeys.',
};

/** The other facts with the fact `tester`, which follows from the report and from what `app` found. */
export function withTesterFact(results: readonly CheckResult[], report: TesterReport | undefined): CheckResult[] {
  if (!report || results.length === 0) return [...results];
  const { outcome, why, files, tests, removals } = report;
  const product = productIn(results);
  const failed: Gap = {
    id: 'tester-not-run',
    reason: `The tester added no tests, as ${why}`,
    remedy: 'Try the change yourself. `loki log` shows what the tester did.',
  };
  const isUntried = files.length === 0 && product?.servesPages && product.isChanged;
  const summary = {
    wrote: files.length > 0 ? `added ${count(tests, 'test')} in ${listSome(files)}` : 'all of its tests were removed',
    nothing: 'wrote nothing',
    'unknown-step': 'wrote no test, so the agent may not know the step `test`',
    failed: 'gave no usable tests',
  }[outcome];
  const gaps = outcome === 'failed' ? [failed] : isUntried ? [UNTRIED] : [];
  const notes = [...(outcome === 'unknown-step' ? [why] : []), ...removals];
  return [...results, resultOf(TESTER, { summary, applies: files.length > 0, gaps, notes })];
}
