import { stripVTControlCharacters } from 'node:util';
import { type Checker, type CheckResult, resultOf } from '../core/check.ts';
import { tally } from '../core/checker-lines.ts';
import { isLokiFile } from '../core/file-roles.ts';
import { matcher } from '../core/paths.ts';
import { clip, count, unique } from '../core/text.ts';
import { digestOutput } from './digest.ts';
import { commandsOf, describeFailure } from './findings.ts';
import type { Lab } from './lab.ts';
import { changedRules } from './rules.ts';
import { type Ran, Site, succeeded } from './site.ts';

/** The facts of `loki loop`: nothing locked was touched, and the user's checker has no blocker and no warning. */
export async function examineByChecker(lab: Lab, checker: Checker, signal: AbortSignal): Promise<CheckResult[]> {
  const isLocked = matcher(checker.locked);
  const rules = checker.locksRules ? [...(await changedRules(lab)).keys()] : [];
  const touched = unique([...lab.changed.filter((file) => isLocked(file) || isLokiFile(file)), ...rules]);
  const locks = resultOf('locks', {
    summary: touched.length > 0 ? `${count(touched.length, 'locked file')} changed` : 'no locked file changed',
    problems: touched.map((file) => `${file} is locked, as the checker depends on it. Undo that change.`),
  });
  return touched.length > 0 ? [locks] : [locks, ...judge(await runChecker(lab, checker.command, signal))];
}

/** Never cached: a checker can exit with 0 and still print blockers. */
async function runChecker(lab: Lab, command: string, signal: AbortSignal): Promise<Ran & { isSetup?: true }> {
  const site = await Site.open(lab.grounds, lab.request.project, { commit: lab.request.head }, signal);
  try {
    const setup = await lab.command(lab.trees.head, 'setup');
    const ran = setup && (await site.setUp(setup.line));
    return ran && !succeeded(ran) ? { ...ran, isSetup: true } : await site.run(command);
  } finally {
    await site.worktree.remove();
  }
}

function judge(ran: Ran & { isSetup?: true }): CheckResult[] {
  const commands = commandsOf(ran);
  const hasEnded = !ran.isSetup && !ran.timedOut && (ran.exitCode === 0 || ran.exitCode === 1);
  const found = tally(ran.isSetup ? '' : stripVTControlCharacters(ran.output), ran.exitCode);
  const [warnings, blockers] = [found.warnings, found.blockers].map((lines) =>
    lines.map((line) => clip(line, 400)),
  ) as [string[], string[]];
  const counts = `${found.passed.length} PASSED, ${found.info.length} INFO, ${warnings.length} WARNING, ${blockers.length} BLOCKER`;
  const hasLines = Object.values(found).some((lines) => lines.length > 0);
  const exit = `exit ${ran.exitCode ?? 'by a signal'}`;
  const summary = hasLines ? (hasEnded ? counts : `${counts}, ${exit}`) : exit;

  // One that crashes early prints few blockers, which must not look like progress.
  const completion = resultOf('checker-runs', {
    summary: hasEnded ? 'it ran to its end' : summary,
    commands,
    problems: hasEnded ? [] : [describeFailure(ran), ...blockers],
  });
  if (!hasEnded) return [completion];
  const byExitCode =
    ran.exitCode === 0 ? {} : { problems: [describeFailure(ran)], weight: digestOutput(ran.output).errors };
  // Any blocker outweighs every warning, but with as many blockers, fewer warnings are progress.
  const byLines = {
    problems: [...blockers, ...warnings],
    weight: blockers.length * 1000 + Math.min(999, warnings.length),
  };
  return [completion, resultOf('checker', { summary, commands, ...(hasLines ? byLines : byExitCode) })];
}
