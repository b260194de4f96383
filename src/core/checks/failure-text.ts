// Says what failed: at length for an agent, and in one line for a person.
import { clip, oneLine } from '../text.ts';
import type { CheckResult } from './check.ts';

const MAX_PROBLEMS = 12;
const MAX_PER_CHECK = 5000;
const CRASH_LINES = 80;
const PLAIN_CRASH_LINES = 4;

/** Each check that failed, with its first problems. */
export function describeFailures(results: readonly CheckResult[]): string {
  const describe = ({ id, summary, problems }: CheckResult): string => {
    const shown = [...problems.slice(0, MAX_PROBLEMS), ...(problems.length > MAX_PROBLEMS ? ['and more'] : [])];
    const list = shown.map((problem) => `- ${problem.replaceAll('\n', '\n  ')}`).join('\n');
    return clip(`The check "${id}" failed: ${summary}\n${list}`, MAX_PER_CHECK);
  };
  return results
    .filter(({ status }) => status === 'fail')
    .map(describe)
    .join('\n');
}

/** From the most telling kind of line to the least. */
const CAUSES = [
  /^\s*(E\s+)?(\w*(Error|Exception)\b.*:|panic:|error(\[\w+\])?:) *\S/,
  /[\w-]\.\w+[:(]\d+\S* +\S|^\s*\d+:\d+\s+error\b/,
  /error|fail|cannot|not found|expected|would reformat|\[warn\]|✖|×/i,
];
/** Lines in which a tool only says that something failed. */
const BOILERPLATE =
  /^\s*(>|\$ |at |npm (error|ERR!|warn)|make(\[\d+\])?: |Traceback)|ELIFECYCLE|command failed|could not compile|\b\d+ (errors?|problems?)\b/i;

/**
 * A problem in one line. If it quotes a tool's output, that is the line which names the cause, and not the first.
 * Details that follow a sentence and an empty line are left out.
 */
export function causeOf(problem: string, max = 220): string {
  const [lead = '', ...rest] = problem.split('\n');
  if (!lead.endsWith(':')) return oneLine(problem.replace(/\.\n\n.*/s, '.'), max);
  return oneLine(`${oneLine(lead, max / 2)} ${fromCause(rest)}`, max);
}

/** A program's last lines on stderr as one line, from the one that names why it crashed. */
export const causeOfCrash = (stderr: string): string =>
  oneLine(fromCause(stderr.trim().split('\n').slice(-CRASH_LINES), -PLAIN_CRASH_LINES), 400);

/** These lines from the most telling one on, or from `otherwise` if none stands out. */
function fromCause(lines: readonly string[], otherwise = 0): string {
  const output = lines.filter((line) => !BOILERPLATE.test(line));
  const at = CAUSES.map((pattern) => output.findIndex((line) => pattern.test(line))).find((index) => index >= 0);
  return (output.length > 0 ? output.slice(at ?? otherwise) : lines).join(' ');
}
