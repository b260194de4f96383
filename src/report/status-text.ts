import { ABOUT_CHECKS } from '../core/checks/ids.ts';
import { count, oneLine, singleSpaced } from '../core/text.ts';
import { earlierApprovalLines } from './earlier-approval.ts';
import { block, describeCost, duration, firstOf, indent, mark, paintHeadline, type Style, widest } from './format.ts';
import { plainly } from './plain.ts';
import { RUNNING } from './reasons.ts';
import type { Iteration, RunStatus, TaskStatus, Waiting } from './status.ts';
import { reasonLines, reviewLines } from './summary-text.ts';

const MAX_TASKS = 20;

/** `account` is what its builder says that it did. */
type ShownTask = TaskStatus & { account?: string | undefined };

function taskLines(tasks: readonly ShownTask[], style: Style, spinner = '•'): string[] {
  const width = widest(tasks.map(({ id }) => id));
  const marks = {
    done: style.green('✓'),
    blocked: style.red('✗'),
    skipped: style.yellow('–'),
    running: style.cyan(spinner),
    pending: style.dim('○'),
  };
  return tasks.map(({ id, title, status, attempts, detail, route, account }) => {
    const tries = status === 'running' ? `attempt ${attempts}` : attempts > 1 ? count(attempts, 'attempt') : '';
    const aside = [tries, status === 'done' ? '' : route?.model, detail, status === 'skipped' ? 'skipped' : '']
      .filter(Boolean)
      .join(', ');
    const said = account ? `\n${indent(style.dim(`The builder says: ${oneLine(account, 600)}`), width + 4)}` : '';
    return `${marks[status]} ${id.padEnd(width)}  ${singleSpaced(title)}${aside && style.dim(`  ${aside}`)}${said}`;
  });
}

/** Lines for at most `max` tasks, preferring running and blocked ones. A last line counts the rest. */
function someTaskLines(tasks: readonly ShownTask[], max: number, style: Style, spinner?: string): string[] {
  if (tasks.length <= max) return taskLines(tasks, style, spinner);
  const order = ['running', 'blocked', 'skipped', 'pending', 'done'];
  const urgent = new Set(tasks.toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status)).slice(0, max - 1));
  const rest = tasks.filter((task) => !urgent.has(task));
  const done = rest.filter(({ status }) => status === 'done').length;
  const shown = taskLines(
    tasks.filter((task) => urgent.has(task)),
    style,
    spinner,
  );
  return [...shown, style.dim(`… and ${rest.length} more, ${done} of them done`)];
}

/** Only for a playbook whose phases have titles, and once one of those has begun. */
function phaseLines(phases: RunStatus['phases'], style: Style): string[] {
  if (phases.every(({ title, status }) => !title || ['pending', 'on demand'].includes(status))) return [];
  const marks = {
    done: style.green('✓'),
    failed: style.red('✗'),
    current: style.cyan('•'),
    pending: style.dim('○'),
    'not run': style.yellow('–'),
    'on demand': style.dim('○'),
  };
  return phases.flatMap(({ name, title, status }) => {
    const aside = status === 'not run' ? status : status === 'on demand' ? `loki resume --phase ${name}` : '';
    return title ? `${marks[status]} ${name} ${title}${aside && style.dim(`  ${aside}`)}` : [];
  });
}

function iterationLines(iterations: readonly Iteration[], style: Style): string[] {
  const width = widest(iterations.map(({ result }) => result));
  return iterations.map(({ n, passes, result, commit, kept }) => {
    const row = `${mark(passes ? 'pass' : 'fail', style)} ${String(n || 'entry').padEnd(5)}  ${result.padEnd(width)}`;
    return `${row}  ${style.dim(commit.slice(0, 8))}${kept ? '  kept' : ''}`;
  });
}

function questionLines(
  { id, kind, text, overdue, options, earlier }: Waiting,
  isFull: boolean,
  style: Style,
): string[] {
  const width = widest(options.map(({ command }) => command));
  const isShort = !isFull && kind === 'escalation';
  return block(
    `${id} waits for you${overdue ? ', and has for more than a day' : ''}`,
    [
      isShort ? `${text.split('\n')[0]} \`loki why\` has the report.` : text,
      ...earlierApprovalLines(earlier),
      ...options.map(({ command, effect }) => `${style.cyan(command.padEnd(width))}  ${style.dim(effect)}`),
    ],
    style,
  );
}

/** The summary that `status` prints and that ends a run. `why` sets `isFull` to show every task and report in full. */
export function statusText(unsafe: RunStatus, style: Style, { isFull = false } = {}): string {
  const status = plainly(unsafe);
  const { headline, state, gaps, app, summary, review } = status;
  const accounts = new Map(summary?.changes.map(({ task, account }) => [task, account]));
  const tasks = status.tasks.map((task) => ({ ...task, account: accounts.get(task.id) }));
  const [advice] = summary?.advice ?? [];
  const heading = headline ? paintHeadline(headline, style) : style.bold(status.label.toUpperCase());
  const phase = state === 'running' || !headline ? ` in ${status.phase ?? 'its start'}` : '';
  const asked = new Set(status.waiting.map(({ text }) => text));
  const gapLines = gaps.map(
    ({ id, reason, remedy }) => `${style.yellow('?')} ${id}\n${indent(reason)}\n${indent(style.dim(remedy))}`,
  );
  const namesChecks = gaps.length > 0 || headline === 'NOT VERIFIED' || tasks.some((task) => task.status === 'blocked');
  const facts = [
    ['Run', `${status.run}${phase}, ${duration(status.seconds * 1000)}, ${describeCost(status.cost)}`],
    ['Branch', tasks.length > 0 && status.branch],
    ['Receipt', status.receipt],
    ['Try', app && `${style.cyan(app.preview)}${style.dim(' starts it apart from your checkout')}`],
    ['Start', app?.url && `${app.start.join(' beside ')}, then open ${app.url}`],
    ['Read', review && style.cyan(review.diff)],
    [
      'Change',
      review?.revise &&
        `${style.cyan(`${review.revise} "WHAT"`)}${advice ? `${style.dim(', or fix advice: ')}${style.cyan(`${review.revise} ${advice.id}`)}` : ''}`,
    ],
    ['Help', isFull && namesChecks && ABOUT_CHECKS],
    ['Next', status.next && style.cyan(status.next)],
  ].flatMap(([label, value]) => (value ? [`${style.dim(String(label).padEnd(8))}${value}`] : []));
  return [
    `${heading}  ${status.title}`,
    ...status.why.filter((reason) => !asked.has(reason)),
    ...(status.remedy ? [status.remedy] : []),
    '',
    ...(summary ? reasonLines(summary, style) : []),
    ...block('Phases', phaseLines(status.phases, style), style),
    ...(status.iterations
      ? block('Iterations', iterationLines(status.iterations, style), style)
      : block('Tasks', someTaskLines(tasks, isFull ? Infinity : MAX_TASKS, style), style)),
    ...(summary ? reviewLines(summary, style) : []),
    ...block('Gaps', isFull ? gapLines : firstOf(gapLines), style),
    ...status.waiting.flatMap((question) => questionLines(question, isFull, style)),
    ...facts,
  ].join('\n');
}

export function liveFrame(
  unsafe: RunStatus,
  phases: readonly string[],
  rows: number,
  spinner: string,
  style: Style,
): string {
  const status = plainly(unsafe);
  const at = phases.indexOf(status.phase ?? '');
  const rail = phases.map((name, index) =>
    index === at ? style.bold(style.cyan(`${spinner} ${name}`)) : style.dim(index < at ? `✓ ${name}` : name),
  );
  return [
    '',
    `${rail.join(style.dim(' › '))}`,
    ...someTaskLines(status.tasks, Math.max(3, rows - 6), style, spinner).map((line) => indent(line)),
    ...status.why.filter((reason) => reason !== RUNNING && status.state === 'running').map(style.yellow),
    style.dim(
      `${duration(status.seconds * 1000)}, ${describeCost(status.cost)}. Ctrl-C stops it; \`loki resume\` carries on.`,
    ),
  ].join('\n');
}
