import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../core/check.ts';
import { foldersDownTo } from '../core/paths.ts';
import { copyTree } from '../system/exec.ts';
import { freeBytes, randomId, removeFolder } from '../system/files.ts';
import type { Repo } from '../system/repo.ts';
import type { Sandbox } from '../system/sandbox/sandbox.ts';
import { supervise } from '../system/supervise.ts';
import { detour } from '../system/within.ts';
import { Worktree } from '../system/worktree.ts';
import { DependencyCache, stepsOfSetup, unshareModules } from './dependencies.ts';
import { Enclosure, type Reach } from './enclosure.ts';
import { checkEnvironment } from './environment.ts';
import { probedEnvironment, readResults, wasRefused } from './runners/index.ts';
import { pythonEnvironment } from './runners/python.ts';
import { withReportFiles } from './runners/report-files.ts';
import type { Trial } from './runners/runner.ts';
import type { TestCase } from './test-case.ts';

/** The places on this machine that checks use. */
export interface Grounds {
  repo: Repo;
  /** Scratch space, outside the user's checkout. */
  work: string;
  cache: string;
  /** Where running processes are noted. */
  register: string;
  sandbox: Sandbox;
  /** Takes the secrets out of what commands print. */
  mask: (text: string) => string;
}

/** One run of one of the project's commands. */
export interface Ran {
  command: string;
  exitCode: number | null;
  timedOut: boolean;
  /** The end of what it printed. */
  output: string;
  /** Null if no runner that Loki knows reported. */
  tests: TestCase[] | null;
  ms: number;
  /** It stands for two runs of the same code, which disagreed. */
  flaky?: boolean;
}

interface Manner extends Reach {
  env?: Record<string, string | undefined>;
  onLine?: (line: string) => void;
}

const NEARLY_FULL_BYTES = 256 * 1024 * 1024;

export const succeeded = (ran: Ran): boolean =>
  ran.exitCode === 0 && !ran.timedOut && !ran.tests?.some(({ status }) => status === 'fail');

/** The command failed, and none of its tests did. */
export const isUnexplained = (ran: Ran): boolean =>
  !succeeded(ran) && !ran.tests?.some(({ status }) => status === 'fail');

/** A clean checkout of one tree, in which the project's commands run. */
export class Site {
  private ownEnclosure: Enclosure | undefined;

  private constructor(
    readonly worktree: Worktree,
    private readonly tree: string,
    private readonly grounds: Grounds,
    private readonly project: Project,
    private readonly signal: AbortSignal,
  ) {}

  static async open(
    grounds: Grounds,
    project: Project,
    { name = `check-${randomId()}`, commit, tree = commit }: { name?: string; commit: string; tree?: string },
    signal: AbortSignal,
  ): Promise<Site> {
    fs.mkdirSync(grounds.work, { recursive: true });
    const folder = path.join(fs.realpathSync(grounds.work), name);
    const worktree = await Worktree.create(grounds.repo, folder, commit, tree);
    for (const file of project.checks.copy) {
      const [source, target] = [path.join(grounds.repo.root, file), path.join(folder, file)];
      if (!fs.existsSync(source) || detour(folder, file) || fs.existsSync(target)) continue;
      fs.mkdirSync(path.dirname(target), { recursive: true });
      await copyTree(fs.realpathSync(source), target);
    }
    return new Site(worktree, tree, grounds, project, signal);
  }

  get folder(): string {
    return this.worktree.folder;
  }

  /** Where Loki may write one of the checkout's files. A link that a command put in the way is removed. */
  placeOf(file: string): string {
    const [place, inTheWay] = [path.join(this.folder, file), detour(this.folder, file)];
    if (inTheWay) fs.rmSync(inTheWay);
    fs.mkdirSync(path.dirname(place), { recursive: true });
    if (inTheWay) fs.writeFileSync(place, '');
    return place;
  }

  /** Removes the commands' private home. The checkout stays. */
  async vacate(): Promise<void> {
    await this.ownEnclosure?.remove();
    this.ownEnclosure = undefined;
  }

  async close(): Promise<void> {
    await Promise.all([this.vacate(), this.worktree.remove()]);
  }

  async setUp(command: string): Promise<Ran> {
    const [install, rest] = stepsOfSetup(command);
    const ran = await this.install(install);
    return { ...(rest && succeeded(ran) ? await this.run(rest, { registries: true }) : ran), command };
  }

  /** Installs the dependencies, from the cache if it has them. */
  private async install(command: string): Promise<Ran> {
    const { cache: folder, sandbox, repo } = this.grounds;
    const cache = new DependencyCache(folder, command, await repo.list(this.tree), sandbox.name);
    const before = await this.worktree.untracked();
    const isCopied = before.some((entry) => entry.includes('node_modules'));
    const rest = isCopied ? null : await cache.restore(this.folder);
    if (rest === '') return { command, exitCode: 0, timedOut: false, output: '', tests: null, ms: 0 };
    const ran = await this.run(rest ?? command, { registries: true });
    if (rest === null && !isCopied && succeeded(ran)) {
      const created = (await this.worktree.untracked()).filter((entry) => !before.includes(entry));
      await cache.save(this.folder, created);
      if (/\b(pnpm|bun)\b/.test(command)) await unshareModules(this.folder, created);
    }
    return ran;
  }

  /** Runs a command and hands over each line that it prints, on either stream, however many there are. */
  async read(command: string, onLine: (line: string) => void): Promise<Ran> {
    return { ...(await this.run(`exec 2>&1\n${command}`, { onLine })), command };
  }

  async run(command: string, { env = this.environment(), onLine, ...reach }: Manner = {}): Promise<Ran> {
    this.signal.throwIfAborted();
    const started = Date.now();
    const exit = await this.enclosure.around(['/bin/sh', '-c', command], env, reach, (argv) =>
      supervise({
        argv,
        cwd: this.folder,
        env,
        register: this.grounds.register,
        timeoutMs: this.project.checks.minutes * 60_000,
        signal: this.signal,
        ...(onLine && { onLine: (line) => onLine(this.relative(line)) }),
      }),
    );
    this.signal.throwIfAborted();
    // A full disk says nothing about the code, so it must not cost an attempt.
    if (
      exit.code !== 0 &&
      /ENOSPC|No space left on device/.test(exit.output) &&
      freeBytes(this.folder) < NEARLY_FULL_BYTES
    ) {
      throw Object.assign(new Error(`\`${command}\` found no space left on the device.`), { code: 'ENOSPC' });
    }
    const output = this.grounds.mask(this.relative(exit.output));
    return { command, exitCode: exit.code, timedOut: exit.cut !== null, output, tests: null, ms: Date.now() - started };
  }

  /** Runs the test command and collects each test's result. `extra` adds variables, and folders to write in. */
  async test(
    command: string,
    only: readonly string[] | null = null,
    extra: Pick<Manner, 'env' | 'writable'> = {},
    refusal: string | null = null,
  ): Promise<Ran> {
    const reports = fs.mkdtempSync(`${this.folder}.reports-`);
    const bin = fs.mkdtempSync(`${this.folder}.bin-`);
    try {
      const env = { ...this.environment(), ...extra.env };
      const trial: Trial = { folder: this.folder, reports, env, only, refusal };
      const sinceMs = fs.statSync(reports).ctimeMs;
      const writable = [reports, ...(extra.writable ?? [])];
      const ran = await this.run(command, { env: probedEnvironment(trial, bin), writable, readable: [bin] });
      if (!refusal && wasRefused(ran.output)) return await this.test(command, only, extra, ran.output);
      const committed = await this.grounds.repo.list(this.tree);
      const search = { folder: this.folder, committed, globs: this.project.checks.junit, sinceMs };
      const tests = withReportFiles(readResults(trial), search)?.map((test) => ({
        ...test,
        message: this.grounds.mask(this.relative(test.message)).slice(0, 2000),
      }));
      return { ...ran, tests: tests ?? null };
    } finally {
      await Promise.all([reports, bin].map(removeFolder));
    }
  }

  private get enclosure(): Enclosure {
    this.ownEnclosure ??= new Enclosure(this.grounds.sandbox, this.folder, this.grounds.repo.root, this.project.checks);
    return this.ownEnclosure;
  }

  private environment(): Record<string, string | undefined> {
    const { root } = this.grounds.repo;
    const env = checkEnvironment(root, this.project.checks.env, this.enclosure.env);
    const tools = foldersDownTo(this.project.folder)
      .reverse()
      .flatMap((folder) => ['node_modules/.bin', '.venv/bin'].map((bin) => path.join(this.folder, folder, bin)));
    const PATH = [...tools, env.PATH].join(path.delimiter);
    return { ...env, ...pythonEnvironment(env, this.folder, root), PATH, PWD: this.folder };
  }

  /** The checkout is gone by the time anyone reads about it. */
  private relative(text: string): string {
    return text.replaceAll(`file://${this.folder}/`, '').replaceAll(`${this.folder}/`, '').replaceAll(this.folder, '.');
  }
}
