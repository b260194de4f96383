import type { Command } from 'commander';
import type { CheckOptions } from '../app/receipts/verify.ts';
import { EXIT } from '../core/errors.ts';
import { paintHeadline } from '../report/format.ts';
import { plain } from '../report/plain.ts';
import { inform, type Reporting, report } from './output.ts';

async function list(options: Reporting): Promise<void> {
  const { listReceipts } = await import('../app/receipts/index.ts');
  report(options, listReceipts(process.cwd()), ({ receipts, unreadable }, style) => {
    const rows = receipts.map(
      ({ run, headline, title }) => `${plain(run)}  ${paintHeadline(headline, style)}  ${plain(title)}`,
    );
    return (
      [...rows, ...unreadable.map(plain)].join('\n') || 'There is no receipt here yet. `loki start` ends with one.'
    );
  });
}

async function show(wanted: string | undefined, options: Reporting): Promise<void> {
  const [{ namesFile, showReceipt, showReceiptFile }, { receiptText }] = await Promise.all([
    import('../app/receipts/index.ts'),
    import('../report/receipt/text.ts'),
  ]);
  const cwd = process.cwd();
  if (wanted === undefined || !namesFile(cwd, wanted)) return report(options, showReceipt(cwd, wanted), receiptText);
  const { receipt, signer, trusted } = showReceiptFile(cwd, wanted);
  report(options, receipt, receiptText);
  if (!trusted)
    inform(`Its signer, ${signer}, is untrusted here. \`loki receipt verify --signer KEY\` checks who it is.`);
}

async function verify(file: string | undefined, options: CheckOptions & Reporting): Promise<void> {
  const [{ verifyReceipt }, { receiptCheckText }, { withNotices }] = await Promise.all([
    import('../app/receipts/verify.ts'),
    import('../report/receipt/check.ts'),
    import('./still-running.ts'),
  ]);
  const check = await withNotices((stop) => verifyReceipt(process.cwd(), file, options, { warn: inform, stop }));
  report(options, check, receiptCheckText);
  process.exitCode = check.valid ? EXIT.ok : EXIT.blocked;
}

async function printKey(options: Reporting): Promise<void> {
  const key = (await import('../app/receipts/index.ts')).publicKey();
  report(options, key, ({ fingerprint, publicKey }) => `${fingerprint}\n${publicKey.trim()}`);
}

export function addReceiptCommands(program: Command): void {
  const receipt = program.command('receipt').description('list, show or verify receipts');
  receipt.command('list').description('list the receipts, newest first').action(list);
  receipt
    .command('show', { isDefault: true })
    .description('show a receipt')
    .argument('[run]', "a run or a receipt's file (default: the latest run)")
    .action(show);
  receipt
    .command('verify')
    .description('check that a receipt is unedited, has a known signer, and still fits its branch')
    .argument('[file]', "a receipt.json, with its receipt.dsse.json beside it (default: the latest run's)")
    .option('--rerun', "run the checks again, with no cache; this runs the project's code")
    .option(
      '--signer <key>',
      "the signer to trust, as a public key file or a fingerprint (default: this machine's key)",
    )
    .action(verify);
  receipt.command('key').description("print this machine's public key, for others' --signer").action(printKey);
}
