// A client may ask for less than the project allows, and never for more.

import fs from 'node:fs';
import path from 'node:path';
import { filesOfSpec } from '../app/setup/spec-from-root.ts';
import type { Tier } from '../core/agents/agent.ts';
import { tiersUpTo } from '../core/agents/tier.ts';
import type { Config } from '../core/config/config.ts';
import { LokiError } from '../core/errors.ts';
import { dollars } from '../core/text.ts';

export function refuseHigherBudget(budget: number | undefined, { limits }: Config): void {
  if (budget === undefined || budget <= limits.budget) return;
  throw new LokiError(
    `A budget of ${dollars(budget)} is above the project's ${dollars(limits.budget)}.`,
    'Ask for less, or leave it out. Only a person raises limits.budget in loki.yaml.',
  );
}

/** Clients name only tiers, as a model's name cannot be compared with the ceiling. */
export function refuseHigherTier(tier: Tier | undefined, { models: { ceiling } }: Config): void {
  if (tier === undefined || tiersUpTo(ceiling).includes(tier)) return;
  throw new LokiError(
    `The tier ${tier} is above the project's ceiling, ${ceiling}.`,
    'Choose a lower one, or leave it out. Only a person raises models.ceiling in loki.yaml.',
  );
}

const LOOSEST_FIRST: Config['sandbox'][] = ['off', 'auto', 'required'];

/**
 * Refuses a base whose settings are looser than today's. A verification uses its base's loki.yaml, and an old commit
 * may allow what the project no longer does.
 */
export function refuseLooserBase(base: string, then: Config, now: Config): void {
  const looser = [
    LOOSEST_FIRST.indexOf(then.sandbox) < LOOSEST_FIRST.indexOf(now.sandbox) && 'sandbox',
    then.checks.network && !now.checks.network && 'checks.network',
    ...(['env', 'copy', 'readable', 'writable'] as const).map(
      (key) => then.checks[key]?.some((entry) => !now.checks[key]?.includes(entry)) && `checks.${key}`,
    ),
  ].filter(Boolean);
  if (looser.length === 0) return;
  throw new LokiError(
    `The settings at ${base} allow more than today's loki.yaml: ${looser.join(', ')}.`,
    'Name a later base. A person can use this one in a terminal, with `loki verify --base`.',
  );
}

/** A spec is sent to a model and shown in results, so it must not be a way to read any of the user's files. */
export function refuseOutsideSpec(spec: string, root: string): void {
  if (!fs.existsSync(path.resolve(root, spec))) return;
  const isOutside = (file: string): boolean =>
    path.relative(root, fs.realpathSync(path.resolve(root, file))).split(path.sep)[0] === '..';
  // Check every file of the spec, because a file in its folder or a companion file may be a symlink too.
  const outside = isOutside(spec) ? spec : filesOfSpec(spec, root).find(isOutside);
  if (outside === undefined) return;
  throw new LokiError(
    `The spec ${outside} is outside ${root}.`,
    'Copy it into the repository, or give its text as `spec`.',
  );
}
