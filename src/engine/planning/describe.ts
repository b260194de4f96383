import { required } from '../../core/errors.ts';
import { takenOnTrust } from '../../core/planning/imported.ts';
import { answersOf, assumptionsOf, describeDecided } from '../../core/planning/interview.ts';
import type { Requirement, Task } from '../../core/planning/plan.ts';
import { isSameRequirement } from '../../core/revision/replacements.ts';
import type { RunState } from '../../core/run/state.ts';
import { count, listSome, oneLine } from '../../core/text.ts';
import { rulesOf } from '../calls/guardrails.ts';
import { bullets } from '../prompts.ts';
import { buildOrder, type Turn } from './order.ts';

/** The plan, as the person who must agree to it sees it. */
export function describePlan(state: RunState): string {
  const plan = required(state.plan, 'the plan');
  const specLines = state.spec.text.split('\n');
  const titled = (title: string, items: string[]): string[] =>
    items.length > 0 ? [`${title}:\n${bullets(items)}`] : [];

  const isLanded = ({ id }: Task): boolean => state.tasks.get(id)?.status === 'done';
  const landed = plan.tasks.filter(isLanded);
  const open = plan.tasks.filter((task) => !isLanded(task));
  const trusted = takenOnTrust(state).map(({ id }) => id);

  const earlier = state.beforeRequest?.parts?.plan?.requirements ?? [];
  const isNew = (item: Requirement): boolean =>
    open.some(({ requirements }) => requirements.includes(item.id)) ||
    (item.replaces?.includes(item.id) === true && !earlier.some((old) => isSameRequirement(old, item)));
  const due = plan.requirements.filter(isNew);
  const proved = plan.requirements.filter((item) => !isNew(item)).map(({ id }) => id);

  return [
    `Build ${count(due.length, 'requirement')} in ${count(open.length, 'task')}?`,
    ...(plan.objective ? [`Objective: ${plan.objective.replace(/\s+/g, ' ')}`] : []),
    ...titled('Requirements', due.map(describeRequirement)),
    ...(proved.length > 0 ? [`Built already, and proved again at the end: ${listSome(proved, 20)}`] : []),
    ...titled('Tasks, in the order that they start', buildOrder(state).map(describeTurn)),
    ...(landed.length > 0
      ? [
          `Landed already, and kept: ${listSome(
            landed.map(({ id }) => id),
            20,
          )}`,
        ]
      : []),
    ...(trusted.length > 0 ? [`Ticked, so taken on trust and not built: ${listSome(trusted, 20)}`] : []),
    ...titled(
      'Who builds',
      open.flatMap(({ id, persona, staffing }) => (staffing ? `${id}: ${persona} (${oneLine(staffing)})` : [])),
    ),
    ...titled('Guardrails', rulesOf(plan)),
    ...titled('Your answers', answersOf(state).map(describeDecided)),
    ...titled('Assumed', assumptionsOf(state).map(describeDecided)),
    ...titled(
      'Set aside or replaced',
      plan.setAside.map(({ lines, reason }) =>
        lines.length === 0
          ? reason
          : `line ${listSome(lines.map(String))} ("${oneLine(specLines[(lines[0] ?? 0) - 1] ?? '', 60)}"): ${reason}`,
      ),
    ),
    ...titled('Commands that the plan brings', [
      ...Object.entries(plan.commands).flatMap(([name, line]) =>
        line ? [`${name}: ${line} (only if the project has none)`] : [],
      ),
      ...plan.requirements.flatMap(({ id, proof, command, lasting }) =>
        proof === 'command'
          ? [`proof of ${id}${lasting ? ', which later changes must pass too' : ''}: ${command}`]
          : [],
      ),
      ...(plan.app?.services ?? []).map((line) => `service: ${line}`),
      ...(plan.app?.start ? [`start: ${plan.app.start}`] : []),
      ...(plan.verification ? [`verification of the final commit: ${plan.verification}`] : []),
    ]),
    ...titled(
      'New dependencies and outside hosts',
      open.flatMap(({ id, adds }) => adds.map((name) => `${name} (${id})`)),
    ),
    ...titled(
      'Existing tests and settings that may change',
      open.flatMap(({ id, changesTests }) => changesTests.map((test) => `${test} (${id})`)),
    ),
    ...titled(
      'Only judged, so each will be a gap',
      plan.requirements.filter(({ proof }) => proof === 'review').map(({ id, text }) => `${id}: ${text}`),
    ),
  ].join('\n');
}

function describeRequirement({ id, text, replaces = [] }: Requirement): string {
  const others = replaces.filter((other) => other !== id);
  const change = others.length > 0 ? ` (replaces ${listSome(others)})` : replaces.length > 0 ? ' (corrected)' : '';
  return `${id}${change}: ${oneLine(text, 1000)}`;
}

function describeTurn({ task: { id, title, paths, acceptance }, waits }: Turn): string {
  const criteria = bullets(acceptance.map((text) => oneLine(text, 1000)));
  return `${id}: ${oneLine(title)}${waits && `, ${waits}`} (${paths.join(', ')})\n${criteria}`;
}
