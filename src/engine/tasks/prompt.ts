import type { CheckResult } from '../../core/checks/check.ts';
import { isJourney, JOURNEYS_FOLDER } from '../../core/checks/file-roles.ts';
import { reachable } from '../../core/planning/graph.ts';
import type { Requirement } from '../../core/planning/plan.ts';
import { SPEC_COPY } from '../../core/planning/spec-paths.ts';
import { testerFiles } from '../../core/product/tester.ts';
import { withRequests } from '../../core/revision/request.ts';
import { attemptsOf, type RunState, type TaskState } from '../../core/run/state.ts';
import { clip, listSome, oneLine, unique } from '../../core/text.ts';
import { findRules } from '../commits/find-rules.ts';
import { conventionAt } from '../commits/history.ts';
import { bullets, knownResults, part, quoted, quotedList, readFirst, startedIn } from '../prompts.ts';
import type { Run } from '../run.ts';

const MAX_SPEC = 30_000;
const MAX_OTHERS = 200;
const SUBJECTS_SHOWN = 12;

const ABOUT_JOURNEYS =
  `The Playwright tests in ${JOURNEYS_FOLDER} try the running product, and must pass. If you can run commands, \`"$LOKI_JOURNEYS" [FILE...]\` starts ` +
  'the product from this folder, runs them, and names their screenshots. Build first, and remove any data that it leaves.';

const hasJourneys = (state: RunState): boolean =>
  testerFiles(state).some(isJourney) || knownResults(state).some(({ id }) => id === 'journeys');

const canRun = ({ status, gaps }: CheckResult): boolean =>
  status !== 'n/a' && !gaps.some(({ id }) => id.endsWith('-cannot-run'));

export function describeTask(state: RunState, task: TaskState): string {
  const { plan, spec } = state;
  const requirements = (plan?.requirements ?? []).filter(({ id }) => task.requirements.includes(id));
  const commands = [
    ...knownResults(state)
      .filter(canRun)
      .flatMap(({ commands: ran = [] }) => ran.map(({ command }) => command)),
    ...Object.values(plan?.commands ?? {}),
  ];
  const whole = task.lineage?.whole;
  const replaced = requirements.flatMap(({ replaces = [] }) => replaces);
  const location = spec === state.originalSpec ? SPEC_COPY : spec.source;
  const isResearch = task.category === 'research';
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
      task.origin === 'plan' && !whole ? bullets(task.acceptance) : quoted('criteria', bullets(task.acceptance)),
    ),
    part(`With the other parts of ${whole?.id} (${whole?.title}), it must meet`, bullets(whole?.acceptance ?? [])),
    part('From its plan', task.detail ? quoted('detail', clip(task.detail, MAX_SPEC)) : ''),
    part(
      'The spec has changed',
      task.redoes
        ? `Whatever the branch holds of ${task.redoes} follows the old spec. Bring it and its tests into line.`
        : '',
    ),
    part(
      'What this replaces',
      replaced.length > 0
        ? `What was built for ${listSome(replaced)} no longer holds. Change its code, tests and docs, and keep nothing of it that the request does not ask for.`
        : '',
    ),
    part('Research to read first', bullets(documentsBefore(state, task))),
    part('Dependencies and services that you may add', bullets(task.adds)),
    startedIn(state),
    readFirst(task),
    part('Paths that you may write', bullets(task.paths)),
    part('Existing tests and settings that you may change', bullets(task.changesTests)),
    part('Commands that must pass', isResearch ? '' : bullets(unique(commands.flatMap((line) => line || [])))),
    part('Already failing before your change, and not yours to fix', quotedList('known', redOnBase(state))),
    part('Other requirements, which your change must not break', isResearch ? '' : bullets(othersToKeep(state, task))),
    part('Journeys', hasJourneys(state) ? ABOUT_JOURNEYS : ''),
    part(
      `The spec${location ? ` (${location})` : ''}, for context`,
      quoted(
        'spec',
        withRequests(state, task.origin === 'plan' ? excerpt(spec.text, requirements) : clip(spec.text, MAX_SPEC)),
      ),
    ),
  ]
    .filter(Boolean)
    .join('\n');
}

/** Shows a builder how the project writes its commit messages. Empty for a project with no history and no rule. */
export async function aboutCommits({ state, repo }: Run): Promise<string> {
  const { base } = state.manifest;
  const [{ past }, rules] = await Promise.all([conventionAt(repo, base), findRules(repo, base)]);
  const subjects = (await repo.list(base)).size > 0 ? past.slice(0, SUBJECTS_SHOWN) : [];
  const sources = rules.map(({ source }) => oneLine(source));
  const lines = [
    subjects.length > 0 && 'These are recent subjects. Take their style for your "commitMessage", and nothing else.',
    quotedList(
      'subjects',
      subjects.map(({ line }) => oneLine(line, 120)),
    ),
    sources.length > 0 && `The message must pass the commit-msg rule in ${listSome(sources)}.`,
  ];
  return part("The project's commit messages", lines.filter(Boolean).join('\n'));
}

const redOnBase = (state: RunState): string[] =>
  knownResults(state).flatMap(({ gaps, redTests }) =>
    redTests ? redTests : gaps.flatMap(({ id, reason }) => (id.endsWith('-red-on-base') ? clip(reason, 1000) : [])),
  );

/** The run's other requirements, with the tests that prove the built ones, and what earlier runs have promised. */
function othersToKeep(state: RunState, task: TaskState): string[] {
  const others = (state.plan?.requirements ?? []).filter(({ id }) => !task.requirements.includes(id));
  const rows = others.map(({ id, text }) => {
    const tests = state.evidence.get(id)?.tests;
    const status = tests
      ? `built${tests.length > 0 ? `, and proved by ${listSome(tests, 3)}` : ''}`
      : 'another task builds it';
    return { isBuilt: Boolean(tests), row: oneLine(`${id}: ${text} (${status})`, 600) };
  });
  const promises = (state.baseline ?? []).flatMap(({ promises: own = [] }) => own.map((text) => oneLine(text, 300)));
  const all = [...rows.sort((a, b) => Number(b.isBuilt) - Number(a.isBuilt)).map(({ row }) => row), ...promises];
  return all.length > MAX_OTHERS ? [...all.slice(0, MAX_OTHERS), 'and more, which the spec has'] : all;
}

/** The documents of the research that a task waited for, directly or not. */
function documentsBefore(state: RunState, task: TaskState): string[] {
  return reachable(task.after, (id) => state.tasks.get(id)?.after ?? [])
    .filter((id) => state.tasks.get(id)?.status === 'done')
    .flatMap((id) => attemptsOf(state, { id }).at(-1)?.results ?? [])
    .flatMap(({ documents = [] }) => documents);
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
  if (text.length <= MAX_SPEC) return text;
  const near = new Set(
    requirements.flatMap(({ lines }) => lines.flatMap((line) => [line - 2, line - 1, line, line + 1, line + 2])),
  );
  const own = text.split('\n').filter((_, index) => near.has(index + 1));
  return `${clip(text, MAX_SPEC / 4)}\n[…]\n${own.join('\n')}`;
}
