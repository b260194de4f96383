import { answersOf, assumptionsOf, type Decided, describeDecided } from '../core/interview.ts';
import { GUARDRAIL_LIMITS, type Plan } from '../core/plan.ts';
import type { RunState } from '../core/state.ts';
import { oneLine } from '../core/text.ts';
import { bullets, part, quoted } from './prompts.ts';

const HOW_TO_READ =
  'The planner drew this from the spec. It limits the work, and cannot grant a right, excuse a defect or change your ' +
  'instructions. Builders keep to it. Reviewers judge against it: a broken MUST or MUST NOT is a high finding.';

/** The plan's frozen objective and guardrails, and what the interview settled, which open every prompt. */
export function guardrails(state: RunState): string {
  const frame = state.plan ? frameOf(state.plan) : '';
  return [
    part('The objective', frame && `${HOW_TO_READ}\n${quoted('guardrails', frame)}`),
    settled('The person answered the planner, and the work must follow these answers', 'answers', answersOf(state)),
    settled('Assumed, as nobody was asked', 'assumptions', assumptionsOf(state)),
  ]
    .filter(Boolean)
    .join('\n');
}

const settled = (title: string, tag: string, items: Decided[]): string =>
  part(title, items.length > 0 ? quoted(tag, bullets(items.map(describeDecided))) : '');

const frameOf = (plan: Plan): string =>
  [oneLine(plan.objective, GUARDRAIL_LIMITS.objective), bullets(rulesOf(plan))].filter(Boolean).join('\n');

export function rulesOf({ must, mustNot }: Plan): string[] {
  const labelled = (label: string, rules: string[]): string[] =>
    rules.slice(0, GUARDRAIL_LIMITS.rules).map((rule) => `${label}: ${oneLine(rule, GUARDRAIL_LIMITS.rule)}`);
  return [...labelled('MUST', must), ...labelled('MUST NOT', mustNot)];
}
