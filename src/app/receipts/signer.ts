// Judges who signed a receipt. Anyone can edit a receipt and sign it again, so an unknown key alone shows nothing.
import { listSome } from '../../core/text.ts';
import type { Inspection } from '../../report/receipt/check.ts';
import type { Receipt } from '../../report/receipt/schema.ts';
import { factsWithoutFinalChecks } from './rerun.ts';

const UNKNOWN = "Untrusted: it is not this machine's key, and anyone can edit a receipt and sign it again.";
const NAME_THE_KEY = 'Name the key that you expect with --signer';

const inspection = (status: Inspection['status'], detail: string): Inspection => ({ id: 'signer', status, detail });

/** Null if the key is not this machine's, and the user named no other. */
export function judgeKnownSigner(trusted: boolean, expected: string | null): Inspection | null {
  if (trusted)
    return inspection('pass', `Trusted: it is ${expected ? 'the key that you named' : "this machine's key"}.`);
  return expected ? inspection('fail', `Untrusted: you named another key, ${expected}.`) : null;
}

/** An unknown key fails, unless a rerun has just shown every fact again. `checks` are the other inspections. */
export function judgeUnknownSigner(receipt: Receipt, checks: readonly Inspection[]): Inspection {
  const rerun = checks.find(({ id }) => id === 'rerun');
  if (!rerun) return inspection('fail', `${UNKNOWN}\n${NAME_THE_KEY}, or check the facts yourself with --rerun.`);
  // A forger could claim older rules, to excuse a gap that the receipt leaves out.
  const hasOtherRules = checks.some(({ id }) => id === 'rules');
  if (rerun.status !== 'pass' || hasOtherRules || factsWithoutFinalChecks(receipt))
    return inspection('fail', `${UNKNOWN}\nThe rerun did not show its facts again. ${NAME_THE_KEY}.`);

  const allowed = [...receipt.expectedChanges, ...receipt.inputs.allowedRisks];
  const lines = [
    "Untrusted: it is not this machine's key. The rerun has shown the headline and each fact's status again.",
    'Nobody that you know vouches for the rest: the choice of base, the requirements, the reviews, the approvers, ' +
      'the cost, and the wording of its summaries and gaps.',
    ...(allowed.length > 0
      ? [`The rerun also took its word that these changes are allowed: ${listSome(allowed, 20)}.`]
      : []),
  ];
  return inspection('gap', lines.join('\n'));
}
