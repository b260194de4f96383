import path from 'node:path';
import { runChecks } from '../../checks/pipeline.ts';
import type { CheckRequest, CheckResult } from '../../core/checks/check.ts';
import { RULES_REVISION } from '../../core/checks/revision.ts';
import type { Config } from '../../core/config/config.ts';
import { EXIT, LokiError } from '../../core/errors.ts';
import { withTesterFact } from '../../core/product/tester.ts';
import { count, unique } from '../../core/text.ts';
import { ONLY_PINNED } from '../../engine/tasks/pin-result.ts';
import type { Inspection } from '../../report/receipt/check.ts';
import { differences, revisionOf } from '../../report/receipt/differences.ts';
import type { Receipt } from '../../report/receipt/schema.ts';
import type { Repo } from '../../system/git/repo.ts';
import { sandboxWarning } from '../../workspace/confinement.ts';
import { PassCache } from '../../workspace/pass-cache.ts';
import { frozenConfig } from '../commands/verify-settings.ts';
import { withScratch, workspaceIn } from '../runs/scratch.ts';
import type { RunObserver } from '../runs/session.ts';
import { loadConfig } from '../setup/config-file.ts';
import { VERSION } from '../setup/version.ts';
import { masked } from './mask.ts';
import { folderIn, requestIn, unapprovedActions } from './request.ts';

export type RerunObserver = Pick<RunObserver, 'warn' | 'stop'>;

/** Derives a receipt's facts again, and compares them with it. */
export async function rerun(
  repo: Repo,
  receipt: Receipt,
  { trusted, signer }: { trusted: boolean; signer: string | null },
  userFolder: string,
  observer: RerunObserver,
): Promise<Inspection[]> {
  const folder = folderIn(receipt);
  // For an untrusted receipt, load the settings of the user's folder. Otherwise the receipt could pick a folder with
  // looser settings, such as no sandbox.
  const own = loadConfig(repo.root, trusted ? folder : userFolder);
  const frozen = await frozenConfig(repo, receipt.base, receipt.head, folder);
  const request = requestIn(receipt, [frozen, own]);
  const unapproved = trusted ? [] : unique(await unapprovedActions(repo, request, frozen, own));
  if (unapproved.length > 0) {
    throw new LokiError(
      `The receipt's signer is untrusted, and it asks for what this repository does not:\n  ${unapproved.join('\n  ')}`,
      `Nothing was run. If you accept that, or know the signer, add --signer ${signer}`,
    );
  }
  const warning = sandboxWarning(own);
  if (warning) observer.warn(warning);
  observer.warn(`Running the project's commands on ${receipt.head.slice(0, 12)} and on its base, with no cache.`);

  const results = factsWithoutFinalChecks(receipt) ?? (await runChecksUncached(repo, request, own, observer.stop));
  return inspect(receipt, masked(withTesterFact(results, receipt.inputs.tester), repo.root, request.project.checks));
}

function inspect(receipt: Receipt, results: readonly CheckResult[]): Inspection[] {
  const { faults, byRules } = differences(receipt, results);
  const revisions = `The receipt follows revision ${revisionOf(receipt)} of the rules, and this Loki revision ${RULES_REVISION}.`;
  const advice = "`loki verify` on its branch gives a receipt by today's rules.";
  const rules: Inspection[] =
    byRules.length > 0 ? [{ id: 'rules', status: 'gap', detail: [revisions, ...byRules, advice].join('\n') }] : [];
  if (faults.length > 0) {
    const versions =
      receipt.loki === VERSION ? [] : [`Loki ${receipt.loki} wrote the receipt, and this is ${VERSION}.`];
    return [{ id: 'rerun', status: 'fail', detail: [...faults, ...versions].join('\n') }, ...rules];
  }
  const what = `${count(receipt.facts.length, 'fact')}, ${count(receipt.requirements.length, 'requirement')}`;
  const detail =
    rules.length > 0
      ? "The project's commands gave the same results. What differs can come from the rules."
      : `${what} and the headline came out the same.`;
  return [{ id: 'rerun', status: 'pass', detail }, ...rules];
}

/** The facts of a run that never reached its final checks. Null if the run did reach them. */
export function factsWithoutFinalChecks({ facts, tasks, head }: Receipt): CheckResult[] | null {
  if (facts.length === 0) return [];
  return tasks.some(({ origin, commit }) => origin === 'pin' && commit === head) ? [ONLY_PINNED] : null;
}

/**
 * Runs the checks with an empty dependency cache that is deleted afterwards, so nothing from an earlier run is used.
 */
async function runChecksUncached(
  repo: Repo,
  request: CheckRequest,
  own: Config,
  stop: AbortSignal,
): Promise<CheckResult[]> {
  try {
    const results = await withScratch(repo.root, 'rerun', (scratch) => {
      const config = { ...own, checks: request.project.checks };
      const workspace = workspaceIn(repo, config, scratch, path.join(scratch.work, 'cache'), request.checker?.command);
      return runChecks(request, workspace, new PassCache(), stop);
    });
    stop.throwIfAborted();
    return results;
  } catch (error) {
    if (!stop.aborted) throw error;
    throw new LokiError(
      'The rerun was stopped before it ended.',
      'Run the same command to start it again.',
      EXIT.waiting,
    );
  }
}
