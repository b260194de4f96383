import { UNKNOWN_USAGE } from '../core/agent.ts';
import type { Run } from './run.ts';

/** Closes the calls that a crash or a fault left open, and keeps what they had written. */
export async function closeOpenCalls({
  journal,
  executor,
  kit,
}: Pick<Run, 'journal' | 'executor' | 'kit'>): Promise<void> {
  for (const { id, from, persona } of journal.state.calls.filter(({ result }) => !result)) {
    const work = kit.persona(persona).scope === 'read' ? null : await executor.salvage(id, from);
    const detail = 'Loki ended during this call.';
    journal.record({
      type: 'call.finished',
      id,
      outcome: 'interrupted',
      reply: null,
      detail,
      model: null,
      usage: UNKNOWN_USAGE,
      work,
    });
  }
}
