// A client may ask for less than the project allows, and never for more.
import fs from 'node:fs';
import path from 'node:path';
import type { Tier } from '../core/agent.ts';
import type { Config } from '../core/config.ts';
import { LokiError } from '../core/errors.ts';
import { dollars } from '../core/text.ts';
import { isWithin } from '../core/tier.ts';

export function refuseHigherBudget(budget: number | undefined, { limits }: Config): void {
  if (budget === undefined || budget <= limits.budget) return;
  throw new LokiError(
    `A budget of ${dollars(budget)} is above the project's ${dollars(limits.budget)}.`,
    'Ask for less, or leave it out. Only a person raises limits.budget in loki.yaml.',
  );
}

/** Clients name only tiers, as a model's name cannot be compared with the ceiling. */
export function refuseHigherTier(tier: Tier | undefined, { models: { ceiling } }: Config): void {
  if (tier === undefined || isWithin(tier, ceiling)) return;
  throw new LokiError(
    `The tier ${tier} is above the project's ceiling, ${ceiling}.`,
    'Choose a lower one, or leave it out. Only a person raises models.ceiling in loki.yaml.',
  );
}

/** A spec is sent to a model and shown in results, so it must not be a way to read any of the user's files. */
export function refuseOutsideSpec(spec: string, root: string): void {
  const place = path.resolve(root, spec);
  if (!fs.existsSync(place) || path.relative(root, fs.realpathSync(place)).split(path.sep)[0] !== '..') return;
  throw new LokiError(
    `The spec ${spec} is outside ${root}.`,
    'Copy it into the repository, or give its text as `spec`.',
  );
}
