import type { Profile } from '../app/knowledge/persona-admin.ts';
import { describeRecord } from '../core/config/persona.ts';
import { count } from '../core/text.ts';
import { block, type Style, widest } from '../report/format.ts';
import { plainly } from '../report/plain.ts';

export function rosterText({ personas }: { personas: Profile[] }, style: Style): string {
  const width = widest(personas.map(({ name }) => name)) + 2;
  const row = (name: string, scope: string, tier: string, veto: string, rest: string): string =>
    name.padEnd(width) + scope.padEnd(11) + tier.padEnd(10) + veto.padEnd(6) + rest;
  const rows = personas.map(({ name, scope, tier, veto, record, refinements }) => {
    const { length } = refinements.filter(({ status }) => status === 'in effect');
    const learned = length > 0 ? `; ${count(length, 'refinement')}` : '';
    return row(name, scope, tier, veto ? 'yes' : '', (record ? describeRecord(record) : '–') + learned);
  });
  return [style.bold(row('Persona', 'Scope', 'Tier', 'Veto', 'Record')), ...rows].join('\n');
}

export function profileText(shown: Profile, style: Style): string {
  const { name, scope, tier, veto, record, mandate, guidance, words, paths, refinements } = plainly(shown);
  const log = refinements.flatMap(({ id, status, text, run, task, keptAt, undoneAt }) => [
    `${id}  ${status}: ${text}`,
    style.dim(`  kept ${keptAt} from run ${run}, task ${task}${undoneAt ? `; undone ${undoneAt}` : ''}`),
  ]);
  return [
    `${style.bold(name)}: scope ${scope}, tier ${tier}${veto ? ', holds a veto' : ''}; ${describeRecord(record ?? undefined)}\n`,
    ...block('Mandate', [mandate], style),
    ...block('Guidance', guidance ? [guidance] : [], style),
    ...block('Suits', [words.join(', '), paths.join(', ')].filter(Boolean), style),
    ...block('Refinements', log, style),
  ]
    .join('\n')
    .trimEnd();
}
