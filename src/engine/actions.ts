import type { Environment, Performed } from '../core/operation.ts';
import { visitOf } from '../core/phases.ts';
import { type RunState, tipOf } from '../core/state.ts';
import { Halt } from './control.ts';
import { askPerson, type Run } from './run.ts';

/** Names one go at the current phase's commands. Only a person brings another. */
export function roundOf(state: RunState): string {
  const phase = state.phase ?? '';
  const retries = state.questions.filter(
    (question) => question.kind === 'gate' && question.phase === phase && question.answer?.choice === 'retry',
  );
  return `${phase}/${visitOf(state, phase).n}.${retries.length}`;
}

export const perform = (
  { state, operator, control }: Run,
  command: string,
  environment: Environment,
): Promise<Performed> => operator({ command, commit: tipOf(state), environment }, control.signal);

/** Something that only looks, and so may be done again after a crash. */
export async function observe(
  run: Run,
  name: string,
  command: string,
  look: () => Promise<Performed>,
): Promise<Performed> {
  const key = `${roundOf(run.state)}/${name}`;
  const known = run.state.actions.get(key)?.result;
  if (known) return known;
  run.control.signal.throwIfAborted();
  run.journal.record({ type: 'action.started', key, command: run.mask(command) });
  const result = await look();
  run.journal.record({ type: 'action.finished', key, ...result });
  return result;
}

/** A command with an outside effect. If Loki ended while it ran, a person says what became of it. */
export function deploy(run: Run, name: string, command: string, environment: Environment): Promise<Performed> {
  const key = `${roundOf(run.state)}/${name}`;
  const action = run.state.actions.get(key);
  if (action && !action.result) {
    const text = `Loki ended while the ${name} command ran, so it does not know the outcome. It may even be running still: ${run.mask(command)}`;
    const { id, answer } = askPerson(run, `unknown/${key}/${action.starts}`, { kind: 'unknown', action: key }, text);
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
  return observe(run, name, command, () => perform(run, command, environment));
}
