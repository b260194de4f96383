import type { TestCase } from '../toolchains/shared/test-case.ts';

/** One run of one of the project's commands. */
export interface CommandResult {
  command: string;
  exitCode: number | null;
  /** Loki ended it, at the limit on its time or on its resources. */
  timedOut: boolean;
  /** What it used too much of, if Loki ended it for that. */
  excess?: string;
  /** The end of what it printed. */
  output: string;
  /** With `keepsStreams`: all of stdout and the end of stderr. They are not masked. Absent if stdout was too long. */
  streams?: { stdout: string; stderr: string };
  /** Null if no runner that Loki knows reported. */
  tests: TestCase[] | null;
  /** The results were read from what the command printed, as TAP. Any script can print that. */
  isPrinted?: boolean;
  /**
   * A shell line for `Checkout.test` that starts the same test runners directly, without the script's other steps or its
   * coverage. It is valid in any checkout of the same tree that is set up and built. Absent if that would not be the same
   * as the script. It holds the values of variables, so it must never be stored or shown.
   */
  runnerCommand?: string;
  /** The hosts that set-up was refused, if its network was closed. */
  refused?: string[];
  ms: number;
  /** For the build: the committed files that it changed. */
  rewrote?: string[];
  /** Two runs of the same code disagreed, and this result combines them. */
  flaky?: boolean;
}

/** The result of a command that did not have to run, as its work was already done. */
export const passedAtOnce = (command: string): CommandResult => ({
  command,
  exitCode: 0,
  timedOut: false,
  output: '',
  tests: null,
  ms: 0,
});

export const succeeded = (ran: CommandResult): boolean =>
  ran.exitCode === 0 && !ran.timedOut && !ran.tests?.some(({ status }) => status === 'fail');

/** The command failed, and none of its tests did. */
export const isUnexplained = (ran: CommandResult): boolean =>
  !succeeded(ran) && !ran.tests?.some(({ status }) => status === 'fail');

/** What the failing tests said, or the command's output if none failed. A passing test's title may name any error. */
export function failureText({ tests, output }: CommandResult): string {
  const messages = (tests ?? []).flatMap(({ status, message }) => (status === 'fail' && message ? message : []));
  return messages.length > 0 ? messages.join('\n') : output;
}
