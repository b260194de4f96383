import type { Scope } from '../agents/agent.ts';
import type { MessageRequest, Settled } from '../commits/rule.ts';
import type { AppSettings } from '../config/app.ts';
import type { Commands, Config } from '../config/config.ts';
import type { PhaseDocument } from '../config/playbook.ts';
import type { Requirement } from '../planning/plan.ts';
import type { Artifact, Product } from '../product/product.ts';
import type { AddedTest } from '../product/tester.ts';
import type { FactId, GapId } from './ids.ts';
import type { Risk } from './risk.ts';

export type Status = 'pass' | 'fail' | 'gap' | 'n/a';

/** Something that applies and could not be shown. */
export interface Gap {
  id: GapId;
  reason: string;
  remedy: string;
  /** The files in which a builder could close it. In a run, such a gap gets one repair round. */
  mendIn?: string[];
}

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

/** The changed lines that need a test, those for which Loki found out, and those that no test depends on. */
export interface LineCounts {
  eligible: number;
  probed: number;
  unnoticed: number;
}

/** What the probes showed about each changed line of one file. */
export interface ProbedFile {
  file: string;
  /** A test failed when the line was made wrong. */
  noticed: number[];
  /** `why` names the edit that survived, or says that no test runs the line. */
  unnoticed: { line: number; why: string }[];
  unprobed: number[];
}

/** A requirement that is due, with the tests that its builder named. */
export interface Claim {
  requirement: Requirement;
  tests: string[];
  /** The builder says that the base already does this. */
  unchanged: boolean;
  /** The tests that the tester named for it. */
  tried?: string[];
}

export interface Proof {
  requirement: string;
  status: Status;
  /** The tests, or the command, that count as its evidence. */
  evidence: string[];
}

/** What a check found. Its status follows from this. */
export interface CheckOutput {
  summary: string;
  applies?: boolean;
  problems?: string[];
  /** The number of faults, if one problem holds many, as a compiler's output does. */
  weight?: number;
  gaps?: Gap[];
  /** Remarks for the reader. They are not gaps. */
  notes?: string[];
  commands?: { command: string; exitCode: number | null }[];
  tests?: TestCounts;
  lines?: LineCounts;
  probes?: ProbedFile[];
  proofs?: Proof[];
  /** The risky changes in the diff. Most need approval from the plan or a person. */
  risks?: Risk[];
  /** The files that research delivered. */
  documents?: string[];
  /** The product, if it started. */
  product?: Product;
  artifacts?: Artifact[];
  /** What the base's journeys and lasting proofs keep true. A planner is told these. */
  promises?: string[];
  /** The tests that fail on the base. A builder is told these. */
  redTests?: string[];
  /** The tests that the tester added. */
  addedTests?: AddedTest[];
  /** What the commit-msg rules say of the message that a person typed, if any, and of Loki's best. */
  messages?: Settled[];
}

export interface CheckResult extends Omit<CheckOutput, 'applies' | 'weight'> {
  id: string;
  kind: 'fact' | 'assessment';
  status: Status;
  /** How much is wrong, by which attempts are ranked. `problems` keeps only the first few. */
  weight: number;
  problems: string[];
  gaps: Gap[];
  notes: string[];
  /** In a run with workers: which of them produced it. */
  worker?: string;
}

/**
 * What is being checked. `baseline`: the base, before any work. `attempt`: one attempt. `merge`: tasks combined on the
 * branch. `document`: a phase's documents. `final`: the receipt's commit. `apply`: that commit merged with the user's
 * branch. `tester`: the tester's work. `handover`: how the built product starts. `message`: a commit's message.
 * `staging`: the deployed product.
 */
export type Stage =
  'baseline' | 'attempt' | 'merge' | 'document' | 'tester' | 'handover' | 'final' | 'apply' | 'message' | 'staging';

/** What a phase's document must hold. */
export interface Gate extends PhaseDocument {
  /** For requirements: the lines of each item of the spec, none of which may be dropped. */
  mustCite?: number[][];
}

/** What is needed to run a project's commands, frozen when the run starts. */
export interface Project {
  /** The commit that the run started from. */
  base: string;
  commands: Commands;
  /** From the plan; these fill in what the base and the config lack. */
  plannedCommands: Commands;
  checks: Config['checks'];
  app?: Config['app'];
  /** An agent with a closed network writes the changes, so set-up's network is closed on them too. */
  hasClosedAgent?: boolean;
  /** Where the user started Loki, from the repository's root. Absent for the root itself. */
  folder?: string;
}

/** The user's own check command, which replaces most of the facts, and the paths that the work may not change. */
export interface Checker {
  command: string;
  locked: string[];
  /** The project's scripts and its checkers' settings are locked too. */
  locksRules: boolean;
}

/** Each loki.yaml that git does not track, and the keys with which they ease the checks. */
export interface EasedSettings {
  files: string[];
  keys: string[];
}

export interface CheckRequest {
  stage: Stage;
  project: Project;
  /** The commit that the change is built on. Its tests are protected. */
  onto: string;
  head: string;
  /** Where the change may write, or null for anywhere. */
  paths: string[] | null;
  claims: Claim[];
  /** The tests and rule files that the plan, an amendment or the user said would change. */
  expectedChanges: string[];
  /** The tests and rule files that landed tasks were allowed to change. Such a rule file is frozen as they left it. */
  changedBefore: string[];
  /** With a plan, an unexpected change to a test fails. Without one it is a gap. */
  hasPlan: boolean;
  mayBeEmpty: boolean;
  checker?: Checker;
  easedSettings?: EasedSettings;
  /** The scope of the persona that made an attempt. */
  scope?: Scope;
  gates?: Gate[];
  /** If true, a change to a phase's documents fails. */
  guardsDocuments?: boolean;
  /** The ids of the risks that a person has allowed. */
  allowedRisks?: string[];
  /** The research tasks, each with the paths where it must deliver a document. */
  research?: { task: string; paths: string[] }[];
  /** The plan's command for the work as a whole. */
  verification?: string;
  /** The tester's files, which this work may not change. */
  locked?: string[];
  /** The labels of the tester's failing tests, which this work is to make pass. */
  mustPass?: string[];
  /** While tasks are built: how the plan says that the product starts. Later, the branch's promises say so. */
  plannedApp?: Omit<AppSettings, 'pages'>;
  /** An attempt's changed lines are probed too. Otherwise only the final commit's are. */
  probesLines?: boolean;
  message?: MessageRequest;
  /** In the stage `staging`: where the product is deployed. */
  stagingUrl?: string;
  /** In the final stage: once a fact has failed, only the cheap ones still run, as for an attempt. */
  endsEarly?: boolean;
}

/** Examines one commit. */
export interface Check<Subject> {
  id: FactId;
  stages: readonly Stage[];
  /** Whether a request needs this check. If not, the check gives no result. By default it always runs. */
  isAskedFor?(request: CheckRequest): boolean;
  /** Null if the project has nothing of this kind. The check then gives no result. */
  run(subject: Subject): Promise<CheckOutput | null>;
}

/** Starts the note about a test of the base that was allowed to change. */
export const AS_DECLARED = 'As declared, ';

const KEPT_PROBLEMS = 20;

export function resultOf(id: string, findings: CheckOutput, kind: CheckResult['kind'] = 'fact'): CheckResult {
  const { applies = true, weight = 0, problems = [], gaps = [], notes = [], ...details } = findings;
  const status = problems.length > 0 ? 'fail' : gaps.length > 0 ? 'gap' : applies ? 'pass' : 'n/a';
  const kept = problems.slice(0, KEPT_PROBLEMS);
  const all = kept.length < problems.length ? [`There are ${problems.length} problems in all.`, ...notes] : notes;
  return { id, kind, status, ...details, weight: Math.max(weight, problems.length), problems: kept, gaps, notes: all };
}

export const firstFailure = (results: readonly CheckResult[]): CheckResult | undefined =>
  results.find((result) => result.status === 'fail');

/** Undefined if no tests were counted. */
export const passingTests = (results: readonly CheckResult[]): number | undefined =>
  results.find(({ tests }) => tests)?.tests?.passed;

export const gapsIn = (results: readonly CheckResult[]): Gap[] => results.flatMap(({ gaps }) => gaps);
