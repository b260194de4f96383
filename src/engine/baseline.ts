import { gapsIn } from '../core/checks/check.ts';
import { LokiError } from '../core/errors.ts';
import { requestFor } from './requests.ts';
import type { Run } from './run.ts';

/** If the base has one of these gaps, no attempt could be verified. */
const FATAL_GAPS = ['setup-cannot-run', 'setup-red-on-base', 'tests-cannot-run', 'dependency-out-of-reach'];

/** Runs the project's own checks on the base, before any money is spent. */
export async function checkBase(run: Run): Promise<void> {
  const { state, journal } = run;
  const { base } = state.manifest;
  const results = await run.executor.check(requestFor(state, 'baseline', base, base, []), run.control.signal);
  journal.record({ type: 'base.checked', results });
  const broken = results.find(
    ({ id, commands }) => id === 'checker-runs' && [126, 127].includes(commands?.[0]?.exitCode ?? 0),
  );
  if (broken)
    throw new LokiError(
      `In a clean checkout of your last commit, ${broken.problems[0]}`,
      'Correct --check, or commit its script. Nothing was spent.',
    );
  const gap = gapsIn(results).find(({ id }) => FATAL_GAPS.includes(id));
  if (!gap) return;
  const cause = gap.reason.replace('On the base too, ', '').replace(/^The /, 'the ');
  throw new LokiError(
    `In a clean checkout of your last commit, ${cause}`,
    `${gap.remedy} Then start again; nothing was spent.`,
  );
}
