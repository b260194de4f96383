import type { RunState } from '../core/state.ts';
import { count, dollars } from '../core/text.ts';
import { Halt } from './control.ts';
import { describePlan } from './describe-plan.ts';
import { askPerson, type Run } from './run.ts';

/** Shows the plan and its caps, and waits for a yes. */
export async function quote(run: Run): Promise<void> {
  const question = askPerson(run, 'quote', { kind: 'quote' }, `${describePlan(run.state)}\n${describeCaps(run.state)}`);
  if (!question.answer && run.acceptsQuote) {
    run.journal.record({ type: 'question.answered', id: question.id, choice: 'yes', note: '--yes' });
  }
  if (!question.answer) throw new Halt({ reason: 'waiting', detail: 'The plan waits for your yes.' });
  if (question.answer.choice === 'no')
    throw new Halt({ reason: 'blocked', detail: 'The plan was declined, so nothing was built.' });
}

function describeCaps({ limits: { budget, calls, hours } }: RunState): string {
  return `It stops at ${dollars(budget)}, ${count(calls, 'agent call')} or ${count(hours, 'hour')}.`;
}
