import type { Status } from '../../core/checks/check.ts';
import type { Headline } from '../../core/checks/verdict.ts';
import { indent, mark, paintHeadline, type Style } from '../format.ts';
import { plainly } from '../plain.ts';

export interface Inspection {
  id: 'signature' | 'approvals' | 'signer' | 'commits' | 'diff' | 'branch' | 'evidence' | 'rerun' | 'rules';
  status: Status;
  detail: string;
}

/** What `loki receipt verify` found. */
export interface ReceiptCheck {
  receipt: string;
  /** Whether no check failed. With an untrusted signer, that takes a rerun. */
  valid: boolean;
  signer: string | null;
  trusted: boolean;
  /** Null unless the signature is valid, so that nothing from an edited receipt is shown. */
  run: string | null;
  headline: Headline | null;
  blockers: string[];
  checks: Inspection[];
}

const LABEL_WIDTH = 11;

function headingOf({ valid, trusted, checks }: ReceiptCheck, style: Style): string {
  if (checks.some(({ id, status }) => status === 'fail' && id !== 'signer'))
    return style.red('This receipt fails its check.');
  if (!valid) return style.red('This receipt fails its check, as its signer is UNTRUSTED.');
  if (!trusted) return style.yellow("This receipt's facts came out the same, but its signer is UNTRUSTED.");
  return checks.some(({ id }) => id === 'rules')
    ? style.yellow("This receipt holds, and its signer is trusted, but today's rules judge the change differently.")
    : style.green('This receipt holds, and its signer is trusted.');
}

export function receiptCheckText(unsafe: ReceiptCheck, style: Style): string {
  const { valid, trusted, signer, run, headline, blockers, checks } = plainly(unsafe);
  const row = (label: string, text: string): string =>
    `${label.padEnd(LABEL_WIDTH)}${indent(text, LABEL_WIDTH + 2).trim()}`;
  const blocked = blockers.length > 0 ? ', with delivery blocked' : '';
  const claim = headline && `${valid && trusted ? paintHeadline(headline, style) : headline}${blocked}, for run ${run}`;
  return [
    style.bold(headingOf(unsafe, style)),
    ...checks.map(({ id, status, detail }) => `${mark(status, style)} ${row(id, detail)}`),
    '',
    ...(signer ? [`  ${row(headline ? 'Signed by' : 'Key', signer)}`] : []),
    ...(claim ? [`  ${row('It claims', claim)}`] : []),
  ]
    .join('\n')
    .trimEnd();
}
