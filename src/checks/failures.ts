import type { Examined } from '../core/checks/check.ts';
import type { CommandName } from '../core/config/config.ts';
import { listSome, shellQuote } from '../core/text.ts';
import type { Ran } from '../workspace/checkout.ts';
import { changedRules } from './change/frozen-config.ts';
import type { Lab } from './context.ts';
import { digestOutput } from './digest.ts';

export const commandsOf = (...runs: (Ran | null)[]): NonNullable<Examined['commands']> =>
  [...new Set(runs)].flatMap((ran) => (ran ? [{ command: ran.command, exitCode: ran.exitCode }] : []));

export const couldNotStart = (ran: Ran): boolean => ran.exitCode === 126 || ran.exitCode === 127;

export function describeFailure(ran: Ran): string {
  const cut = ran.excess ? `was ended, as it ${ran.excess}` : 'did not end within `checks.minutes`';
  const how = ran.timedOut ? cut : `exited with ${ran.exitCode ?? 'a signal'}`;
  return `\`${ran.command}\` ${how}:\n${digestOutput(ran.output).text}`.trim();
}

export const notRun = (id: string): Examined => ({
  summary: 'not run, as set-up failed',
  gaps: [{ id: `${id}-not-run`, reason: `The ${id} check could not run, as set-up failed.`, remedy: 'Mend set-up.' }],
});

/** A change to what judges the work. Under a plan it fails the attempt; without one it is a gap to acknowledge. */
export function unexpectedChange(
  lab: Lab,
  id: string,
  what: string,
  pattern: string,
): Pick<Examined, 'problems' | 'gaps'> {
  if (lab.request.hasPlan) return { problems: [what] };
  const remedy = `If that is meant, acknowledge it with --expect-change ${shellQuote(pattern)}.`;
  return { gaps: [{ id, reason: what, remedy }] };
}

/** For a command that passes in the change, and whose run under the frozen rules failed. */
export async function onlyByNewRules(lab: Lab, name: CommandName, frozen: Ran): Promise<Partial<Examined>> {
  const rules = [...(await changedRules(lab)).keys()];
  const what = `It passes only because ${listSome(rules)} changed. Under the frozen rules ${describeFailure(frozen)}`;
  return unexpectedChange(lab, `${name}-rules-changed`, what, rules[0] ?? '');
}

export const noteOn = (what: string, items: readonly string[], most = 20): string[] =>
  items.length > 0 ? [`${what}: ${listSome(items, most)}.`] : [];

/** Joins what several parts of one check found. */
export function gather(parts: readonly Partial<Examined>[]): Required<Pick<Examined, 'problems' | 'gaps' | 'notes'>> {
  return {
    problems: parts.flatMap(({ problems = [] }) => problems),
    gaps: parts.flatMap(({ gaps = [] }) => gaps),
    notes: parts.flatMap(({ notes = [] }) => notes),
  };
}
