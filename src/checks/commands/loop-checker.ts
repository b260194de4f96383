import { type Checker, type CheckResult, resultOf } from '../../core/checks/check.ts';
import { Tally } from '../../core/checks/checker-lines.ts';
import { isLokiFile } from '../../core/checks/file-roles.ts';
import { matcher } from '../../core/paths.ts';
import { count, unique } from '../../core/text.ts';
import { inFolder } from '../../toolchains/shared/shell.ts';
import { type CommandResult, succeeded } from '../../workspace/command-result.ts';
import { changedRules } from '../change/frozen-config.ts';
import type { CheckContext } from '../context.ts';
import { digestOutput } from '../digest.ts';
import { commandsOf, describeFailure } from '../failures.ts';

/** The checker's part of `loki loop`: nothing locked was touched, and the user's checker has no blocker and no warning. */
export async function runLoopChecks(context: CheckContext, checker: Checker): Promise<CheckResult[]> {
  const isLocked = matcher(checker.locked);
  const rules = checker.locksRules ? [...(await changedRules(context)).keys()] : [];
  const touched = unique([...context.changed.filter((file) => isLocked(file) || isLokiFile(file)), ...rules]);
  const locks = resultOf('locks', {
    summary: touched.length > 0 ? `${count(touched.length, 'locked file')} changed` : 'no locked file changed',
    problems: touched.map((file) => `${file} is locked, as the checker depends on it. Undo that change.`),
  });
  return touched.length > 0 ? [locks] : [locks, ...(await runChecker(context, checker.command))];
}

/** Never cached: a checker can exit with 0 and still print blockers. */
export async function runChecker(context: CheckContext, command: string): Promise<CheckResult[]> {
  const { ran, tally } = await hear(context, context.trees.head, command);
  // A checker that crashes early prints few blockers, which must not look like progress.
  if (!tally || ran.timedOut || (ran.exitCode !== 0 && ran.exitCode !== 1)) return [unfinished(ran)];
  const wordsDecide =
    tally.weight > 0 || (ran.exitCode === 0 ? tally.hasLines : await excusesExit(context, command, tally));
  return [
    resultOf('checker-runs', { summary: 'it ran to its end', commands: commandsOf(ran) }),
    wordsDecide ? byWords(ran, tally) : byExitCode(ran),
  ];
}

/** If the result has no tally, set-up failed and the checker never ran. */
async function hear(
  context: CheckContext,
  tree: string,
  command: string,
): Promise<{ ran: CommandResult; tally?: Tally }> {
  const { checkout, setup } = await context.prepare(tree);
  if (setup && !succeeded(setup)) return { ran: setup };
  const tally = new Tally();
  const whereTyped = inFolder(context.request.project.folder ?? '.', command);
  const ran = { ...(await checkout.read(whereTyped, (line) => tally.add(line))), command };
  tally.finish(ran.exitCode);
  return { ran, tally };
}

/**
 * The code under test can print INFO lines too. So they excuse exit code 1 only if there is no blocker or warning,
 * and the checker printed such lines before the change as well.
 */
async function excusesExit(context: CheckContext, command: string, tally: Tally): Promise<boolean> {
  if (!tally.isAllClear) return false;
  return context.changed.length === 0 || (await hear(context, context.trees.onto, command)).tally?.hasLines === true;
}

function unfinished(ran: CommandResult): CheckResult {
  const summary = `BLOCKER: ${ran.timedOut ? 'out of time' : `exit ${ran.exitCode ?? 'by a signal'}`}`;
  return resultOf('checker-runs', { summary, commands: commandsOf(ran), problems: [describeFailure(ran)] });
}

function byWords(ran: CommandResult, { counts, problems, weight }: Tally): CheckResult {
  const summary = Object.entries(counts)
    .map(([word, lines]) => `${lines} ${word}`)
    .join(', ');
  const despite = weight === 0 && ran.exitCode !== 0 ? ', though it exited with 1' : '';
  return resultOf('checker', { summary: summary + despite, commands: commandsOf(ran), problems, weight });
}

function byExitCode(ran: CommandResult): CheckResult {
  const failure = ran.exitCode !== 0 && { problems: [describeFailure(ran)], weight: digestOutput(ran.output).errors };
  return resultOf('checker', { summary: `exit ${ran.exitCode}`, commands: commandsOf(ran), ...failure });
}
