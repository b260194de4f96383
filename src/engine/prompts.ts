import { type CheckResult, firstFailure } from '../core/checks/check.ts';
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

const MAX_PROBLEMS = 8;
const MAX_DIGEST = 3000;

/** What failed, in a few lines. */
export function digest({ results }: Pick<Attempt, 'results'>): string {
  const failure = firstFailure(results);
  if (!failure) return '';
  const shown = failure.problems.slice(0, MAX_PROBLEMS);
  const more = failure.problems.length > shown.length ? ['and more'] : [];
  const failed = `The check "${failure.id}" failed: ${failure.summary}\n${bullets([...shown, ...more])}`;
  const aboutCall = results.find(({ id }) => id === 'reply')?.notes ?? [];
  return [clip(failed, MAX_DIGEST), ...aboutCall.map((note) => oneLine(note, 400))].join('\n');
}

export function recap(attempt: Attempt): string {
  const failure = firstFailure(attempt.results);
  const approach = attempt.report.summary ? ` It said: "${oneLine(attempt.report.summary, 160)}"` : '';
  return `Attempt ${attempt.n} failed at ${failure?.id} (${oneLine(failure?.problems[0] ?? '', 160)}).${approach}`;
}

/** What a loop has learned so far, for the attempt that follows attempt `follows`. */
export function briefing(state: RunState, id: string, follows: number | null): string {
  const loop = loopOf(state, id);
  const previous = loop.attempts.find(({ n }) => n === follows);
  const others = loop.attempts.filter((attempt) => attempt !== previous).slice(-4);
  const lessons = loop.attempts.flatMap(({ report }) => report.lessons ?? []);
  return [
    part(`Attempt ${follows} failed, and you go on from it`, previous ? quoted('failure', digest(previous)) : ''),
    part('Other attempts', quotedList('history', others.map(recap))),
    part(
      'Learned so far',
      quotedList(
        'lessons',
        lessons.slice(-5).map((text) => oneLine(text)),
      ),
    ),
    part("A researcher's note", loop.research?.note ? quoted('note', clip(loop.research.note, MAX_DIGEST)) : ''),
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
