import type { Requirement } from '../core/plan.ts';
import type { RunState, TaskState } from '../core/state.ts';
import { clip, unique } from '../core/text.ts';
import { bullets, knownResults, part, quoted } from './prompts.ts';

const MOST_SPEC = 6000;

export function describeTask(state: RunState, task: TaskState): string {
  const {
    plan,
    charter: { spec },
  } = state;
  const requirements = (plan?.requirements ?? []).filter(({ id }) => task.requirements.includes(id));
  const commands = [
    ...knownResults(state).flatMap(({ commands: ran = [] }) => ran.map(({ command }) => command)),
    ...Object.values(plan?.commands ?? {}),
  ];
  return [
    `# Task ${task.id}: ${task.title}\n`,
    part(
      'Requirements',
      bullets(
        requirements.map(
          (item) =>
            `${item.id}: ${item.text} (${task.due.includes(item.id) ? proofOf(item) : 'a later task proves it'})`,
        ),
      ),
    ),
    part(
      'Acceptance',
      task.origin === 'plan' ? bullets(task.acceptance) : quoted('criteria', bullets(task.acceptance)),
    ),
    part('Paths that you may write', bullets(task.paths)),
    part('Existing tests and settings that you may change', bullets(task.changesTests)),
    part('Commands that must pass', bullets(unique(commands.flatMap((line) => line || [])))),
    part(
      `The spec${spec.source ? ` (${spec.source})` : ''}, for context`,
      quoted('spec', task.origin === 'plan' ? excerpt(spec.text, requirements) : clip(spec.text, 4 * MOST_SPEC)),
    ),
  ]
    .filter(Boolean)
    .join('\n');
}

const proofOf = ({ proof, command }: Requirement): string =>
  ({
    test: 'evidence: tests that fail without your change',
    unchanged: 'evidence: tests that pass before and after',
    command: `proved when this passes: ${command}`,
    review: 'judged by review',
  })[proof];

/** A short spec whole; of a long one, its opening and the lines around the task's requirements. */
function excerpt(text: string, requirements: readonly Requirement[]): string {
  if (text.length <= MOST_SPEC) return text;
  const near = new Set(
    requirements.flatMap(({ lines }) => lines.flatMap((line) => [line - 2, line - 1, line, line + 1, line + 2])),
  );
  const own = text.split('\n').filter((_, index) => near.has(index + 1));
  return `${clip(text, MOST_SPEC / 4)}\n[…]\n${own.join('\n')}`;
}
