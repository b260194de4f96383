import { confirm, isCancel } from '@clack/prompts';
import { plain } from '../report/plain.ts';
import type { Waiting } from '../report/status.ts';

/** Puts a yes-or-no question to the person at the terminal. Null if they leave it for later. */
export async function askYesOrNo({ text, kind }: Waiting): Promise<'yes' | 'no' | null> {
  process.stdout.write(`${plain(text)}\n`);
  const answer = await confirm({
    message: kind === 'quote' ? 'Build it?' : 'Allow it?',
    initialValue: kind === 'quote',
  });
  process.stdout.write('\n');
  return isCancel(answer) ? null : answer ? 'yes' : 'no';
}
