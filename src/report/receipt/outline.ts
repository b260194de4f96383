import type { Status } from '../../core/checks/check.ts';
import { ABOUT_CHECKS } from '../../core/checks/ids.ts';
import { type Artifact, artifactsIn } from '../../core/product/product.ts';
import { CONDUCTOR } from '../../core/run/executor.ts';
import { count, dollars, unique } from '../../core/text.ts';
import { describeCost } from '../format.ts';
import type { Receipt, ReceiptResult, ReceiptRisk } from './schema.ts';

// The content that the Markdown and HTML pages share, in order. All text is raw, and each format escapes it.

export interface Detail {
  /** A `problem` may hold a command's output. `code` is a command, a test's name or a hash. */
  kind: 'problem' | 'note' | 'code';
  text: string;
  after?: string;
  /** The screenshots of the journey that `text` names. */
  pictures?: Artifact[];
}

export interface ReceiptItem {
  status?: Status;
  name: string;
  text: string;
  details: Detail[];
}

export interface ReceiptSection {
  title: string;
  lead?: string;
  items: ReceiptItem[];
  /** Its first row is the header. */
  table?: string[][];
}

const describeAmendment = (amendment: Receipt['amendments'][number]): string => {
  const { task, by, paths, changesTests, acceptance, commands, reason } = amendment;
  const changes = [
    ...paths.map((path) => `write ${path}`),
    ...changesTests.map((test) => `change ${test}`),
    ...acceptance.map((criterion) => `meet "${criterion}"`),
    ...Object.entries(commands).map(([name, line]) => `use ${line} for ${name}`),
  ];
  return `${task} may ${changes.join(', ')}; granted by ${by === 'rule' ? 'rule' : 'a person'} (${reason})`;
};

function describeApproval({ allowedBy, question }: ReceiptRisk): string {
  if (allowedBy === 'person') return `A person allowed it, ${question ? `in ${question}` : 'by amending the plan'}.`;
  return allowedBy === 'plan' ? 'The plan named it.' : 'The plan named it only before it was revised.';
}

export const reasonsAgainst = ({ failures, blockers }: Receipt): string[] => [
  ...failures,
  ...blockers.map((blocker) => `Delivery is blocked by ${blocker}`),
];

export const MEANING: Record<Receipt['headline'], string> = {
  VERIFIED: 'Every fact that applies passed, and every requirement has evidence.',
  'VERIFIED WITH GAPS': 'No check failed, but Loki could not prove everything.',
  'NOT VERIFIED': 'The facts do not show that this change is done.',
};

/** Splits text at code spans. The parts at odd indexes are the code. */
export const splitCode = (text: string): string[] => text.split(/`([^`\n]+)`/);

/** A first line, and the command output below it. */
export function splitOutput(text: string): [string, string] {
  const [first = '', ...rest] = text.trim().split('\n');
  return [first, rest.join('\n')];
}

const item = (name: string, text: string, ...details: Detail[]): ReceiptItem => ({ name, text, details });
const note = (text: string): Detail => ({ kind: 'note', text });
const code = (text: string): Detail => ({ kind: 'code', text });

export const captionOf = ({ of, kind }: Artifact): string =>
  `${of.startsWith('/') ? `The page ${of}` : `The end of ${of}`}, at ${kind} width`;

type Shown = { facts: readonly Pick<ReceiptResult, 'artifacts'>[]; requirements: readonly Proved[] };
type Proved = Pick<Receipt['requirements'][number], 'id' | 'text' | 'evidence'> & { status?: Status };

const screenshotsIn = ({ facts }: Shown): Artifact[] => artifactsIn(facts).filter(({ kind }) => kind !== 'trace');

function withPictures(receipt: Shown, name: string): Detail {
  const pictures = screenshotsIn(receipt).filter(({ of }) => of === name);
  return { ...code(name), ...(pictures.length > 0 && { pictures }) };
}

/** Each requirement with its tests, and each journey among those with its screenshots. */
export const requirementItems = (receipt: Shown): ReceiptItem[] =>
  receipt.requirements.map(({ id, text, status, evidence }) => ({
    ...(status && { status }),
    ...item(id, text, ...evidence.map((name) => withPictures(receipt, name))),
    ...(status && evidence.length === 0 && { details: [note('No evidence.')] }),
  }));

/** The pages and journeys that are no requirement's evidence. */
export function otherScreenshots(receipt: Shown): ReceiptItem[] {
  const shown = receipt.requirements.flatMap(({ evidence }) => evidence);
  const names = unique(screenshotsIn(receipt).map(({ of }) => of)).filter((name) => !shown.includes(name));
  const [pages, journeys] = [true, false].map((isPage) =>
    names.filter((name) => name.startsWith('/') === isPage).map((name) => withPictures(receipt, name)),
  );
  return [
    item('Pages', 'As each first loads.', ...(pages ?? [])),
    item('Other journeys', 'As each ends.', ...(journeys ?? [])),
  ].filter(({ details }) => details.length > 0);
}

const where = (worker?: string): string => (worker ? ` on ${worker === CONDUCTOR ? 'the conductor' : worker}` : '');

function resultItem(result: ReceiptResult): ReceiptItem {
  const { id, status, summary, commands = [], problems, notes, worker } = result;
  const details: Detail[] = [
    ...commands.map(({ command, exitCode }) => ({
      ...code(command),
      after: exitCode === null ? 'was cut off' : `exit ${exitCode}`,
    })),
    ...problems.map((text): Detail => ({ kind: 'problem', text })),
    ...notes.map(note),
  ];
  return { status, name: id, text: worker ? `${summary} (checked${where(worker)})` : summary, details };
}

function guardrailItems({ guardrails }: Receipt): ReceiptItem[] {
  if (!guardrails) return [];
  const { objective, must, mustNot } = guardrails;
  return [
    ...(objective ? [item('Objective', objective)] : []),
    ...must.map((rule) => item('MUST', rule)),
    ...mustNot.map((rule) => item('MUST NOT', rule)),
  ];
}

function callTable({ calls }: Receipt): string[][] {
  const tokens = (n: number | null): string => n?.toLocaleString('en-US') ?? 'unknown';
  return [
    ['Call', 'Cost', 'Tokens in', 'Tokens out', 'Agent', 'Outcome'],
    ...calls.map((call) => [
      `${call.id}. ${call.persona}${call.task === call.step || call.task === call.persona ? '' : ` ${call.task}`}`,
      call.usd === null ? 'unknown' : dollars(call.usd),
      tokens(call.inputTokens),
      tokens(call.outputTokens),
      [call.agent, call.model].filter(Boolean).join(', ') + where(call.worker),
      call.outcome,
    ]),
  ];
}

function record(receipt: Receipt, signer: string): ReceiptItem[] {
  return [
    item('Run', `\`${receipt.run}\`, ${receipt.endedAt}, Loki ${receipt.loki}`),
    item('Branch', receipt.branch),
    item('Base', `\`${receipt.base}\``),
    item('Head', `\`${receipt.head}\``),
    item('Diff', receipt.diffSha256 ? `\`sha256:${receipt.diffSha256}\`` : 'unknown'),
    item('Isolation', receipt.isolation),
    item('Journal', `${count(receipt.journal.events, 'event')}, ending in \`${receipt.journal.hash}\``),
    item('Signed by', `\`${signer}\``),
  ];
}

/** The sections that list what the verdict assumed or allowed. Every view of a receipt must show them. */
export function allowancesOf(receipt: Receipt): ReceiptSection[] {
  return [
    {
      title: 'Taken on trust',
      lead: 'The spec had ticked these, so they were neither built nor checked.',
      items: receipt.takenOnTrust.map(({ id, title }) => item(id, title)),
    },
    {
      title: 'Assumptions',
      lead: 'Nobody was asked about these.',
      items: receipt.assumptions.map(({ question, answer }, at) =>
        item(`Assumption ${at + 1}`, question, note(answer)),
      ),
    },
    {
      title: 'Changes that were asked for',
      items: (receipt.requests ?? []).map((text, at) => item(`Request ${at + 1}`, text)),
    },
    {
      title: 'Set aside',
      items: receipt.setAside.map(({ lines, reason }) =>
        item(lines.length > 0 ? `Line ${lines.join(', ')}` : 'Removed', reason),
      ),
    },
    {
      title: 'Expected changes',
      lead: 'Tests and rules that match these were allowed to change. A fix may always change the tests that its run added.',
      items: receipt.expectedChanges.map((pattern) =>
        item(receipt.inputs.hasPlan ? 'Allowed' : 'Acknowledged', pattern),
      ),
    },
    {
      title: 'Risks',
      items: receipt.risks.map((risk) => item(risk.task, risk.text, note(describeApproval(risk)))),
    },
    {
      title: 'Amendments',
      items: receipt.amendments.map((amendment, index) => item(`Amendment ${index + 1}`, describeAmendment(amendment))),
    },
  ];
}

export function receiptSections(receipt: Receipt, signer: string): ReceiptSection[] {
  const sections: ReceiptSection[] = [
    {
      title: 'Gaps',
      lead: 'Loki could not prove these.',
      items: receipt.gaps.map(({ id, reason, remedy }) => ({ status: 'gap', ...item(id, reason, note(remedy)) })),
    },
    {
      title: 'Facts',
      lead: 'Programs decided these, and they alone set the headline.',
      items: receipt.facts.map(resultItem),
    },
    { title: 'Requirements', items: requirementItems(receipt) },
    { title: 'Screenshots', items: otherScreenshots(receipt) },
    {
      title: 'Assessments',
      lead: 'Models judged these. An open finding blocks delivery; none can make the headline green.',
      items: receipt.assessments.map(resultItem),
    },
    {
      title: 'Phases',
      items: (receipt.phases ?? []).map(({ name, title, status, results }) =>
        item(
          name,
          `${title ? `${title}: ` : ''}${status}`,
          ...results.map(({ id, summary }) => note(`${id}: ${summary}`)),
        ),
      ),
    },
    {
      title: 'Approvals',
      lead: 'receipt.json holds what was signed, each signature, and the keys.',
      items: (receipt.approvals ?? []).map(({ question, phase, lifts, isVoid }) =>
        item(
          question,
          `${lifts ? `Lifts the veto ${lifts} in` : 'Approves'} ${phase}${isVoid ? '; void, as what it covered has changed since' : ''}`,
        ),
      ),
    },
    ...allowancesOf(receipt),
    { title: 'Guardrails', items: guardrailItems(receipt) },
    {
      title: 'Answers',
      items: receipt.answers.map((answer) =>
        item(answer.question, `The ${answer.kind} was answered "${answer.choice}"${answer.note && `: ${answer.note}`}`),
      ),
    },
    {
      title: 'Tasks',
      items: receipt.tasks.map(({ id, title, status, attempts, checkedBy }) => ({
        status: status === 'done' ? 'pass' : 'fail',
        ...item(
          id,
          `${title} (${status}, ${count(attempts, 'attempt')}${checkedBy ? `, checked${where(checkedBy)}` : ''})`,
        ),
      })),
    },
    ...(receipt.calls.length > 0
      ? [{ title: 'Cost', lead: `${describeCost(receipt.cost)}.`, items: [], table: callTable(receipt) }]
      : []),
    { title: 'Record', items: record(receipt, signer) },
  ];
  return sections.filter(({ items, table }) => items.length > 0 || table);
}

export const closingWords = ({ caveats }: Receipt): string[] => [
  ...caveats,
  ABOUT_CHECKS,
  'This page is only a view. `loki receipt verify receipt.json` checks the signed receipt beside it.',
];
