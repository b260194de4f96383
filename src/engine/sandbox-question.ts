import { openQuestions } from '../core/run/state.ts';
import { Halt } from './control.ts';
import { askPerson, type Run } from './run.ts';

/** Stops a run whose agents would have no sandbox, until a person accepts that. `--yes` does not. */
export function requireSandboxOrConsent(run: Run): void {
  const { missingSandbox, state } = run;
  if (!missingSandbox) {
    const note = 'A sandbox holds now, or going without one was accepted in another run.';
    for (const { id } of openQuestions(state).filter(({ kind }) => kind === 'sandbox'))
      run.journal.record({ type: 'question.answered', id, choice: 'done', note });
    return;
  }
  const text = [
    `This machine has no sandbox: ${missingSandbox.cause}.`,
    'Without one, agents and their tests can read and change everything that you can, your keys included.',
    `${missingSandbox.remedy} Then run \`loki resume\`.`,
  ].join('\n');
  // If the user said yes before, they have since withdrawn that choice. So ask under a new key.
  const answered = state.questions.filter(({ kind, answer }) => kind === 'sandbox' && answer).length;
  askPerson(run, `sandbox/${answered}`, { kind: 'sandbox' }, text);
  throw new Halt({ reason: 'waiting', detail: 'There is no sandbox, so no agent was started.' });
}
