import fs from 'node:fs';
import path from 'node:path';
import { LokiError } from '../core/errors.ts';
import { openQuestions, type RunState } from '../core/state.ts';
import type { Journal } from '../journal/journal.ts';
import type { Repo } from '../system/repo.ts';
import { readText } from '../system/text-file.ts';

/** A run builds the spec that it froze. Returns the warning that an edit since then calls for; throws if the edit makes the quote stale. */
function specDrift(root: string, state: RunState): string | null {
  const { source, text } = state.charter.spec;
  const file = source && path.resolve(root, source);
  if (!file || !fs.existsSync(file) || readText(file, source).trim() === text.trim()) return null;
  if (openQuestions(state).some(({ kind }) => kind === 'quote')) {
    throw new LokiError(
      `${source} has changed since it was planned, so the quote is for an older spec.`,
      `Run \`loki start ${source}\`, or undo the edit.`,
    );
  }
  return `${source} has changed since this run started. The run goes on with the spec as it was.`;
}

export async function followSpec(
  repo: Repo,
  { state }: Journal,
  watcher: Record<'warn' | 'inform', (text: string) => void>,
): Promise<void> {
  const drift = state.ending?.reason !== 'finished' && specDrift(repo.root, state);
  if (drift) watcher.warn(drift);
}
