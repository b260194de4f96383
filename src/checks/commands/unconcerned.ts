import { isLockfile, isManifest, isRuleFile } from '../../core/checks/file-roles.ts';
import { PROJECTS } from '../../toolchains/index.ts';

/** The steps of a shell line that only lead to a tool, or pass on its exit code. */
const PLUMBING = /^$|^cd |^exit\b|^code=/;

/** Whether each step of a command is a tool that Loki knows, and none of them would look at one of these files. */
export function looksAtNone(command: string, files: readonly string[]): boolean {
  if (files.length === 0 || [isRuleFile, isManifest, isLockfile].some((is) => files.some(is))) return false;
  const steps = command.split(/&&|\|\|?|[;\n]/).map((step) => step.replace(/^[({\s]+|[)}\s]+$/g, ''));
  const tools = PROJECTS.flatMap(({ codeCheckers }) => codeCheckers ?? []);
  const unconcerned = tools.filter(({ reads }) => !files.some((file) => reads.test(file)));
  return steps.every((step) => PLUMBING.test(step) || unconcerned.some(({ names }) => names.test(step)));
}
