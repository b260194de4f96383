import { type Persona, personaSchema } from '../core/persona.ts';
import { shipped } from '../system/places.ts';
import type { Repo } from '../system/repo.ts';
import { readText } from '../system/text-file.ts';
import { namesIn } from './kit.ts';
import { parseYaml } from './yaml-file.ts';

export const shippedPersonas = (): Record<string, Persona> =>
  Object.fromEntries(
    namesIn('personas').map((name) => [
      name,
      { name, ...parseYaml(readText(shipped('kit', 'personas', `${name}.yaml`)), personaSchema, name) },
    ]),
  );

/** Every persona that a run from this commit may use. */
export const loadPersonas = async (_repo: Repo, _base: string): Promise<Record<string, Persona>> => shippedPersonas();
