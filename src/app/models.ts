import type { Config } from '../core/config.ts';
import { LokiError } from '../core/errors.ts';
import { agentName } from '../core/route.ts';
import { suggest } from '../core/text.ts';

/** What `--model` pins. */
export function pinFrom(flag: string | undefined): string | null {
  const pin = flag?.trim() ?? 'auto';
  if (/^[^\s-]\S*$/.test(pin)) return pin === 'auto' ? null : pin;
  throw new LokiError(`"${flag}" is no model's name.`, 'Give fast, standard, deep, a name such as opus, or auto.');
}

/** A misspelt name in `models.personas` would otherwise be passed over, and the run paid for on another model. */
export function checkPersonaModels({ agents, models }: Config, personas: readonly string[]): void {
  const names = agents.map(agentName);
  for (const [persona, { agent }] of Object.entries(models.personas)) {
    const [word, known] = personas.includes(persona) ? [agent, names] : [persona, personas];
    if (word !== undefined && !known.includes(word))
      throw new LokiError(
        `loki.yaml: models.personas names an unknown "${word}". ${suggest(word, known)}`,
        'Correct loki.yaml.',
      );
  }
}
