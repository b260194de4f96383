import { hasAction, isGoverned } from '../config/playbook-traits.ts';
import type { RunState } from '../run/state.ts';

/** Why `loki revise` refuses a run, or null if it takes it. `why` completes "Run ID …". */
export function objectionToRevising({ manifest, plan }: RunState): { why: string; remedy: string } | null {
  const { run, given, checker, playbook } = manifest;
  const startOnBranch = `loki start "…" --base loki/${run}`;
  if (given) return { why: 'only verified a branch', remedy: 'To have work done on that branch, use `loki start`.' };
  if (checker || !hasAction(playbook, 'plan'))
    return { why: 'has no plan to revise', remedy: `Build on its branch: ${startOnBranch}` };
  if (isGoverned(playbook))
    return {
      why: 'follows approved documents, which a request would bypass',
      remedy: `Send a phase back with \`loki reject\`, edit the spec and resume, or build on it: ${startOnBranch}`,
    };
  if (!plan)
    return {
      why: 'has no plan yet',
      remedy: '`loki why` says what it waits for, and `loki steer` gives its planner a note.',
    };
  return null;
}

export const canRevise = (state: RunState): boolean => objectionToRevising(state) === null;
