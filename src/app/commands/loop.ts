import { LokiError } from '../../core/errors.ts';
import { readProse } from '../../specs/prose.ts';
import { begin, type Result, type Watcher } from '../runs/session.ts';
import { contractFor } from '../setup/checker-contract.ts';
import { loadPlaybook } from '../setup/kit.ts';
import { type StartOptions, termsFor } from './start.ts';

export interface LoopOptions extends Pick<StartOptions, 'agent' | 'model' | 'budget'> {
  check: string;
  max?: number;
  patience?: number;
  lock?: string[];
}

/** Works towards a goal until the user's checker passes. The contract is fixed before the first call. */
export async function loop(cwd: string, goal: string, options: LoopOptions, watcher: Watcher): Promise<Result> {
  const command = options.check.trim();
  if (!goal.trim() || !command)
    throw new LokiError(
      `The ${command ? 'goal' : 'check'} is empty.`,
      'For example: loki loop "Fix the lint errors" --check "npm run lint"',
    );

  const usual = loadPlaybook('loop', cwd);
  const playbook = { ...usual, attempts: options.max ?? usual.attempts, patience: options.patience ?? usual.patience };
  const { repo, terms } = await termsFor(cwd, readProse(goal.trim(), null), playbook, options, watcher);
  // The limits in loki.yaml are for tasks; a loop's are its own.
  const config = { ...terms.config, limits: { ...terms.config.limits, attempts: undefined, patience: undefined } };
  const checker = contractFor(command, options.lock, [...(await repo.list(terms.base)).keys()], terms.folder ?? '.');
  return begin(repo, { ...terms, config, checker }, false, watcher);
}
