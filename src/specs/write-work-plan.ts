import type { Prepared, Spec } from '../core/planning/spec.ts';
import { oneLine } from '../core/text.ts';
import { FIELDS, type FieldShape, type Fields, MARKER, quoteValue } from './work-plan-fields.ts';

/** A plan as Markdown, for a person to edit. formats/work-plan.ts reads it back. */
export function workPlanText(
  { plan, decided }: Prepared,
  { title, source, issue }: Pick<Spec, 'title' | 'source' | 'issue'>,
): string {
  const entry = (head: string, fields: Fields, values: object): string[] => [
    `- ${head}`,
    ...labelled(fields, values).map((line) => `  ${line}`),
  ];
  const sections = {
    Objective: plan.objective ? [quoteValue(plan.objective)] : [],
    Guardrails: labelled(FIELDS.Guardrails, plan),
    Verification: labelled(FIELDS.Verification, plan),
    Commands: labelled(FIELDS.Commands, plan.commands),
    Decisions: decided.flatMap((item) => entry(quoteValue(item.question), FIELDS.Decisions, item)),
    Requirements: plan.requirements.flatMap((item) =>
      entry(`${quoteValue(item.id, /:/)}: ${quoteValue(item.text)}`, FIELDS.Requirements, item),
    ),
    Tasks: plan.tasks.flatMap((task) =>
      entry(`[ ] ${quoteValue(task.id, /:/)}: ${quoteValue(task.title)}`, FIELDS.Tasks, task),
    ),
    'Set aside': plan.setAside.flatMap((item) => entry(quoteValue(item.reason), FIELDS['Set aside'], item)),
  };
  return [
    `# Work plan: ${oneLine(title.replace(/^Work plan: /, ''))}\n\n${MARKER}\n`,
    `${source ? `Made from ${quoteValue(source)}. ` : ''}Edit it, then build it with \`loki start\` and this file's name.\n`,
    ...(issue?.host ? [`Issue: ${issue.host}/${issue.owner}/${issue.repo}#${issue.number}\n`] : []),
    ...Object.entries(sections).map(
      ([name, lines]) => `## ${name}\n${lines.length > 0 ? `\n${lines.join('\n')}\n` : ''}`,
    ),
  ].join('\n');
}

function labelled(fields: Fields, values: object): string[] {
  return Object.entries(fields).flatMap(([label, [key, shape]]) => {
    const value: unknown = Reflect.get(values, key);
    const isAbsent = value === undefined || (value === '' && key === 'verification');
    return isAbsent ? [] : formatValues(value, shape).map((text) => `- ${label}: ${text}`);
  });
}

function formatValues(value: unknown, shape: FieldShape): string[] {
  if (shape === 'flag') return value ? ['yes'] : [];
  const values = shape === 'text' ? String(value).split('\n') : [value].flat().map(String);
  if (shape !== 'list') return values.map((text) => quoteValue(text));
  return values.length > 0 ? [values.map((text) => quoteValue(text, /,/)).join(', ')] : [];
}
