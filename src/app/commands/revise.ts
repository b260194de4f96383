import { isDeepStrictEqual } from 'node:util';
import { LokiError } from '../../core/errors.ts';
import type { ChangeRequest, Intake } from '../../core/revision/request.ts';
import { objectionToRevising } from '../../core/revision/revisable.ts';
import { openQuestions, type RunState } from '../../core/run/state.ts';
import { keepReceipt } from '../receipts/earlier.ts';
import { intakeFor, refuseCheckedOut } from '../revision/intake.ts';
import { readRequest, refuseUnknownFindings } from '../revision/read-request.ts';
import { settingsFrom } from '../revision/settings.ts';
import { type Result, type RunObserver, resume } from '../runs/session.ts';
import type { StartOptions } from './start.ts';

export interface ReviseOptions extends Omit<StartOptions, 'base'> {
  run?: string;
  /** A branch or commit to merge in. It becomes the run's base. */
  merge?: string;
  /** The request names findings and a reason, and they are accepted as they are. */
  waive?: boolean;
  /** If the run already has a revision with this key, that one goes on. */
  key?: string;
}

/** More work on a run's branch. `typed` is what to change, or the ids of findings to fix, or empty. */
export function revise(cwd: string, typed: string, options: ReviseOptions, observer: RunObserver): Promise<Result> {
  return resume(cwd, options.run, options.yes ?? false, observer, async (repo, journal) => {
    const { state } = journal;
    if (options.key !== undefined && state.requests.some(({ key }) => key === options.key)) return;
    const objection = objectionToRevising(state);
    if (objection) throw new LokiError(`Run ${state.manifest.run} ${objection.why}.`, objection.remedy);
    const request = { ...readRequest(state, typed, options.waive ?? false), key: options.key };
    const settings = await settingsFrom(repo, state, cwd, options, observer);
    if (!options.waive) await refuseCheckedOut(repo, state);
    const intake = await intakeFor(repo, journal, options.merge);
    if (!intake && isUnderWay(state, request))
      return observer.inform('That revision has begun already, so it goes on.');
    refuseUnknownFindings(state, request.findings?.ids ?? []);
    refuseOutOfTurn(state, request, intake);
    if (!intake && !request.text && !request.findings) {
      if (options.merge) return observer.inform(`${state.manifest.branch} holds ${options.merge} already.`);
      throw new LokiError(
        `Nothing was asked for, and ${state.manifest.branch} has no new commits.`,
        'Say what to change: loki revise "Rename the option to timeoutMs"',
      );
    }
    if (state.applied && !(await repo.isAncestor(state.applied.into, state.applied.commit)))
      observer.warn(
        `${state.applied.into} has moved since the run was applied. The revision builds on the run's branch.`,
      );
    keepReceipt(journal);
    journal.record({ type: 'run.revised', ...request, ...settings, ...(intake && { intake }) });
  });
}

/** Some questions must be settled first, as the request would leave them without an answer that makes sense. */
function refuseOutOfTurn(state: RunState, { text, findings }: ChangeRequest, intake: Intake | null): void {
  const first = openQuestions(state).find((question) => {
    if (question.kind === 'quote' || question.kind === 'behaviour') return state.beforeRequest && (findings || intake);
    const task = question.kind === 'escalation' && state.tasks.get(question.task ?? '');
    return task && task.origin === 'merge' && text && !intake;
  });
  if (!first) return;
  const about = first.kind === 'escalation' ? 'the conflicts of the last merge' : 'the plan of the last revision';
  throw new LokiError(
    `${first.id} waits for your answer about ${about}.`,
    'Settle that first. `loki why` shows the choices.',
  );
}

/** After a crash or a stop, the same command again carries that revision on. */
function isUnderWay({ requests, ending }: RunState, { text, findings, key }: ChangeRequest): boolean {
  const last = requests.at(-1);
  const hasEnded = ending?.reason === 'finished' || ending?.reason === 'blocked';
  return !hasEnded && key === undefined && last?.text === text && isDeepStrictEqual(last.findings, findings);
}
