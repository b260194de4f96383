import type { Command } from 'commander';
import { paintHeadline } from '../report/format.ts';
import { plain } from '../report/plain.ts';
import { type Reporting, report } from './output.ts';
import { RUN } from './view-commands.ts';

async function listReceipts(options: Reporting): Promise<void> {
  const list = (await import('../app/receipts.ts')).listReceipts(process.cwd());
  report(options, list, ({ receipts, unreadable }, style) => {
    const rows = receipts.map(
      ({ run, headline, title }) => `${plain(run)}  ${paintHeadline(headline, style)}  ${plain(title)}`,
    );
    return (
      [...rows, ...unreadable.map(plain)].join('\n') || 'There is no receipt here yet. `loki start` ends with one.'
    );
  });
}

export function addReceiptCommands(program: Command): void {
  const receipt = program.command('receipt').description('list or show receipts');
  receipt.command('list').description('list the receipts, newest first').action(listReceipts);
  receipt
    .command('show', { isDefault: true })
    .description("show a run's receipt")
    .argument(...RUN)
    .action(async (run: string | undefined, options: Reporting) => {
      const [{ showReceipt }, { receiptText }] = await Promise.all([
        import('../app/receipts.ts'),
        import('../report/receipt-text.ts'),
      ]);
      report(options, showReceipt(process.cwd(), run), receiptText);
    });
}
