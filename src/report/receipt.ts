import type { CheckResult, Gap, Status } from '../core/check.ts';
import { required } from '../core/errors.ts';
import type { Amendment } from '../core/events.ts';
import type { Plan, Requirement } from '../core/plan.ts';
import { loopId, loopOf, type RunState, type TaskState, tipOf } from '../core/state.ts';
import type { Headline } from '../core/verdict.ts';
import type { Cost } from './format.ts';
import { costOf } from './status.ts';

export const RECEIPT_FORMAT = 1;

export interface Receipt {
  format: typeof RECEIPT_FORMAT;
  loki: string;
  run: string;
  title: string;
  createdAt: string;
  headline: Headline;
  failures: string[];
  /** Assessments that block delivery. */
  blockers: string[];
  branch: string;
  base: string;
  head: string;
  isolation: string;
  facts: CheckResult[];
  assessments: CheckResult[];
  requirements: (Requirement & { status: Status; evidence: string[]; tasks: string[] })[];
  gaps: Gap[];
  setAside: Plan['setAside'];
  tasks: (Pick<TaskState, 'id' | 'title' | 'status' | 'commit'> & { attempts: number })[];
  amendments: Amendment[];
  answers: { question: string; kind: string; choice: string; note: string }[];
  cost: Cost;
  calls: {
    id: number;
    step: string;
    task: string;
    agent: string;
    model: string | null;
    outcome: string;
    usd: number | null;
  }[];
  /** What no receipt can show. */
  limits: string[];
}

export function receiptOf(state: RunState): Receipt {
  const { charter, plan } = state;
  const { headline, failures, blockers, gaps } = required(state.verdict, 'the verdict');
  const results = state.checked?.commit === tipOf(state) ? state.checked.results : [];
  const proofs = new Map(results.flatMap(({ proofs: list = [] }) => list.map((proof) => [proof.requirement, proof])));
  const tasks = [...state.tasks.values()];
  return {
    format: RECEIPT_FORMAT,
    loki: charter.loki,
    run: charter.run,
    title: charter.spec.title,
    createdAt: state.updatedAt,
    headline,
    failures,
    blockers,
    branch: charter.branch,
    base: charter.base,
    head: tipOf(state),
    isolation: 'none: agents and checks ran in separate checkouts, but with no sandbox',
    facts: results.filter(({ kind }) => kind === 'fact'),
    assessments: results.filter(({ kind }) => kind === 'assessment'),
    requirements: (plan?.requirements ?? []).map((requirement) => ({
      ...requirement,
      status: proofs.get(requirement.id)?.status ?? 'fail',
      evidence: proofs.get(requirement.id)?.evidence ?? [],
      tasks: tasks.filter((task) => task.requirements.includes(requirement.id)).map(({ id }) => id),
    })),
    gaps,
    setAside: plan?.setAside ?? [],
    tasks: tasks.map(({ id, title, status, commit }) => ({
      id,
      title,
      status,
      commit,
      attempts: loopOf(state, loopId(id)).attempts.length,
    })),
    amendments: state.amendments,
    answers: state.questions.flatMap(({ id, kind, answer }) => (answer ? [{ question: id, kind, ...answer }] : [])),
    cost: costOf(state),
    calls: state.calls.map(({ id, step, task, agent, result }) => ({
      id,
      step,
      task,
      agent: charter.config.agents[agent]?.type ?? '',
      model: result?.model ?? null,
      outcome: result?.outcome ?? 'interrupted',
      usd: result?.usage.usd ?? null,
    })),
    limits: ['That a test captures its requirement is an assessment, not a fact. Read the tests that matter to you.'],
  };
}
