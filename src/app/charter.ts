import { LokiError } from '../core/errors.ts';
import { type Charter, JOURNAL_FORMAT } from '../core/events.ts';
import { suggest } from '../core/text.ts';
import type { Repo } from '../system/repo.ts';
import { loadPersonas } from './personas.ts';
import { VERSION } from './version.ts';

export type Terms = Omit<Charter, 'format' | 'loki' | 'personas' | 'approvers'> & Partial<Pick<Charter, 'approvers'>>;

/** Freezes a run's terms together with the personas, and refuses a name that stands for nobody. */
export async function charterOf(repo: Repo, terms: Terms): Promise<Charter> {
  const personas = await loadPersonas(repo, terms.base);
  const { playbook, config } = terms;
  const known = Object.keys(personas);
  const require = (file: string, names: readonly string[]): void => {
    const unknown = names.find((name) => !known.includes(name));
    if (unknown)
      throw new LokiError(
        `${file} names no known persona "${unknown}". ${suggest(unknown, known)}`,
        `Correct ${file}.`,
      );
  };
  require(`the playbook ${playbook.name}`, playbook.phases.flatMap(({ panels }) =>
    panels.flatMap((panel) => panel.personas),
  ));
  require('loki.yaml', Object.keys(config.models.personas));
  return { format: JOURNAL_FORMAT, loki: VERSION, approvers: [], ...terms, personas };
}
