import { type CheckResult, firstFailure } from '../core/checks/check.ts';
import { causeOf, describeFailures } from '../core/checks/failure-text.ts';
import type { Task } from '../core/planning/plan.ts';
import { type Attempt, attemptsOf, landedPin, loopOf, type RunState } from '../core/run/state.ts';
import { clip, oneLine } from '../core/text.ts';

/** Wraps untrusted text from a spec, an agent or a tool in a tag. The text cannot close that tag. */
export const quoted = (tag: string, text: string): string =>
  `<${tag}>\n${text.trimEnd().replace(new RegExp(`<(?=\\s*/?\\s*${tag})`, 'gi'), '&lt;')}\n</${tag}>`;

export const bullets = (items: readonly string[]): string =>
  items.map((item) => `- ${item.replaceAll('\n', '\n  ')}`).join('\n');

/** Like `quoted`, for a list. Empty if there are no items. */
export const quotedList = (tag: string, items: readonly string[]): string =>
  items.length > 0 ? quoted(tag, bullets(items)) : '';

export const withLineNumbers = (text: string): string =>
  text
    .trimEnd()
    .split('\n')
    .map((line, index) => `${index + 1}| ${line}`)
    .join('\n');

/** A titled part of a prompt, or nothing if it has no body. */
export const part = (title: string, body: string): string => (body ? `## ${title}\n${body}\n` : '');

/** Tells an agent which package of the repository the user means. */
export function startedIn({ manifest: { folder } }: RunState): string {
  if (!folder) return '';
  const text =
    `The user started Loki in the folder ${JSON.stringify(folder)}. The work belongs there unless it needs more, ` +
    "and a path in the user's text may be relative to it. You work at the repository's root, and so do the commands " +
    'that you name. Give every path from the root.';
  return part('The package', text);
}

/** The files that the plan tells a task to read first. */
export const readFirst = ({ references = [] }: Pick<Task, 'references'>): string =>
  part('Read these first', bullets(references.map((file) => oneLine(file))));

const MAX_NOTE = 3000;

/** What failed, and what Loki noticed about the call. */
export function digest({ results }: Pick<Attempt, 'results'>): string {
  if (!firstFailure(results)) return '';
  const aboutCall = results.find(({ id }) => id === 'reply')?.notes ?? [];
  return [describeFailures(results), ...aboutCall.map((note) => oneLine(note, 400))].join('\n');
}

export function recap(attempt: Attempt, length = 160): string {
  const failure = firstFailure(attempt.results);
  const approach = attempt.report.summary ? ` It said: "${oneLine(attempt.report.summary, length)}"` : '';
  return `Attempt ${attempt.n} failed at ${failure?.id} (${causeOf(failure?.problems[0] ?? '', length)}).${approach}`;
}

/** Where a retry stands. A plan leaves no commit. */
function describeRetry(previous: Attempt): string {
  const base = previous.onto.slice(0, 12);
  const files =
    previous.commit === previous.onto
      ? ''
      : `The files hold whatever it changed since commit ${base}. If you can run commands, \`git diff ${base}\` shows that. `;
  const { summary } = previous.report;
  return [
    ...(summary ? [`What it tried:\n${quoted('tried', clip(summary, MAX_NOTE))}`] : []),
    `${files}Fix the cause of every failure below. Later checks may not have run yet.`,
    quoted('failure', digest(previous)),
  ].join('\n');
}

/** What a loop has learned so far, for the attempt that follows attempt `follows`. */
export function briefing(state: RunState, id: string, follows: number | null): string {
  const loop = loopOf(state, id);
  const previous = loop.attempts.find(({ n }) => n === follows);
  const others = loop.attempts.filter((attempt) => attempt !== previous).slice(-4);
  const lessons = loop.attempts.flatMap(({ report }) => report.lessons ?? []);
  return [
    part(`Attempt ${follows} failed, and you go on from it`, previous ? describeRetry(previous) : ''),
    part(
      'Other attempts',
      quotedList(
        'history',
        others.map((attempt) => recap(attempt, 500)),
      ),
    ),
    part(
      'Learned so far',
      quotedList(
        'lessons',
        lessons.slice(-5).map((text) => oneLine(text)),
      ),
    ),
    part("A researcher's note", loop.research?.note ? quoted('note', clip(loop.research.note, MAX_NOTE)) : ''),
    part('From the person who runs this', bullets([...state.steering, ...loop.guidance])),
  ]
    .filter(Boolean)
    .join('\n');
}

/** What is known of the project's commands: from the base, or from the task that gave it its first tests. */
export function knownResults(state: RunState): CheckResult[] {
  const pin = landedPin(state);
  return (pin && attemptsOf(state, pin).at(-1)?.results) ?? state.baseline ?? [];
}
