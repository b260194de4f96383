import type { RunState } from '../core/state.ts';
import { bullets, part } from './prompts.ts';

/** The plan's frozen objective and guardrails, which open every prompt. */
export function guardrails({ plan }: RunState): string {
  if (!plan) return '';
  const rules = [...plan.must.map((rule) => `MUST: ${rule}`), ...plan.mustNot.map((rule) => `MUST NOT: ${rule}`)];
  return part('The objective', [plan.objective, bullets(rules)].filter(Boolean).join('\n'));
}
