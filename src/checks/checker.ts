import { stripVTControlCharacters } from 'node:util';
import { type Checker, type CheckResult, resultOf } from '../core/check.ts';
import { Tally } from '../core/checker-lines.ts';
import { isLokiFile } from '../core/file-roles.ts';
import { matcher } from '../core/paths.ts';
import { count, unique } from '../core/text.ts';
import { digestOutput } from './digest.ts';
import { commandsOf, describeFailure } from './failures.ts';
import type { Lab } from './lab.ts';
import { changedRules } from './rules.ts';
import { type Ran, succeeded } from './site.ts';

/** The facts of `loki loop`: nothing locked was touched, and the user's checker has no blocker and no warning. */
export async function examineByChecker(lab: Lab, checker: Checker): Promise<CheckResult[]> {
  const isLocked = matcher(checker.locked);
  const rules = checker.locksRules ? [...(await changedRules(lab)).keys()] : [];
  const touched = unique([...lab.changed.filter((file) => isLocked(file) || isLokiFile(file)), ...rules]);
  const locks = resultOf('locks', {
    summary: touched.length > 0 ? `${count(touched.length, 'locked file')} changed` : 'no locked file changed',
    problems: touched.map((file) => `${file} is locked, as the checker depends on it. Undo that change.`),
  });
  return touched.length > 0 ? [locks] : [locks, ...(await runChecker(lab, checker.command))];
}

/** Never cached: a checker can exit with 0 and still print blockers. */
async function runChecker(lab: Lab, command: string): Promise<CheckResult[]> {
  const { site, setup } = await lab.prepare(lab.trees.head);
  if (setup && !succeeded(setup)) return [unfinished(setup)];
  const tally = new Tally();
  const ran = await site.read(command, (line) => tally.add(stripVTControlCharacters(line)));
  tally.finish(ran.exitCode);
  // One that crashes early prints few blockers, which must not look like progress.
  if (ran.timedOut || (ran.exitCode !== 0 && ran.exitCode !== 1)) return [unfinished(ran)];
  return [resultOf('checker-runs', { summary: 'it ran to its end', commands: commandsOf(ran) }), judge(ran, tally)];
}

function unfinished(ran: Ran): CheckResult {
  const summary = `BLOCKER: ${ran.timedOut ? 'out of time' : `exit ${ran.exitCode ?? 'by a signal'}`}`;
  return resultOf('checker-runs', { summary, commands: commandsOf(ran), problems: [describeFailure(ran)] });
}

function judge(ran: Ran, tally: Tally): CheckResult {
  const commands = commandsOf(ran);
  if (tally.hasLines) {
    const summary = Object.entries(tally.counts)
      .map(([word, lines]) => `${lines} ${word}`)
      .join(', ');
    return resultOf('checker', { summary, commands, problems: tally.problems, weight: tally.weight });
  }
  const failure = ran.exitCode !== 0 && { problems: [describeFailure(ran)], weight: digestOutput(ran.output).errors };
  return resultOf('checker', { summary: `exit ${ran.exitCode}`, commands, ...failure });
}
