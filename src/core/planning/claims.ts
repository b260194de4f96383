import { hasClosedNetwork } from '../agents/capabilities.ts';
import type { Claim, Project } from '../checks/check.ts';
import { triedFor } from '../product/tester.ts';
import type { AttemptEnd } from '../run/events.ts';
import type { RunState, TaskState } from '../run/state.ts';

type Evidence = RunState['evidence'];

/**
 * The evidence that a builder's report adds: for the requirements that are due at its task,
 * and for landed ones whose tests it has renamed.
 */
export function evidenceAfter(state: RunState, task: TaskState, report: AttemptEnd['report']): Evidence {
  const named = new Map(Object.entries(report.evidence ?? {}));
  const evidence: Evidence = new Map();
  for (const [id, tests] of named) {
    const landed = state.evidence.get(id);
    if (landed && tests.length > 0 && task.changesTests.length > 0) evidence.set(id, { ...landed, tests });
  }
  for (const id of task.due) {
    evidence.set(id, { tests: named.get(id) ?? [], unchanged: report.unchanged?.includes(id) ?? false });
  }
  return evidence;
}

export function claimsFor(state: RunState, evidence: Evidence, { withTester = false } = {}): Claim[] {
  return (state.plan?.requirements ?? []).flatMap((requirement) => {
    const given = evidence.get(requirement.id);
    const tried = triedFor(state, requirement.id);
    return given ? [{ requirement, ...given, ...(withTester && tried.length > 0 && { tried }) }] : [];
  });
}

export function projectOf(state: RunState): Project {
  const { base, config, folder, given } = state.manifest;
  const commands = { ...config.commands, ...state.amendedCommands };
  return {
    base,
    commands,
    plannedCommands: state.plan?.commands ?? {},
    checks: config.checks,
    ...(config.app !== undefined && { app: config.app }),
    ...(folder && { folder }),
    ...(!given && config.agents.some(hasClosedNetwork) && { hasClosedAgent: true }),
  };
}
