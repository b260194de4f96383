// What Loki puts into an agent's worktree besides the commit's files. None of it is committed.
import fs from 'node:fs';
import path from 'node:path';
import type { AgentConfig } from '../../core/config/agent-config.ts';
import { leavesRepository } from '../../core/paths.ts';
import type { Spec } from '../../core/planning/spec.ts';
import { SPEC_COPY } from '../../core/planning/spec-paths.ts';
import { shellQuote } from '../../core/text.ts';
import { filesOfSkill } from '../../memory/skill-files.ts';
import { loadSkills, skillCopy } from '../../memory/skills.ts';
import { writeFile } from '../../system/files.ts';
import type { Listing, Repo } from '../../system/git/repo.ts';
import type { Checkout } from '../../workspace/checkout.ts';

/** Writes a file, unless git tracks it or one of its parent names. Such a parent may be a link that leads out. */
function place(folder: string, tracked: Listing, file: string, content: string | Buffer): boolean {
  const parts = file.split('/');
  if (parts.some((_, index) => tracked.has(parts.slice(0, index + 1).join('/')))) return false;
  writeFile(path.join(folder, file), content);
  return true;
}

/**
 * A prompt holds only part of a long spec, and the commit may hold an older one or none. Returns true if git will see a
 * new file.
 */
export function placeSpec(folder: string, tracked: Listing, { source, text }: Pick<Spec, 'source' | 'text'>): boolean {
  place(folder, tracked, SPEC_COPY, text);
  return source !== null && !leavesRepository(source) && place(folder, tracked, source, text);
}

/**
 * Writes the script that gives an agent's shell the project's own tools, such as those in `.venv/bin`. The agent's program
 * does not get them itself, as it must not start the project's `node` or `python` in place of its own.
 */
export function placeShellSettings(checkout: Checkout, tracked: Listing): void {
  const lines = Object.entries(checkout.toolVariables()).map(
    ([name, value = '']) => `export ${name}=${shellQuote(value)}\n`,
  );
  place(checkout.folder, tracked, '.loki/env.sh', lines.join(''));
}

/** Copies each skill with its scripts and references, so that any agent can read the one that it needs. */
export async function placeSkills(
  folder: string,
  tracked: Listing,
  from: { repo: Repo; commit: string; readers: readonly AgentConfig[] },
): Promise<void> {
  for (const skill of (await loadSkills(from, from.readers)).skills) {
    for (const { name, content, isProgram } of await filesOfSkill(skill, from)) {
      const file = path.join(path.dirname(skillCopy(skill)), name);
      if (place(folder, tracked, file, content) && isProgram) fs.chmodSync(path.join(folder, file), 0o755);
    }
  }
}
