import type { Project } from '../core/checks/check.ts';
import type { CommandName } from '../core/config/config.ts';
import type { Repo } from '../system/git/repo.ts';
import { detectCommands } from './detect.ts';

export interface Command {
  line: string;
  source: 'config' | 'plan' | 'files';
}

/**
 * The command for one step in one tree, or null if it has none. The config comes first, then the base's
 * own files; the plan only fills in what both lack. Set-up follows each tree's own lockfile.
 */
export async function commandFor(
  repo: Repo,
  project: Project,
  tree: string,
  name: CommandName,
): Promise<Command | null> {
  const configured = project.commands[name];
  if (configured !== undefined) return configured ? { line: configured, source: 'config' } : null;
  const [own, base] = await Promise.all([
    detectCommands(repo, tree, project.folder),
    detectCommands(repo, project.base, project.folder),
  ]);
  const planned = project.plannedCommands[name];
  if (planned && !(name === 'setup' ? own : base)[name]) return { line: planned, source: 'plan' };
  return own[name] ? { line: own[name], source: 'files' } : null;
}
