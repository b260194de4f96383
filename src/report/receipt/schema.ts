import * as z from 'zod';
import { HEADLINES } from '../../core/checks/verdict.ts';
import { commandsShape } from '../../core/config/config.ts';
import { TESTER_OUTCOMES } from '../../core/product/tester.ts';

// A field of this format keeps its name and its meaning. A new field must be optional, or raise the format.
export const RECEIPT_FORMAT = 1;

const text = z.string();
const texts = z.array(text);
const whole = z.int().min(0);
const commit = text.regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, 'expected the whole id of a commit');
const digest = text.regex(/^[0-9a-f]{64}$/, 'expected a SHA-256 hash');
const status = z.enum(['pass', 'fail', 'gap', 'n/a']);
const commands = z.object(commandsShape);
const gap = z.object({ id: text, reason: text, remedy: text, mendIn: texts.optional() });

/** Set only in a run with workers: the worker that did this, or `conductor` for the run's own process. */
const worker = text.optional();

const artifact = z.object({
  kind: z.enum(['desktop', 'phone', 'trace']),
  /** The journey, or the page's path. */
  of: text,
  /** From the receipt's folder. */
  file: text,
  sha256: digest,
});

const product = z.object({
  install: texts,
  services: texts,
  start: texts,
  site: text.optional(),
  /** Null if it listens on PORT. */
  port: whole.nullable(),
  host: z.string().optional(),
  isSecure: z.boolean().optional(),
  servesPages: z.boolean(),
  isChanged: z.boolean(),
});

const result = z.object({
  id: text,
  kind: z.enum(['fact', 'assessment']),
  status,
  summary: text,
  commands: z.array(z.object({ command: text, exitCode: z.int().nullable() })).optional(),
  tests: z.object({ passed: whole, failed: whole, skipped: whole }).optional(),
  /** For `test-strength`: the changed lines that need a test, those that were probed, and those that no test depends on. */
  lines: z.object({ eligible: whole, probed: whole, unnoticed: whole }).optional(),
  /** For `app`: the commands with which Loki installed and started the product. */
  product: product.optional(),
  /** Screenshots, and the traces of failures. */
  artifacts: z.array(artifact).optional(),
  /** The first few. If there are more, a note gives their number. */
  problems: texts,
  gaps: z.array(gap),
  notes: texts,
  worker,
});

const requirement = z.object({
  id: text,
  text,
  lines: z.array(z.number()),
  proof: z.enum(['test', 'command', 'unchanged', 'review']),
  command: text.optional(),
  lasting: z.boolean().optional(),
  /** For a requirement that a revision added: the commit that it is proved against, in place of the base. */
  since: commit.optional(),
  status,
  evidence: texts,
  tasks: texts,
});

const amendment = z.object({
  task: text,
  by: z.enum(['rule', 'person']),
  paths: texts,
  changesTests: texts,
  acceptance: texts,
  commands,
  reason: text,
});

const risk = z.object({
  task: text,
  kind: text,
  text,
  /**
   * Who allowed the risk. For `person`, `question` names the question; without one, the person granted an amendment.
   */
  allowedBy: z.enum(['plan', 'person']).nullable(),
  question: text.optional(),
});

/** Null is unknown. */
const amount = z.number().nullable();

const call = z.object({
  id: whole,
  step: text,
  task: text,
  persona: text,
  agent: text,
  model: text.nullable(),
  outcome: text,
  usd: amount,
  inputTokens: amount,
  outputTokens: amount,
  worker,
  /** Earlier tries, lost with their workers. */
  lost: whole.optional(),
});

/** With the commits, the requirements and the expected changes, this is all that the facts were derived from. */
const inputs = z.object({
  /** The revision of the rules that judged the facts. A receipt without it has revision 0. */
  revision: whole.optional(),
  commands,
  plannedCommands: commands,
  /** Where Loki was started, if not at the repository's root. */
  folder: text.optional(),
  /** The `checks` settings. `env` holds only names. */
  checks: z.looseObject({ env: texts, copy: texts }),
  app: z
    .union([
      z.literal(false),
      z.object({ start: text.optional(), pages: texts.optional(), services: texts.optional() }),
    ])
    .optional(),
  /** What the tester did. The fact `tester` follows from this. */
  tester: z
    .object({ outcome: z.enum(TESTER_OUTCOMES), why: text, files: texts, tests: whole, removals: texts })
    .optional(),
  paths: texts.nullable(),
  claims: z.array(z.object({ requirement: text, tests: texts, unchanged: z.boolean(), tried: texts.optional() })),
  hasPlan: z.boolean(),
  checker: z.object({ command: text, locked: texts, locksRules: z.boolean() }).optional(),
  /** Each loki.yaml that git did not track, and the keys with which they eased the checks. */
  easedSettings: z.object({ files: texts, keys: texts }).optional(),
  allowedRisks: texts,
  research: z.array(z.object({ task: text, paths: texts })),
  verification: text.optional(),
});

export const receiptSchema = z.object({
  format: z.literal(RECEIPT_FORMAT),
  loki: text,
  run: text,
  title: text,
  endedAt: text,
  headline: z.enum(HEADLINES),
  failures: texts,
  /** Assessments that block delivery. */
  blockers: texts,
  gaps: z.array(gap),
  branch: text,
  base: commit,
  head: commit,
  /** `head` is a snapshot of the working tree, and is on no branch. */
  uncommitted: z.boolean().optional(),
  /** Null only in a view of a run whose signed receipt is lost. */
  diffSha256: digest.nullable(),
  isolation: text,
  facts: z.array(result),
  requirements: z.array(requirement),
  assessments: z.array(result),
  /** The changes that a person asked for after the first plan, in their words. */
  requests: texts.optional(),
  setAside: z.array(z.object({ lines: z.array(z.number()), reason: text })),
  expectedChanges: texts,
  tasks: z.array(
    z.object({
      id: text,
      title: text,
      /** Where the task came from: `plan`, `repair`, `review`, `pin`, `goal`, `document`, `request` or `merge`. */
      origin: text,
      status: text,
      commit: commit.nullable(),
      attempts: whole,
      checkedBy: worker,
    }),
  ),
  amendments: z.array(amendment),
  risks: z.array(risk),
  assumptions: z.array(z.object({ question: text, answer: text })),
  guardrails: z.object({ objective: text, must: texts, mustNot: texts }).optional(),
  /** Tasks that the spec had ticked. They were not built or checked, but taken on trust. */
  takenOnTrust: z.array(z.object({ id: text, title: text })),
  answers: z.array(z.object({ question: text, kind: text, choice: text, note: text })),
  phases: z
    .array(
      z.object({
        name: text,
        title: text.nullable(),
        status: text,
        checkpoint: digest.nullable(),
        results: z.array(result),
      }),
    )
    .optional(),
  /** The public SSH keys that were pinned when the run began. */
  approvers: texts.optional(),
  /**
   * `signature` is an SSH signature over `statement`. `isVoid` means that a later change or a rollback cancelled the
   * approval.
   */
  approvals: z
    .array(
      z.object({
        question: text,
        phase: text,
        lifts: text.nullable(),
        isVoid: z.boolean(),
        statement: text,
        signature: text,
      }),
    )
    .optional(),
  cost: z.object({ usd: amount, calls: whole, unpricedCalls: whole, isAssumed: z.boolean().optional() }),
  calls: z.array(call),
  /** The end of the journal's chain when the run ended. */
  journal: z.object({ events: whole, hash: digest }),
  inputs,
  /** What no receipt can show. */
  caveats: texts,
});

export type Receipt = z.output<typeof receiptSchema>;
export type ReceiptResult = Receipt['facts'][number];
export type ReceiptRisk = z.output<typeof risk>;
