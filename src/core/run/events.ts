import type { Step } from '../agents/agent.ts';
import type { AmendmentRequest, BuildReply } from '../agents/replies.ts';
import type { Route } from '../agents/route.ts';
import type { Checker, CheckResult, EasedSettings } from '../checks/check.ts';
import type { Verdict } from '../checks/verdict.ts';
import type { Objection } from '../commits/rule.ts';
import type { Config } from '../config/config.ts';
import type { DeployResult, DeploySettings } from '../config/deploy.ts';
import type { Persona } from '../config/persona.ts';
import type { Playbook } from '../config/playbook.ts';
import type { Checkpoint } from '../lifecycle/phases.ts';
import type { AddedTask, Plan } from '../planning/plan.ts';
import type { Spec } from '../planning/spec.ts';
import type { Removal, TesterRound } from '../product/tester.ts';
import type { Finding, PanelResult } from '../review/review.ts';
import type { Revision } from '../revision/request.ts';
import type { Diffstat } from './diffstat.ts';
import type { CallResult } from './executor.ts';
import type { Answer, Question } from './question.ts';

export const JOURNAL_FORMAT = 1;

/** Everything that is frozen when a run starts. */
export interface RunManifest {
  format: typeof JOURNAL_FORMAT;
  /** The version of Loki that started it. */
  loki: string;
  /** The revision of that version's rules. Older journals lack it. */
  revision?: number;
  run: string;
  base: string;
  branch: string;
  /** Where the user started Loki, from the repository's root. Absent for the root itself. */
  folder?: string;
  spec: Spec;
  config: Config;
  playbook: Playbook;
  parallel: number;
  /** Every persona that the run may use. */
  personas: Record<string, Persona>;
  /** The model pin that the run starts with: a tier, a model, or AGENT:MODEL. */
  model: string | null;
  /** Set for `loki verify`, which checks an existing commit and creates no branch. */
  given: {
    head: string;
    expectedChanges: string[];
    /** `head` is a snapshot of the working tree. The notes say what was left out of it. */
    uncommitted?: { notes: string[] };
    easedSettings?: EasedSettings;
  } | null;
  /** The public SSH keys whose signatures count as approvals. */
  approvers: string[];
  /** The run was started with `--yes`, and approvals lie between its start and its quote. */
  acceptsQuote?: true;
  /** Set for `loki loop`. */
  checker: Checker | null;
}

export interface CallStart extends Route {
  id: number;
  /** Stable across restarts: a key that has a result is never paid for again. */
  key: string;
  step: Step;
  task: string;
  attempt: number;
  persona: string;

  from: string;
  /** The call that began the conversation which this one goes on with. */
  firstCall?: number | undefined;
  reservedUsd: number | null;
}

export interface AttemptStart {
  n: number;
  /** The commit of the run's branch that the attempt builds on. */
  onto: string;
  /** Where its worktree starts: `onto`, or an earlier attempt's commit. */
  from: string;
  /** The number of that earlier attempt. */
  follows: number | null;
  stalls: number;
  why: string;
}

export interface AttemptEnd {
  commit: string;
  tree: string | null;
  results: CheckResult[];
  /** The agent's own account. It is never trusted, only checked. */
  report: Partial<
    Pick<BuildReply, 'summary' | 'evidence' | 'commitMessage' | 'unchanged' | 'lessons' | 'refine' | 'vote'> & {
      /** A writer's answers to the questions that its documents decide. */
      decisions: Record<string, boolean>;
    }
  >;
  rejected?: string | undefined;
}

export interface Amendment extends AmendmentRequest {
  task: string;
  by: 'rule' | 'person';
}

export interface Ending {
  reason: 'finished' | 'blocked' | 'waiting' | 'paused' | 'stopped' | 'archived' | 'error';
  detail: string;
  remedy?: string;
}

export type Event =
  | ({ type: 'run.started' } & RunManifest)
  | { type: 'run.resumed' }
  | { type: 'run.pausing' }
  /** The sandbox that was used on this machine, or null for none. */
  | { type: 'run.confined'; sandbox: string | null }
  | { type: 'run.steered'; text: string }
  | ({ type: 'run.revised' } & Revision)
  /** A merge and the resolution of its conflicts became this one commit. */
  | { type: 'merge.resolved'; task: string; commit: string }
  | ({ type: 'run.ended' } & Ending)
  /** Older journals lack `tip`. */
  | { type: 'run.applied'; into: string; commit: string; forced: boolean; tip?: string; mark?: string }
  | { type: 'phase.started'; phase: string }
  | { type: 'phase.finished'; phase: string; checkpoint?: Checkpoint }
  /** This phase and those after it are to be done again, on top of the work so far. `question` is what sent it back. */
  | { type: 'phase.reopened'; phase: string; note: string | null; question?: string; isEdited?: boolean }
  | { type: 'phase.requested'; phase: string }
  | { type: 'phase.checked'; phase: string; results: CheckResult[] }
  /** The run returns to its state at the end of this phase. `commit` restores that tree on top of the later commits. */
  | { type: 'run.rolledBack'; phase: string; commit: string }
  | { type: 'documents.committed'; commit: string; by: 'loki' | 'person'; paths: string[] }
  /** A commit-msg rule could not run, or refused every message for this commit. */
  | ({ type: 'message.unchecked'; commit: string; subject: string } & Objection)
  /** loki.yaml has other deploy settings than the run had. They concern the commands of `phases`. */
  | { type: 'deploy.changed'; deploy: DeploySettings; phases: string[] }
  | { type: 'action.started'; key: string; command: string }
  | ({ type: 'action.finished'; key: string } & DeployResult)
  | { type: 'base.checked'; results: CheckResult[] }
  | { type: 'plan.accepted'; plan: Plan }
  /** The person has changed their spec, or a phase has derived requirements from it. */
  | { type: 'spec.revised'; spec: Spec; isDerived?: true }
  /** A task was split, the plan grew, the spec changed, or a person asked for a change. `isIdle`: that needs no work. */
  | { type: 'plan.revised'; plan: Plan; why: string; isRequested?: true; isIdle?: true }
  | ({ type: 'call.started' } & CallStart)
  | ({ type: 'call.finished'; id: number; isSalvaged?: true } & CallResult)
  | { type: 'agents.awaited'; task: string; until: string; why: string }
  | { type: 'model.pinned'; pin: string | null }
  | ({ type: 'attempt.started'; loop: string } & AttemptStart)
  | ({ type: 'attempt.finished'; loop: string; n: number } & AttemptEnd)
  /** An accepted attempt could not land. `commit` is its work on top of `onto`, for the next attempt to fix. */
  | { type: 'attempt.bounced'; loop: string; n: number; onto: string; commit: string; result: CheckResult }
  | { type: 'research.noted'; loop: string; n: number; note: string }
  | { type: 'task.added'; task: AddedTask }
  | ({ type: 'task.amended' } & Amendment)
  | { type: 'task.blocked'; task: string; why: string; best: string }
  | { type: 'tasks.landed'; tasks: { id: string; commit: string }[] }
  /** A loop ended short of its goal, and the branch holds its best iteration. */
  | { type: 'best.kept'; n: number; commit: string }
  | ({ type: 'question.asked' } & Question)
  | ({ type: 'question.answered'; id: string } & Answer)
  /** The answer lacked a valid signature, or was not allowed for this question. */
  | { type: 'answer.refused'; id: string }
  | { type: 'question.flagged'; id: string }
  /** `findings` has one entry for each of its tests that fails. */
  | ({ type: 'tester.finished'; findings: Finding[] } & TesterRound)
  | ({ type: 'tests.removed' } & Removal)
  | ({ type: 'panel.met' } & PanelResult)
  | { type: 'finding.ruled'; id: string; hearing: string; evidence: string; isOverturned: boolean; ruling: string }
  /** Where each piece of advice points in this commit. `outdated` is the advice whose own code has changed. */
  | { type: 'advice.followed'; commit: string; lines: Record<string, number | null>; outdated: string[] }
  | { type: 'vote.held'; key: string; question: string; tally: Record<string, number>; winner: string | null }
  | { type: 'head.checked'; commit: string; since?: string; results: CheckResult[]; diffstat?: Diffstat }
  | ({ type: 'verdict.reached' } & Verdict);

/** An event as the journal holds it. `message` names the inbox file that caused it. */
export type Entry = Event & { seq: number; at: string; message?: string };
