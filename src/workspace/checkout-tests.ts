// Runs a checkout's test command, and collects each test's result.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { removeFolder } from '../system/files.ts';
import { probedEnvironment, readResults, wasRefused } from '../toolchains/runners.ts';
import { withReportFiles } from '../toolchains/shared/runners/report-files.ts';
import type { TestRun } from '../toolchains/shared/runners/runner.ts';
import { TapReader } from '../toolchains/shared/runners/tap.ts';
import type { TestCase } from '../toolchains/shared/test-case.ts';
import type { Checkout } from './checkout.ts';
import type { CommandOptions } from './checkout-command.ts';
import type { CommandResult } from './command-result.ts';
import { foundPortTaken, PORT_RETRY_MS, sharesPorts } from './ports.ts';
import { runnerCommandOf, scriptBehind } from './runner-command/line.ts';

/** Here `env` and `writable` add to the usual variables and folders. */
export interface TestOptions extends Pick<CommandOptions, 'env' | 'writable' | 'timeoutMs' | 'giveUp' | 'label'> {
  /** Each runner stops at its first failing test. Jest first ends that test's file, and Cargo its program. */
  bail?: boolean;
  skipsDocTests?: boolean;
  /** Tests that need only be found. pytest reports them as passed and does not run them. */
  assumed?: readonly TestCase[];
}

/** The test runs of one tree in one checkout. */
export class CheckoutTests {
  /** By test script. Only a script's first run shows what its other steps write, as a later one may find it all there. */
  private readonly runnerCommands = new Map<string, string | null>();

  constructor(private readonly checkout: Checkout) {}

  async run(command: string, only: readonly string[] | null, extra: TestOptions): Promise<CommandResult> {
    const { workspace, project, signal } = this.checkout;
    let ran = await this.runOnce(command, only, extra);
    // Loki's own checks take turns with the ports, but a builder may be running the same tests just now.
    for (const delay of sharesPorts(workspace.sandbox, project) ? PORT_RETRY_MS : []) {
      if (!foundPortTaken(ran)) break;
      await sleep(delay, null, { signal }).catch(() => signal.throwIfAborted());
      ran = await this.runOnce(command, only, extra);
    }
    return ran;
  }

  private async runOnce(
    command: string,
    only: readonly string[] | null,
    extra: TestOptions,
    refusal: string | null = null,
  ): Promise<CommandResult> {
    const { checkout } = this;
    const { folder, workspace, project, tree } = checkout;
    const reports = fs.mkdtempSync(`${folder}.reports-`);
    const bin = fs.mkdtempSync(`${folder}.bin-`);
    try {
      const env = { ...checkout.environment({}), ...extra.env };
      const committed = await workspace.repo.list(tree);
      if (scriptBehind(command) !== null) this.runnerCommands.set(command, command);
      const { bail = false, skipsDocTests = false, assumed = [] } = extra;
      const asked = { only, refusal, bail, skipsDocTests, assumed, recordsStarts: !this.runnerCommands.has(command) };
      const testRun: TestRun = { folder, committed, reports, env, ...asked };
      const probed = probedEnvironment(testRun, bin);
      const sinceMs = fs.statSync(reports).ctimeMs;
      const tap = new TapReader(committed);
      const ran = await checkout.run(command, {
        ...extra,
        env: probed,
        writable: [reports, ...(extra.writable ?? [])],
        readable: [bin],
        onLine: (line) => tap.add(line),
        mayListen: true,
      });
      if (!refusal && wasRefused(ran.output)) return await this.runOnce(command, only, extra, ran.output);
      const reported = readResults(testRun);
      const written = withReportFiles(reported, { folder, committed, globs: project.checks.junit, sinceMs });
      const printed = written ? null : tap.end();
      const tests = (written ?? printed)?.map((test) => ({
        ...test,
        message: workspace.mask(checkout.plain(test.message)).slice(0, 2000),
      }));
      if (testRun.recordsStarts) {
        const isAllReported = !ran.timedOut && reported?.length === tests?.length;
        // A script that only repeats the build needs none of its other steps.
        const line = isAllReported ? runnerCommandOf(command, { ...testRun, env: probed }, checkout.built) : null;
        this.runnerCommands.set(command, line);
      }
      const runnerCommand = this.runnerCommands.get(command);
      return {
        ...ran,
        tests: tests ?? null,
        ...(printed && { isPrinted: true }),
        ...(runnerCommand && { runnerCommand }),
      };
    } finally {
      await Promise.all([reports, bin].map(removeFolder));
    }
  }
}
