import { isOverdue } from '../core/run/question.ts';
import { openQuestions, type RunState } from '../core/run/state.ts';
import type { Journal } from './journal.ts';

export const newlyOverdue = (state: RunState): string[] =>
  openQuestions(state).flatMap(({ id, askedAt, isFlagged }) =>
    !isFlagged && isOverdue(askedAt, Date.now()) ? [id] : [],
  );

/** Flags each question that has waited for a day, once. */
export function flagOverdue(journal: Journal): void {
  for (const id of newlyOverdue(journal.state)) journal.record({ type: 'question.flagged', id });
}
