import type { CheckResult, Status } from '../../core/checks/check.ts';
import { type Headline, verdictOf } from '../../core/checks/verdict.ts';
import { isEssential } from '../../core/run/state.ts';
import { listSome } from '../../core/text.ts';
import { indent, mark, paintHeadline, type Style } from '../format.ts';
import { plainly } from '../plain.ts';
import { proofOf } from './index.ts';
import type { Receipt } from './schema.ts';

export interface Inspection {
  id: 'signature' | 'approvals' | 'signer' | 'commits' | 'diff' | 'branch' | 'rerun';
  status: Status;
  detail: string;
}

/** What `loki receipt verify` found. */
export interface ReceiptCheck {
  receipt: string;
  /** Whether no check failed. A valid receipt may still have an untrusted signer. */
  valid: boolean;
  signer: string | null;
  trusted: boolean;
  /** Null unless the signature is valid, so that nothing from an edited receipt is shown. */
  run: string | null;
  headline: Headline | null;
  blockers: string[];
  checks: Inspection[];
}

/** Lists the differences between a receipt and the results of a rerun. */
export function differences(receipt: Receipt, results: readonly CheckResult[]): string[] {
  const found: string[] = [];
  const compare = (what: string, then: string, now: string, why = ''): void => {
    if (then !== now) found.push(`${what}: the receipt says ${then}, the rerun ${now}${why && ` (${why})`}.`);
  };
  for (const { id, status } of receipt.facts) {
    const now = results.find((result) => result.id === id);
    compare(id, status, now?.status ?? 'nothing', now?.summary);
  }
  // A later version of Loki may have new facts. Those count as differences only if they fail or are gaps.
  for (const { id, status, summary } of results.filter(({ status }) => status === 'fail' || status === 'gap')) {
    if (!receipt.facts.some((fact) => fact.id === id)) compare(id, 'nothing', status, summary);
  }
  for (const { id, status, evidence } of receipt.requirements) {
    const now = proofOf(results, id);
    compare(id, status, now.status);
    const odd = [
      ...evidence.filter((test) => !now.evidence.includes(test)),
      ...now.evidence.filter((test) => !evidence.includes(test)),
    ];
    if (odd.length > 0) found.push(`${id}: its evidence differs in ${listSome(odd)}.`);
  }
  const { headline } = verdictOf({
    results,
    requirements: receipt.requirements.map(({ id }) => id),
    unfinishedTasks: receipt.tasks.filter((task) => task.status !== 'done' && isEssential(task)).map(({ id }) => id),
  });
  compare('The headline', receipt.headline, headline);
  return found;
}

const LABEL_WIDTH = 11;

export function receiptCheckText(unsafe: ReceiptCheck, style: Style): string {
  const { valid, trusted, signer, run, headline, blockers, checks } = plainly(unsafe);
  const heading = !valid
    ? style.red('This receipt fails its check.')
    : trusted
      ? style.green('This receipt holds, and its signer is trusted.')
      : style.yellow('This receipt is intact, but its signer is UNTRUSTED.');
  const row = (label: string, text: string): string =>
    `${label.padEnd(LABEL_WIDTH)}${indent(text, LABEL_WIDTH + 2).trim()}`;
  const blocked = blockers.length > 0 ? ', with delivery blocked' : '';
  const claim = headline && `${valid && trusted ? paintHeadline(headline, style) : headline}${blocked}, for run ${run}`;
  return [
    style.bold(heading),
    ...checks.map(({ id, status, detail }) => `${mark(status, style)} ${row(id, detail)}`),
    '',
    ...(signer ? [`  ${row(headline ? 'Signed by' : 'Key', signer)}`] : []),
    ...(claim ? [`  ${row('It claims', claim)}`] : []),
  ]
    .join('\n')
    .trimEnd();
}
