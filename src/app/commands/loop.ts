import { LokiError } from '../../core/errors.ts';
import { readProse } from '../../specs/prose.ts';
import { begin, type Result, type RunObserver } from '../runs/session.ts';
import { contractFor } from '../setup/checker-contract.ts';
import { loadPlaybook } from '../setup/kit.ts';
import { type StartOptions, settingsFor } from './start.ts';

export interface LoopOptions extends Pick<StartOptions, 'agent' | 'model' | 'budget'> {
  check: string;
  max?: number;
  patience?: number;
  lock?: string[];
}

/**
 * Works towards a goal until the user's checker passes. The checker and its locked files are frozen before the first
 * call.
 */
export async function loop(cwd: string, goal: string, options: LoopOptions, observer: RunObserver): Promise<Result> {
  const command = options.check.trim();
  if (!goal.trim() || !command)
    throw new LokiError(
      `The ${command ? 'goal' : 'check'} is empty.`,
      'For example: loki loop "Fix the lint errors" --check "npm run lint"',
    );

  const usual = loadPlaybook('loop', cwd);
  const playbook = { ...usual, attempts: options.max ?? usual.attempts, patience: options.patience ?? usual.patience };
  const { repo, settings } = await settingsFor(cwd, readProse(goal.trim(), null), playbook, options, observer);
  // A loop takes its attempts and patience from its flags or playbook. Those in loki.yaml are for tasks.
  const config = {
    ...settings.config,
    limits: { ...settings.config.limits, attempts: undefined, patience: undefined },
  };
  const checker = contractFor(
    command,
    options.lock,
    [...(await repo.list(settings.base)).keys()],
    settings.folder ?? '.',
  );
  return begin(repo, { ...settings, config, checker }, false, observer);
}
