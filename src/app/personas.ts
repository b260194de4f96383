import { type Persona, personaFrom, personaSchema } from '../core/persona.ts';
import { shipped } from '../system/places.ts';
import type { Repo } from '../system/repo.ts';
import { readText } from '../system/text-file.ts';
import { namesIn } from './kit.ts';
import { parseYaml } from './yaml-file.ts';

/** The names under which the engine calls two of the roster. */
const ALIASES = { judge: 'orch-judge', researcher: 'orch-researcher' };

export const shippedPersonas = (): Record<string, Persona> =>
  Object.fromEntries(
    [...namesIn('personas').map((name) => [name, name] as const), ...Object.entries(ALIASES)].map(([name, file]) => [
      name,
      personaFrom(name, parseYaml(readText(shipped('kit', 'personas', `${file}.yaml`)), personaSchema, file)),
    ]),
  );

/** Every persona that a run from this commit may use. */
export const loadPersonas = async (_repo: Repo, _base: string): Promise<Record<string, Persona>> => shippedPersonas();
