import { confirm, isCancel, text } from '@clack/prompts';
import { plain } from '../report/plain.ts';
import type { Waiting } from '../report/status.ts';

/** Puts a question to the person at the terminal. Null if they leave it for later. */
export async function ask(question: Waiting): Promise<string | null> {
  process.stdout.write(`${plain(question.text)}\n`);
  const answer = await (question.kind === 'interview' ? inWords(question) : yesOrNo(question));
  process.stdout.write('\n');
  return answer;
}

const PROMPTS: Partial<Record<Waiting['kind'], string>> = {
  quote: 'Build it?',
  sandbox: 'Run agents without a sandbox on this machine, now and in later runs?',
};

async function yesOrNo({ kind }: Waiting): Promise<string | null> {
  const answer = await confirm({
    message: PROMPTS[kind] ?? 'Allow it?',
    initialValue: kind === 'quote',
  });
  // Declining to run without a sandbox leaves the question open, so the user can install one and resume.
  if (isCancel(answer) || (!answer && kind === 'sandbox')) return null;
  return answer ? 'yes' : 'no';
}

async function inWords({ options }: Waiting): Promise<string | null> {
  const hasAdvice = options.length > 1;
  const answer = await text({
    message: hasAdvice ? 'Your answer (Enter takes the recommendation)' : 'Your answer',
    validate: (typed) => (hasAdvice || typed?.trim() ? undefined : 'Type an answer, or press Ctrl-C to answer later.'),
  });
  return isCancel(answer) ? null : answer.trim() || 'yes';
}

export const agrees = async (message: string): Promise<boolean> =>
  (await confirm({ message, initialValue: false })) === true;
