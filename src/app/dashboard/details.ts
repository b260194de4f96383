// Reads the logs, diffs and documents that the dashboard shows beside the journal. A name in a request is only used to
// look up a record in the run's state. File paths and commits always come from that record.

import fs from 'node:fs';
import path from 'node:path';
import { agentOf } from '../../core/agents/route.ts';
import { artifactsIn } from '../../core/product/product.ts';
import { type Attempt, attemptsOf, lastResults, openQuestions } from '../../core/run/state.ts';
import { activityOf } from '../../report/dashboard/activity.ts';
import { type ReceiptView, receiptViewOf } from '../../report/dashboard/receipt.ts';
import {
  type CallView,
  callSummaryOf,
  type Diff,
  type QuestionDocument,
  type TaskView,
  taskViewOf,
} from '../../report/dashboard/task.ts';
import { readFrom } from '../../system/file-range.ts';
import { readIfExists } from '../../system/files.ts';
import { readablePatch } from '../../system/git/patch.ts';
import { projectMask } from '../../workspace/secrets/project-mask.ts';
import { pendingApproval } from '../commands/approve.ts';
import { showReceipt, signerOfShown } from '../receipts/index.ts';
import { screenshotUrl } from '../receipts/screenshots.ts';
import type { FollowedRun } from './follow.ts';
import { NotFoundError } from './run-catalog.ts';

const MAX_LOG_BYTES = 1_000_000;
const MAX_PATCH_CHARACTERS = 300_000;

export function known<T>(found: T | undefined, { run }: FollowedRun, what: string): T {
  if (found !== undefined) return found;
  throw new NotFoundError(`Run ${run.id} has no ${what}.`, "Go back to the run's page, which shows it as it is now.");
}

export const taskDetails = (followed: FollowedRun, id: string): TaskView =>
  taskViewOf(followed.state, known(followed.state.tasks.get(id), followed, `task "${id}"`));

export function callDetails(followed: FollowedRun, wanted: string): CallView {
  const { run, state } = followed;
  const found = state.calls.find(({ id }) => String(id) === wanted);
  const call = known(found, followed, `call "${wanted}"`);
  const stem = path.join(run.paths.logs, `call-${call.id}`);
  const log = `${stem}.log`;
  const size = fs.statSync(log, { throwIfNoEntry: false })?.size ?? 0;
  const isCut = size > MAX_LOG_BYTES;
  const tail = size > 0 ? readFrom(log, -MAX_LOG_BYTES).toString() : '';
  return {
    ...callSummaryOf(state, call),
    prompt: readIfExists(`${stem}.prompt.md`),
    activity: activityOf(agentOf(state, call).type, isCut ? tail.slice(tail.indexOf('\n') + 1) : tail),
    isCut,
    log: path.relative(run.root, log),
  };
}

export function finishedAttempt(followed: FollowedRun, task: string, wanted: string): Attempt {
  const found = attemptsOf(followed.state, { id: task }).find(({ n }) => String(n) === wanted);
  return known(found, followed, `finished attempt "${wanted}" of "${task}"`);
}

/** All that an attempt would add to the run's branch. */
export async function diffOf(followed: FollowedRun, task: string, wanted: string): Promise<Diff> {
  const { run, state } = followed;
  const { onto, commit } = finishedAttempt(followed, task, wanted);
  const repo = await followed.repo();
  const mask = projectMask(run.root, state.manifest.config.checks, state.originalSpec.text);
  // More is read than is shown, so that a secret at the edge is still whole when it is masked.
  const patch = mask.text(await readablePatch(repo, onto, commit, { maxBytes: 5 * MAX_PATCH_CHARACTERS }));
  return { patch: patch.slice(0, MAX_PATCH_CHARACTERS), isCut: patch.length > MAX_PATCH_CHARACTERS };
}

/** What a person must read to settle an open question. */
export async function documentsOf(followed: FollowedRun, wanted: string): Promise<QuestionDocument[]> {
  const { run, state } = followed;
  const found = openQuestions(state).find(({ id }) => id === wanted);
  const question = known(found, followed, `open question "${wanted}"`);
  if (question.kind === 'approval') return (await pendingApproval(run.root, run.id, question.id)).documents;
  return question.kind === 'delegation' ? [{ path: 'To paste into the chat', text: question.payload }] : [];
}

export function receiptOfRun({ run }: FollowedRun): ReceiptView {
  const receipt = showReceipt(run.root, run.id);
  // A receipt that had to be rebuilt from the journal is unsigned, and the view says so.
  return receiptViewOf(receipt, signerOfShown(receipt));
}

export function screenshotOf(followed: FollowedRun, hash: string): { url: string } {
  const picture = artifactsIn(lastResults(followed.state)).find(({ sha256 }) => sha256 === hash);
  const url = picture && screenshotUrl(followed.run.paths.folder, picture);
  return { url: known(url ?? undefined, followed, 'such screenshot') };
}
