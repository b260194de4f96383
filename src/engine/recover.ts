import { scopeAt } from '../core/persona.ts';
import { personaOf } from '../core/state.ts';
import { priced } from './dispatch.ts';
import type { Run } from './run.ts';

/** Closes the calls that a crash or a fault left open, and keeps what they had done. */
export async function closeOpenCalls(run: Pick<Run, 'state' | 'journal' | 'executor' | 'priceOf'>): Promise<void> {
  const { state, journal, executor } = run;
  for (const { id, from, step, persona, model } of state.calls.filter(({ result }) => !result)) {
    const result = await executor.salvage({ id, from, writes: scopeAt(step, personaOf(state, persona)) !== 'read' });
    journal.record({ type: 'call.finished', id, ...(await priced(run, model, result)), isSalvaged: true });
  }
}
