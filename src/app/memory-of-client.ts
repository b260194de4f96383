import { LokiError } from '../core/errors.ts';
import type { Memory } from '../core/memory.ts';
import { named } from '../memory/entry.ts';
import { Store } from '../memory/store.ts';
import { secretsIn } from './memory-scrub.ts';
import { prepareStore } from './repository.ts';

/** Keeps a note that a model in an MCP client wrote. */
export async function addClientNote(
  root: string,
  note: Pick<Memory, 'text' | 'kind' | 'warning'>,
): Promise<{ id: string; isNew: boolean }> {
  if ((await secretsIn([note.text])).length > 0)
    throw new LokiError(
      'The note seems to hold a secret, and notes go into prompts.',
      'Name its variable instead of its value.',
    );
  const entry = named({ ...note, about: '', paths: [], source: { isClient: true }, created: new Date().toISOString() });
  prepareStore(root);
  return { id: entry.id, isNew: new Store(root).add(entry) };
}
