import type { Run } from './run.ts';

/** Closes the calls that a crash or a fault left open, and keeps what they had done. */
export async function closeOpenCalls({
  journal,
  executor,
  kit,
}: Pick<Run, 'journal' | 'executor' | 'kit'>): Promise<void> {
  for (const { id, from, persona } of journal.state.calls.filter(({ result }) => !result)) {
    const result = await executor.salvage({ id, from, writes: kit.persona(persona).scope !== 'read' });
    journal.record({ type: 'call.finished', id, ...result, isSalvaged: true });
  }
}
