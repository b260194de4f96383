import { agentName } from '../../core/agents/route.ts';
import type { Config } from '../../core/config/config.ts';
import { LokiError } from '../../core/errors.ts';
import { suggest } from '../../core/text.ts';

/** The model or tier that `--model` pins, or null for `auto`. */
export function pinFrom(flag: string | undefined): string | null {
  const pin = flag?.trim() ?? 'auto';
  if (/^[^\s-]\S*$/.test(pin)) return pin === 'auto' ? null : pin;
  throw new LokiError(`"${flag}" is no model's name.`, 'Give fast, standard, deep, a name such as opus, or auto.');
}

/**
 * Rejects an unknown agent in `models.personas`. Otherwise a typo would be ignored, and the run would spend money on
 * another agent.
 */
export function checkPersonaAgents({ agents, models }: Config): void {
  const names = agents.map(agentName);
  const unknown = Object.values(models.personas).find(({ agent }) => agent && !names.includes(agent))?.agent;
  if (unknown)
    throw new LokiError(
      `loki.yaml: models.personas names no known agent "${unknown}". ${suggest(unknown, names)}`,
      'Correct loki.yaml.',
    );
}
