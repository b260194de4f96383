import type { DeployAction, DeployEnvironment, DeployResult } from '../../core/config/deploy.ts';
import { approvalsOf } from '../../core/lifecycle/approval.ts';
import { passOf, phaseNamed } from '../../core/lifecycle/phases.ts';
import { allQuestions, type RunState, tipOf } from '../../core/run/state.ts';
import { unique } from '../../core/text.ts';
import { Halt } from '../control.ts';
import { askPerson, type Run } from '../run.ts';

/**
 * The idempotency key for this phase's commands. It changes when the approved code or the phase's settings change, or a
 * person answers a failed gate. For SLO measurements it changes on every pass through the phase.
 */
export function actionKeyOf(state: RunState): string {
  const phase = phaseNamed(state, state.phase ?? '');
  const retries = allQuestions(state).filter(
    ({ kind, phase: name, answer }) => kind === 'gate' && name === phase.name && answer,
  );
  const subject = phase.does.includes('measure') ? passOf(state, phase.name).n : releaseOf(state, phase.name);
  const changes = state.deployChanges.filter((name) => name === phase.name);
  return `${phase.name}/${subject}.${retries.length + changes.length}`;
}

/**
 * Identifies a release by the hash of the approved product. Deploying that product again after another one counts as a
 * new release.
 */
function releaseOf(state: RunState, phase: string): string {
  const product = String(
    approvalsOf(state)
      .findLast((approval) => approval.product)
      ?.product?.slice(0, 12),
  );
  const keys = [...state.actions.keys()].filter((key) => key.startsWith(`${phase}/`));
  const releases = unique(keys.map((key) => key.slice(phase.length + 1).replace(/\..*/, '')));
  const own = releases.filter((release) => release.startsWith(product));
  if (own.length === 0) return product;
  return own.at(-1) === releases.at(-1) ? String(own.at(-1)) : `${product}~${own.length}`;
}

export const runDeployCommand = (
  { state, operator, control }: Run,
  command: string,
  environment: DeployEnvironment,
): Promise<DeployResult> => operator({ command, commit: tipOf(state), environment }, control.signal);

/** The record of one of this phase's commands, if it has been started. */
export const actionNamed = (state: RunState, name: string): DeployAction | undefined =>
  state.actions.get(`${actionKeyOf(state)}/${name}`);

/** Runs a command, and records its result in place of any earlier one. */
export async function runAndRecord(
  run: Run,
  name: string,
  command: string,
  execute: () => Promise<DeployResult>,
): Promise<DeployResult> {
  const key = `${actionKeyOf(run.state)}/${name}`;
  run.control.signal.throwIfAborted();
  run.journal.record({ type: 'action.started', key, command: run.mask(command) });
  const result = await execute();
  run.journal.record({ type: 'action.finished', key, ...result });
  return result;
}

/**
 * Returns a command's recorded result, or else runs it. After a crash it runs again, so `deploy` guards the commands
 * that have side effects.
 */
export const runOnce: typeof runAndRecord = async (run, name, command, execute) =>
  actionNamed(run.state, name)?.result ?? runAndRecord(run, name, command, execute);

/**
 * Runs a command with side effects. It does not start while the outcome of an earlier one is unknown. After a pause,
 * only a rollback starts.
 */
export function deploy(
  run: Run,
  name: DeployEnvironment | 'rollback',
  command: string,
  environment: DeployEnvironment,
): Promise<DeployResult> {
  for (const [key, { starts, result }] of run.state.actions)
    if (!result && /\/(staging|canary|production|rollback)$/.test(key)) askOutcome(run, key, starts);
  const isDone = actionNamed(run.state, name)?.result;
  if (!isDone && name !== 'rollback') run.control.proceed();
  return runOnce(run, name, command, () => runDeployCommand(run, command, environment));
}

function askOutcome(run: Run, key: string, starts: number): void {
  const name = key.split('/').at(-1);
  const text = `Loki ended while the ${name} command ran, so it does not know the outcome. The command may even be running still.`;
  const { id, answer } = askPerson(run, `unknown/${key}/${starts}`, { kind: 'unknown', action: key }, text);
  if (!answer)
    throw new Halt({
      reason: 'waiting',
      detail: `The outcome of the ${name} command is unknown, and it is not run again unasked.`,
    });
  if (answer.choice !== 'retry')
    run.journal.record({
      type: 'action.finished',
      key,
      exitCode: answer.choice === 'done' ? 0 : 1,
      output: `A person gave this outcome, in ${id}.`,
    });
}
