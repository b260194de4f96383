import { LokiError } from './errors.ts';
import type { Change } from './replies.ts';

export type RunLimit = 'budget' | 'calls' | 'hours';

export type Topic =
  | { kind: 'quote' }
  | { kind: 'amendment'; task: string; change: Change }
  | { kind: 'escalation'; loop: string; task: string | null }
  | { kind: 'behaviour' }
  /** A vote found no leader. */
  | { kind: 'tie'; options: string[] }
  /** A task is quoted above the threshold. */
  | { kind: 'cost'; task: string }
  /** The `manual` agent: a person carries the payload to a chat. */
  | { kind: 'delegation'; payload: string }
  /** The planner asks. Without a recommendation, only a person's own words settle it. */
  | { kind: 'interview'; question: string; recommended: string | null }
  /** An attempt's diff holds something that the plan did not name. */
  | { kind: 'risk'; task: string; risks: string[] }
  /** A builder proposes work beyond its task. */
  | { kind: 'growth'; task: string }
  | { kind: 'finding'; finding: string; canRetry: boolean }
  | { kind: 'limit'; limit: RunLimit; value: number }
  /** Several tasks failed in a row, so the cause may lie outside them. */
  | { kind: 'streak' };

/** A durable request to a person. */
export type Question = Topic & {
  id: string;
  /** Stable across restarts, so that nothing is asked twice. */
  key: string;
  phase: string;
  text: string;
};

export type Choice = 'yes' | 'no' | 'retry' | 'skip' | 'amend' | 'raise' | 'continue' | 'waive' | 'say';

export interface Answer {
  choice: Choice;
  /** The words after the choice: guidance, paths or a number. */
  note: string;
}

export interface Option {
  /** The text to give to `loki answer`. */
  text: string;
  effect: string;
}

export function optionsFor(question: Topic): Option[] {
  switch (question.kind) {
    case 'quote':
    case 'behaviour':
      return [
        { text: 'yes', effect: 'build this plan' },
        { text: 'no', effect: 'end the run here' },
      ];
    case 'interview':
      return [
        ...(question.recommended ? [{ text: 'yes', effect: 'take the recommended answer' }] : []),
        { text: 'YOUR ANSWER', effect: 'answer in your own words' },
      ];
    case 'tie':
      return question.options.map((option, at) => ({ text: String(at + 1), effect: option }));
    case 'cost':
      return [
        { text: 'yes', effect: 'build it' },
        { text: 'no', effect: 'leave it undone, and build the rest' },
      ];
    case 'delegation':
      return [{ text: '--file=REPLY', effect: "hand in the chat's reply, with any patch" }];
    case 'growth':
      return [
        { text: 'yes', effect: 'add this work to the plan' },
        { text: 'no GUIDANCE', effect: 'refuse it; the builder keeps to its task' },
      ];
    case 'risk':
    case 'amendment':
      return [
        { text: 'yes', effect: 'grant it, and check the same attempt again' },
        { text: 'no GUIDANCE', effect: 'refuse it; the builder must find another way' },
      ];
    case 'escalation': {
      const retry = { text: 'retry GUIDANCE', effect: 'go on from the best attempt, with fresh attempts' };
      if (question.task === null) return [retry];
      return [
        retry,
        { text: 'amend PATH...', effect: 'let it write these paths and change their tests, then retry' },
        { text: 'skip', effect: 'leave it undone, and let the tasks that wait for it start' },
      ];
    }
    case 'finding':
      return [
        ...(question.canRetry ? [{ text: 'retry GUIDANCE', effect: 'try once more to settle it' }] : []),
        { text: 'waive REASON', effect: 'accept the work as it is; the receipt records your reason' },
      ];
    case 'limit':
      return [{ text: `raise ${question.value * 2}`, effect: `set the limit on ${question.limit} to that number` }];
    case 'streak':
      return [{ text: 'continue', effect: 'start the remaining tasks' }];
  }
}

const SYNONYMS: Record<string, Choice> = { y: 'yes', ok: 'yes', grant: 'yes', accept: 'yes', n: 'no', deny: 'no' };

export function parseAnswer(question: Question, text: string): Answer {
  const [, word = '', note = ''] = /^\s*([^\s:,]*)[\s:,]*([\s\S]*?)\s*$/.exec(text) ?? [];
  const options = optionsFor(question).map((option) => option.text);
  const said = word.toLowerCase();
  const choice = (Object.hasOwn(SYNONYMS, said) ? SYNONYMS[said] : said) as Choice;
  const refuse = (why: string): LokiError =>
    new LokiError(`${why} ${question.id}.`, `Answer with one of: ${options.join(' | ')}`);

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
    if (!/\{\s*"|^(diff --git|\+\+\+) /m.test(text)) throw refuse('Only a reply with a JSON object or a patch settles');
    return { choice: 'say', note: text };
  }
  if (question.kind === 'interview' && text.trim()) {
    const takesAdvice = choice === 'yes' && !note && question.recommended;
    return takesAdvice ? { choice: 'yes', note: takesAdvice } : { choice: 'say', note: text.trim() };
  }
  // "skip the slow test" is guidance, and must not drop the task.
  const isChoice = options.some((option) => option.split(' ')[0] === choice) && !(choice === 'skip' && note);
  if (isChoice && choice === 'amend' && !note) throw refuse('"amend" needs at least one path to settle');
  if (isChoice && choice === 'waive' && !note) throw refuse('"waive" needs a reason to settle');
  if (isChoice) return { choice, note };
  if (question.kind === 'escalation' && text.trim()) return { choice: 'retry', note: text.trim() };
  throw refuse(`"${text}" does not settle`);
}

export const isOverdue = (askedAt: string, now: number): boolean => now - Date.parse(askedAt) > 24 * 3_600_000;
