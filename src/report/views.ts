// The files beside a journal that say where its run stands. Each is rebuilt from the journal, and none is ever read back.
import { firstFailure } from '../core/checks/check.ts';
import type { Entry } from '../core/run/events.ts';
import { loopLimits } from '../core/run/limits.ts';
import { loopId, type RunState, tipOf } from '../core/run/state.ts';
import { oneLine } from '../core/text.ts';
import { describeCost, duration } from './format.ts';
import { logLine } from './log.ts';
import { plain } from './plain.ts';
import type { RunStatus } from './status.ts';

const text = (untrusted: string): string => plain(oneLine(untrusted, 600)).replace(/[\\`*_[\]<>|&]/g, '\\$&');
const page = (...lines: string[]): string => `${lines.join('\n')}\n`;

export const AUDIT_HEADER = '# Audit log\n\n';

export const auditLine = (entry: Entry, state: RunState): string =>
  `${entry.seq}. ${entry.at} ${text(logLine(entry, state).text)}\n`;

export function viewsOf(state: RunState, status: RunStatus): Record<string, string> {
  const delegated = state.questions.findLast((question) => question.kind === 'delegation');
  return {
    ...(delegated && { 'delegation.md': delegated.payload }),
    'state.md': projectState(state, status),
    'resume.md': resumePointer(status),
    'tasks.md': taskList(state, status),
    'loops.yaml': cursors(state),
  };
}

function projectState(state: RunState, status: RunStatus): string {
  const { manifest, limits, finishedPhases } = state;
  return page(
    `# ${text(status.title)}`,
    '',
    `- Run: ${status.run}, playbook ${text(manifest.playbook.name)}`,
    `- State: ${status.state}${status.headline ? `, ${status.headline}` : ''}`,
    `- Branch: ${text(status.branch)} at ${tipOf(state)}`,
    `- Base: ${manifest.base}`,
    `- Used: ${duration(status.seconds * 1000)}, ${describeCost(status.cost)}`,
    `- Caps: $${limits.budget}, ${limits.calls} calls, ${limits.hours} hours`,
    '',
    '## Phases',
    '',
    ...manifest.playbook.phases.map(({ name }) => `- [${finishedPhases.includes(name) ? 'x' : ' '}] ${text(name)}`),
  );
}

function resumePointer({ run, state, phase, why, next, tasks, waiting }: RunStatus): string {
  const command = state === 'running' ? `loki resume ${run}` : next;
  const lead = state === 'running' ? 'If no process is running it any more, run:' : 'Next:';
  return page(
    `# Where run ${run} stands`,
    '',
    `It is ${state}, in the phase ${text(phase ?? 'before the first')}. ${text(why.join(' '))}`,
    ...(command ? ['', lead, '', `    ${command}`] : []),
    '',
    ...tasks
      .filter(({ status }) => status === 'running')
      .map(({ id, attempts }) => `- ${text(id)} is in attempt ${attempts}, and goes on from there.`),
    ...waiting.map(
      ({ id, text: asked, overdue }) =>
        `- ${id} waits${overdue ? ', for more than a day' : ''}: ${text(asked.split('\n')[0] ?? '')}`,
    ),
  );
}

function taskList(state: RunState, { tasks }: RunStatus): string {
  const lines = tasks.map(({ id, title, status, attempts, detail }) => {
    const after = state.tasks.get(id)?.after ?? [];
    const notes = [status, `attempts: ${attempts}`, after.length > 0 ? `after ${after.join(', ')}` : '', detail];
    return `- [${status === 'done' ? 'x' : ' '}] ${text(id)}: ${text(title)} (${text(notes.filter(Boolean).join('; '))})`;
  });
  return page('# Tasks', '', ...lines);
}

/** A JSON string is also a YAML one. */
function cursors(state: RunState): string {
  const quote = (value: string | number | null): string =>
    JSON.stringify(typeof value === 'string' ? plain(value) : value);
  const loops = [...state.loops].flatMap(([id, { attempts, open, attemptsBeforeReset }]) => {
    const task = [...state.tasks.values()].find((candidate) => loopId(candidate.id) === id);
    const last = attempts.at(-1);
    const failure = last && firstFailure(last.results);
    const cursor = {
      finished: attempts.length,
      running: open?.n ?? null,
      limit: attemptsBeforeReset + loopLimits(state, task?.mostAttempts).attempts,
      lastCommit: last?.commit ?? null,
      lastFailure: failure ? `${failure.id}: ${failure.summary}` : null,
    };
    return [`  ${quote(id)}:`, ...Object.entries(cursor).map(([key, value]) => `    ${key}: ${quote(value)}`)];
  });
  return page('format: 1', loops.length > 0 ? 'loops:' : 'loops: {}', ...loops);
}
