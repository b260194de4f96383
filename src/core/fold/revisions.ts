// The part of `fold` that follows a person's change requests.

import type { Phase } from '../config/playbook.ts';
import { required } from '../errors.ts';
import { currentRound } from '../product/tester.ts';
import { openFindings } from '../review/review.ts';
import type { Intake, Revision } from '../revision/request.ts';
import { usedCalls } from '../run/limits.ts';
import type { Answer } from '../run/question.ts';
import {
  allQuestions,
  isEssential,
  openQuestions,
  type QuestionState,
  type RunState,
  tasksWith,
  tipOf,
} from '../run/state.ts';
import { unique } from '../text.ts';
import { markUnfinished, restorableParts, withdraw } from './phases.ts';
import { findingIn, settleFinding } from './review.ts';
import { addTasks, unblock } from './tasks.ts';

/** Sends the run back to its plan. Each phase then does only what the revision leaves to do. */
export function beginRevision(state: RunState, revision: Revision): void {
  const { text, key, findings, intake, settings, pin, onlyAgents } = revision;
  const from = tipOf(state);
  if (intake) takeIn(state, intake);
  if (intake || findings?.choice === 'retry') {
    const tried = currentRound(state);
    state.revision++;
    // A merge or a fix brings no new behaviour, so the tester's work still stands. A person's commits may.
    if (tried && !intake?.paths.length) tried.revision = state.revision;
  }
  const isMoot = (question: QuestionState): boolean =>
    question.kind === 'limit' || (question.kind === 'finding' && Boolean(findings?.ids.includes(question.finding)));
  withdraw(state, (question) => !question.answer && isMoot(question));
  if (findings)
    for (const id of findings.ids) settleFinding(Object.assign(findingIn(state, id), { status: 'open' }), findings);
  // What is done without a plan cannot be undone by declining one.
  if (intake || findings) state.beforeRequest = null;
  if (text) makeRoomForPlan(state);

  state.requests.push({
    text,
    key,
    ...(findings && { findings }),
    from,
    isPlanned: !text,
    wasApplied: state.applied !== null,
  });
  state.manifest = { ...state.manifest, ...settings };
  if (pin !== undefined) state.pin = pin;
  if (onlyAgents) state.onlyAgents = onlyAgents;
  reopenPhases(state, Boolean(text));
  Object.assign(state, { applied: null, verdict: null });
  if (state.ending) state.ending = { reason: 'paused', detail: 'A revision is to be done.' };
}

function takeIn(state: RunState, { commit, base, paths, changesTests, task }: Intake): void {
  if (base !== state.manifest.base) {
    state.manifest = { ...state.manifest, base };
    const baselines = state.manifest.playbook.phases.filter(({ does }) => does.includes('baseline'));
    state.finishedPhases = state.finishedPhases.filter((name) => !baselines.some((phase) => phase.name === name));
  }
  state.tips.push(commit);
  state.byPerson = {
    paths: unique([...state.byPerson.paths, ...paths]),
    changesTests: unique([...state.byPerson.changesTests, ...changesTests]),
  };
  // The person may have done by hand what a task was blocked on. A merge is done only if no conflict was passed over.
  for (const stuck of paths.length > 0 ? tasksWith(state, 'blocked', 'skipped') : []) {
    const isMerge = stuck.origin === 'merge';
    if (isMerge || (stuck.status === 'blocked' && isEssential(stuck))) unblock(state, stuck);
    if (isMerge && stuck.references?.every((file) => paths.includes(file))) state.tasks.delete(stuck.id);
  }
  if (task) addTasks(state, [task]);
}

/** The request answers whatever the run was waiting for. All of that is kept, in case the person declines the new plan. */
function makeRoomForPlan(state: RunState): void {
  const waiting = openQuestions(state).filter(({ kind }) => ['escalation', 'finding', 'streak'].includes(kind));
  state.beforeRequest ??= {
    parts: null,
    agreed: state.manifest.playbook.phases
      .filter((phase) => onlyAsks(phase) && state.finishedPhases.includes(phase.name))
      .map(({ name }) => name),
    requests: state.requests.length,
    asked: allQuestions(state).length,
    waiting: waiting.map(({ id }) => id),
  };
  withdraw(state, (question) => waiting.includes(question));
}

/** Called just before the plan for the requests is adopted. Open findings then get fresh attempts, like blocked tasks. */
export function planRequests(state: RunState): void {
  if (state.beforeRequest) state.beforeRequest.parts ??= restorableParts(state);
  for (const request of state.requests) request.isPlanned = true;
  state.failedInARow = 0;
  for (const finding of openFindings(state)) finding.task = null;
}

/** A revision may use as much again as the run could at its start. */
export function renewLimits(state: RunState, budget: number | undefined): void {
  const usual = state.manifest.config.limits;
  const hundredths = (amount: number): number => Math.round(amount * 100) / 100;
  state.limits = {
    budget: hundredths(state.spentUsd + (budget ?? usual.budget)),
    calls: usedCalls(state) + usual.calls,
    hours: hundredths(state.activeMs / 3_600_000 + usual.hours),
  };
}

const onlyAsks = ({ does }: Phase): boolean => does.every((action) => action === 'quote' || action === 'consent');

/** Only a new plan needs a new quote and a new consent. */
function reopenPhases(state: RunState, hasNewPlan: boolean): void {
  const { phases } = state.manifest.playbook;
  const again = phases
    .slice(phases.findIndex(({ does }) => does.includes('plan')))
    .filter((phase) => hasNewPlan || !onlyAsks(phase));
  markUnfinished(
    state,
    again.map(({ name }) => name),
  );
}

/** What an answer does to the change requests: it makes one, or gives up those that nothing was built for. */
export function followAnswer(state: RunState, question: QuestionState, { choice, note }: Answer): void {
  const earlier = [...(state.beforeRequest?.parts?.tasks.values() ?? [])];
  // Declining the plan of a run that has built nothing ends the run instead.
  const hasBuilt = earlier.some(({ origin, status }) => origin === 'plan' && status !== 'pending');
  const isDeclined = (question.kind === 'quote' || question.kind === 'behaviour') && choice === 'no' && hasBuilt;
  const isUnplanned = state.beforeRequest && state.requests.some(({ isPlanned }) => !isPlanned);
  const isSkipped = question.kind === 'escalation' && question.canWithdraw && choice === 'skip' && isUnplanned;
  if (choice === 'change') beginRevision(state, { text: note });
  if (isDeclined || isSkipped) withdrawRequests(state);
}

/** Puts the plan, the tasks and the open questions back as they were. */
function withdrawRequests(state: RunState): void {
  const { parts, agreed, requests, asked, waiting } = required(state.beforeRequest, 'the state before the request');
  withdraw(state, ({ id, answer, kind }) => Number(id.slice(1)) > asked && !(answer && kind === 'sandbox'));
  Object.assign(state, structuredClone(parts), { beforeRequest: null, verdict: null });
  for (const request of state.requests.slice(requests)) Object.assign(request, { text: '', isPlanned: true });
  state.questions.push(...state.withdrawn.filter(({ id }) => waiting.includes(id)));
  state.withdrawn = state.withdrawn.filter(({ id }) => !waiting.includes(id));
  reopenPhases(state, false);
  state.finishedPhases = unique([...state.finishedPhases, ...agreed]);
  if (state.ending)
    state.ending = { reason: 'paused', detail: 'The change request was given up, and nothing was built for it.' };
}
