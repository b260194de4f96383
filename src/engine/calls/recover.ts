import { scopeAt } from '../../core/config/persona.ts';
import { personaOf } from '../../core/run/state.ts';
import type { Run } from '../run.ts';
import { priced } from './cost.ts';

type Recovery = Pick<Run, 'state' | 'journal' | 'executor' | 'priceOf'> & { control: { signal: AbortSignal } };

/** Closes the calls that a crash or a fault left open, and keeps what they had done. */
export async function closeOpenCalls(run: Recovery): Promise<void> {
  const { state, journal, executor, control } = run;
  const closing = state.calls
    .filter(({ result }) => !result)
    .map(async ({ id, from, firstCall, step, persona, model }) => {
      const writes = scopeAt(step, personaOf(state, persona)) !== 'read';
      const result = await executor.salvage({ id, from, firstCall, writes }, control.signal);
      journal.record({ type: 'call.finished', id, ...(await priced(run, model, result)), isSalvaged: true });
    });
  // Let all of them settle before throwing, so that none writes to the journal after the run has ended.
  await Promise.allSettled(closing);
  await Promise.all(closing);
}
