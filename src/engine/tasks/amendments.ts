import type { AmendmentRequest } from '../../core/agents/replies.ts';
import { overlap } from '../../core/paths.ts';
import { NO_CHANGE, ruleOn } from '../../core/planning/amend.ts';
import { projectOf } from '../../core/planning/claims.ts';
import type { AttemptStart } from '../../core/run/events.ts';
import type { RunState } from '../../core/run/state.ts';
import { loopId, personaOf, type TaskState, tasksWith } from '../../core/run/state.ts';
import { listSome } from '../../core/text.ts';
import { bullets } from '../prompts.ts';
import { askPerson, type Run } from '../run.ts';

export interface Requested {
  /** What only a person may grant. */
  forPerson: AmendmentRequest | null;
  /** What could not be granted yet, in words for the builder. */
  refusals: string[];
}

/** Grants and records the parts of a builder's amendment that need no person. */
export async function amendByRule(
  run: Run,
  task: TaskState,
  change: AmendmentRequest | undefined,
  onto: string,
  commit: string,
): Promise<Requested> {
  const [existing, changed] = await Promise.all([run.repo.list(onto), run.repo.changed(onto, commit)]);
  const held = tasksWith(run.state, 'running').flatMap((other) => (other === task ? [] : other.paths));
  const isTestsOnly = personaOf(run.state, task.persona).scope === 'tests';
  const ruling = ruleOn(change ?? NO_CHANGE, {
    paths: task.paths,
    held,
    existing: new Set(existing.keys()),
    changed,
    commands: judgingCommands(run.state),
    isTestsOnly,
  });
  const needed = ruling.held.filter((file) => changed.includes(file));
  if (await waitForHeldFiles(run, task, needed)) return amendByRule(run, task, change, onto, commit);
  if (ruling.granted.length > 0) {
    const reason = change?.reason || (change ? 'no reason was given' : 'the lockfile follows its manifest');
    run.journal.record({
      type: 'task.amended',
      task: task.id,
      by: 'rule',
      ...NO_CHANGE,
      paths: ruling.granted,
      reason,
    });
  }
  const refusals =
    ruling.held.length > 0 ? [`Another running task holds ${listSome(ruling.held)}. Do without, or ask again.`] : [];
  return { forPerson: ruling.forPerson, refusals };
}

/**
 * Waits until no running task holds these files, and returns whether it had to wait. Waiting is free, while a refusal
 * costs an attempt. A task that is itself waiting is ignored, which prevents a deadlock.
 */
async function waitForHeldFiles({ state, control }: Run, task: TaskState, files: readonly string[]): Promise<boolean> {
  const isHeld = (): boolean =>
    tasksWith(state, 'running').some(
      (other) => other !== task && control.atWork.has(other.id) && overlap(files, other.paths),
    );
  if (!isHeld()) return false;
  control.atWork.delete(task.id);
  while (isHeld()) {
    control.proceed();
    await control.changed();
  }
  control.atWork.add(task.id);
  return true;
}

export function judgingCommands(state: RunState): string[] {
  const { commands, plannedCommands } = projectOf(state);
  const proofs = state.plan?.requirements.map(({ command }) => command) ?? [];
  return [...Object.values({ ...plannedCommands, ...commands }), ...proofs, state.plan?.verification].flatMap(
    (line) => line || [],
  );
}

/** Asks a person for the parts of an amendment that no rule grants. Returns true until they have answered. */
export function awaitsPerson(run: Run, task: TaskState, attempt: AttemptStart, change: AmendmentRequest): boolean {
  const asks = [
    ...change.paths.map((path) => `write ${path}`),
    ...change.changesTests.map((test) => `change the protected test or setting ${test}`),
    ...change.acceptance.map((criterion) => `be judged by this in place of its criteria: ${criterion}`),
    ...Object.entries(change.commands).map(([name, line]) => `make the ${name} command: ${line}`),
  ];
  const text = `${task.id} (${task.title}) asks to:\n${bullets(asks)}\nIts reason: ${change.reason || 'none given'}`;
  return !askPerson(
    run,
    `${loopId(task.id)}/amendment/${attempt.n}`,
    { kind: 'amendment', task: task.id, change },
    text,
  ).answer;
}
