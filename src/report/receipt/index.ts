import { agentName, agentOf } from '../../core/agents/route.ts';
import type { CheckRequest, CheckResult, Proof } from '../../core/checks/check.ts';
import { approvalFor, risksIn } from '../../core/checks/risk-approval.ts';
import { describeObjection } from '../../core/commits/rule.ts';
import { isGoverned } from '../../core/config/playbook-traits.ts';
import { required } from '../../core/errors.ts';
import { takenOnTrust } from '../../core/planning/imported.ts';
import { assumptionsOf } from '../../core/planning/interview.ts';
import { testerReportOf } from '../../core/product/tester.ts';
import { assessmentsOf } from '../../core/review/review.ts';
import { describeMissingFormatter, notCommitted } from '../../core/run/executor.ts';
import { attemptsOf, type RunState, resultsAtTip, tasksWith, tipOf } from '../../core/run/state.ts';
import { count, listSome, unique } from '../../core/text.ts';
import { isolationOf, unenforcedScopes } from '../confinement.ts';
import { governanceOf } from '../phases.ts';
import { costOf } from '../status.ts';
import { RECEIPT_FORMAT, type Receipt, receiptSchema } from './schema.ts';

/** What a receipt holds that the state does not. */
export interface Provenance extends Pick<Receipt, 'diffSha256' | 'journal'> {
  /** The request that the final checks ran with. */
  request: CheckRequest;
}

const EVIDENCE_CAVEAT =
  'That a test captures its requirement is an assessment, not a fact. Read the tests that matter to you.';
const CHECKER_CAVEAT =
  "Of the project's commands, only set-up and the checker were run. `loki verify` on this branch adds the other facts.";
const UNCOMMITTED_CAVEAT =
  'The head is a snapshot of the working tree, with its uncommitted changes. It is on no branch.';

/** The name in an entry of `checks.env`, which is NAME or NAME=value. */
export const variableName = (entry: string): string => entry.split('=', 1)[0] ?? '';

/** The status and evidence of one requirement. A requirement that no check covered counts as failed. */
export function proofOf(results: readonly CheckResult[], id: string): Pick<Proof, 'status' | 'evidence'> {
  const proof = results.flatMap(({ proofs = [] }) => proofs).findLast(({ requirement }) => requirement === id);
  return { status: proof?.status ?? 'fail', evidence: proof?.evidence ?? [] };
}

export function receiptOf(state: RunState, { request, diffSha256, journal }: Provenance): Receipt {
  const { manifest, plan } = state;
  const { headline, failures, blockers, gaps } = required(state.verdict, 'the verdict');
  const results = resultsAtTip(state);
  const tasks = [...state.tasks.values()];
  const tester = testerReportOf(state);
  const uncommitted = manifest.given?.uncommitted;
  const requests = state.requests.flatMap(({ text }) => text || []);
  // The schema drops whatever else the state's objects carry, so nothing enters the format by accident.
  return receiptSchema.parse({
    format: RECEIPT_FORMAT,
    loki: manifest.loki,
    run: manifest.run,
    title: manifest.spec.title,
    endedAt: state.updatedAt,
    headline,
    failures,
    blockers,
    gaps,
    branch: manifest.branch,
    base: manifest.base,
    head: tipOf(state),
    ...(uncommitted && { uncommitted: true }),
    diffSha256,
    isolation: isolationOf(state),
    facts: results,
    requirements: (plan?.requirements ?? []).map((requirement) => ({
      ...requirement,
      ...proofOf(results, requirement.id),
      tasks: tasks.filter((task) => task.requirements.includes(requirement.id)).map(({ id }) => id),
    })),
    assessments: assessmentsOf(state),
    ...(requests.length > 0 && { requests }),
    setAside: plan?.setAside ?? [],
    expectedChanges: request.expectedChanges,
    tasks: tasks.map((task) => {
      const attempts = attemptsOf(state, task);
      const checkedBy = attempts.at(-1)?.results.find(({ worker }) => worker)?.worker;
      return { ...task, attempts: attempts.length, ...(checkedBy && { checkedBy }) };
    }),
    amendments: state.amendments,
    risks: risksOf(state),
    answers: answersOf(state),
    assumptions: assumptionsOf(state),
    takenOnTrust: takenOnTrust(state),
    ...(plan && { guardrails: { objective: plan.objective, must: plan.must, mustNot: plan.mustNot } }),
    ...(isGoverned(manifest.playbook) && governanceOf(state)),
    cost: costOf(state),
    calls: callsOf(state),
    journal,
    inputs: {
      ...inputsOf(request),
      ...(manifest.revision && { revision: manifest.revision }),
      ...(tester && { tester }),
    },
    caveats: [
      manifest.checker ? CHECKER_CAVEAT : EVIDENCE_CAVEAT,
      ...(uncommitted ? [UNCOMMITTED_CAVEAT, ...uncommitted.notes] : []),
      ...unenforcedScopes(state),
      ...lostCalls(state),
      ...leftOutFiles(state),
      ...unique(state.calls.flatMap(({ result }) => result?.missingFormatter ?? [])).map(describeMissingFormatter),
      ...uncheckedMessages(state),
    ],
  } satisfies Receipt);
}

function answersOf({ questions }: RunState): Receipt['answers'] {
  return questions.flatMap(({ id, kind, answer }) => {
    if (!answer) return [];
    const note = kind === 'delegation' ? 'a reply from a chat' : answer.note;
    return { question: id, kind, choice: answer.choice, note };
  });
}

/** The risky changes that landed, and whether the plan or a person allowed each. */
function risksOf(state: RunState): Receipt['risks'] {
  return tasksWith(state, 'done').flatMap((task) =>
    risksIn(attemptsOf(state, task).at(-1)?.results ?? []).map((risk) => {
      const { by = null, ...answered } = approvalFor(state, task, risk) ?? {};
      return { task: task.id, kind: risk.kind, text: risk.text, allowedBy: by, ...answered };
    }),
  );
}

function callsOf(state: RunState): Receipt['calls'] {
  return state.calls.map(({ id, step, task, persona, agent, model, result }) => ({
    id,
    step,
    task,
    persona,
    agent: agentName(agentOf(state, { agent })),
    model: result?.model ?? model,
    outcome: result?.outcome ?? 'interrupted',
    usd: result?.usage.usd ?? null,
    inputTokens: result?.usage.inputTokens ?? null,
    outputTokens: result?.usage.outputTokens ?? null,
    ...(result?.worker && { worker: result.worker }),
    ...(result?.lost && { lost: result.lost }),
  }));
}

function lostCalls({ calls }: RunState): string[] {
  const moved = calls.filter(({ result }) => result?.lost).length;
  if (moved === 0) return [];
  return [
    `${count(moved, 'call')} began again after a worker failed. The cost holds only what the earlier tries had reported.`,
  ];
}

/** Caveats about files that builders left in their worktrees and that were not committed. */
function leftOutFiles({ calls }: RunState): string[] {
  const tasksByNote = new Map<string, string[]>();
  for (const { task, result } of calls) {
    for (const note of result ? notCommitted(result) : [])
      tasksByNote.set(note, [...(tasksByNote.get(note) ?? []), task]);
  }
  return [...tasksByNote].map(([note, tasks]) => `In an attempt at ${listSome(unique(tasks))}: ${note}`);
}

function inputsOf({ project, claims, allowedRisks = [], research = [], ...rest }: CheckRequest): Receipt['inputs'] {
  return {
    ...rest,
    ...project,
    allowedRisks,
    research,
    checks: { ...project.checks, env: project.checks.env.map(variableName) },
    claims: claims.map((claim) => ({ ...claim, requirement: claim.requirement.id })),
  };
}

/** One caveat for each commit-msg rule that could not run, or that refuses a commit on the branch. */
function uncheckedMessages({ objections, tips }: RunState): string[] {
  const standing = objections.filter(({ hasRun, commit }) => !hasRun || tips.includes(commit));
  return standing.flatMap((objection) => {
    const [first, ...later] = standing.filter(({ source }) => source === objection.source);
    const more = later.length > 0 ? ` The same goes for ${count(later.length, 'later commit')}.` : '';
    return objection === first ? describeObjection(objection, objection.subject) + more : [];
  });
}
