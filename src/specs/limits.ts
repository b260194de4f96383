import { LokiError } from '../core/errors.ts';

export const MAX_TASKS = 2000;
export const MAX_DEPTH = 64;

export const tooManyTasks = (name: string): LokiError =>
  new LokiError(`${name} goes past the limit of 2,000 tasks.`, 'Split it into smaller plans.');

export const tooDeep = (name: string, line: number): LokiError =>
  new LokiError(`${name} line ${line} is nested past the limit of ${MAX_DEPTH} levels.`, 'Flatten it.');
