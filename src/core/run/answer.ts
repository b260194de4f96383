import { LokiError } from '../errors.ts';
import type { Requirement } from '../planning/plan.ts';
import { type Answer, type Choice, optionsFor, type Question } from './question.ts';

const SYNONYMS: Record<string, Choice> = { y: 'yes', ok: 'yes', grant: 'yes', accept: 'yes', n: 'no', deny: 'no' };

/** A single word or a refusal is not taken as guidance, as guidance grants more attempts. Any text after `retry` is. */
const NO_GUIDANCE = /^\p{Cased_Letter}*[.!]?$|^(skip|no|stop|cancel|abort|give up)\b/iu;

export function parseAnswer(question: Question, text: string): Answer {
  const [, word = '', note = ''] = /^\s*([^\s:,]*)[\s:,]*([\s\S]*?)\s*$/.exec(text) ?? [];
  const options = optionsFor(question).map((option) => option.text);
  const said = word.toLowerCase();
  const choice = (Object.hasOwn(SYNONYMS, said) ? SYNONYMS[said] : said) as Choice;
  const refuse = (why: string): LokiError =>
    new LokiError(`${why} ${question.id}.`, `Answer with one of: ${options.join(' | ')}`);

  if (question.kind === 'approval')
    throw new LokiError(
      `${question.id} is an approval, which only a signature can give.`,
      `Use \`loki approve ${question.id} --key FILE\`, or \`loki reject\`.`,
    );
  if (question.kind === 'limit') {
    const value = Number((choice === 'raise' ? note : text).replace('$', ''));
    if (!(Number.isFinite(value) && value > question.value)) throw refuse(`A number above ${question.value} settles`);
    return { choice: 'raise', note: String(value) };
  }
  if (question.kind === 'tie') {
    const option = question.options[Number(text) - 1];
    if (option === undefined) throw refuse("Only an option's number settles");
    return { choice: 'say', note: option };
  }
  if (question.kind === 'delegation') {
    if (!/\{\s*"|^(diff --git|\+\+\+) /m.test(text))
      throw new LokiError(
        `Only a reply with a JSON object or a patch settles ${question.id}.`,
        'Ask the chat to end with the JSON object that the prompt describes, and hand in that reply.',
      );
    return { choice: 'say', note: text };
  }
  if (question.kind === 'interview' && text.trim()) {
    const takesAdvice = choice === 'yes' && !note && question.recommended;
    return takesAdvice ? { choice: 'yes', note: takesAdvice } : { choice: 'say', note: text.trim() };
  }
  if (question.kind === 'quote' && choice === 'change') {
    const request = note.replace(/^this\s*(:\s*|$)/i, '');
    if (!request) throw refuse('"change this:" needs the change after it to settle');
    return { choice, note: note.length > request.length ? request : text.trim().replace(/^change\s*:\s*/i, '') };
  }
  // "skip the slow test" is guidance, and must not drop the task.
  const isChoice = options.some((option) => option.split(' ')[0] === choice) && !(choice === 'skip' && note);
  if (isChoice && choice === 'amend' && !note) throw refuse('"amend" needs at least one path to settle');
  if (isChoice && choice === 'proof' && !/\S\s+\S/.test(note))
    throw refuse('"proof" needs a requirement\'s id and a command to settle');
  if (isChoice && choice === 'waive' && !note) throw refuse('"waive" needs a reason to settle');
  if (isChoice) return { choice, note };
  if (question.kind === 'escalation' && !NO_GUIDANCE.test(text.trim())) return { choice: 'retry', note: text.trim() };
  throw refuse(`"${text}" does not settle`);
}

/** Reads the words after "proof": a requirement's id, and a kind of proof or a command. */
export function proofIn(note: string): Pick<Requirement, 'id' | 'proof' | 'command'> {
  const [, id = '', rest = ''] = /^(\S+?):?\s+(.*)$/s.exec(note) ?? [];
  const kind = (['test', 'unchanged', 'review'] as const).find((name) => name === rest);
  return kind ? { id, proof: kind } : { id, proof: 'command', command: rest };
}
