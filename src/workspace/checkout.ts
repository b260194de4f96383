import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../core/checks/check.ts';
import { foldersDownTo } from '../core/paths.ts';
import { oneLine } from '../core/text.ts';
import { freeBytes, randomId, removeFolder } from '../system/files.ts';
import type { Repo } from '../system/git/repo.ts';
import { Worktree } from '../system/git/worktree.ts';
import { copyTree } from '../system/process/exec.ts';
import type { ResourceLimits } from '../system/process/resource-limits.ts';
import { whileRunning } from '../system/process/running.ts';
import { supervise } from '../system/process/supervise.ts';
import type { Sandbox } from '../system/sandbox/sandbox.ts';
import { detour } from '../system/within.ts';
import { makeWorkFolder } from '../system/work-folder.ts';
import { pythonEnvironment } from '../toolchains/python/runner.ts';
import { probedEnvironment, readResults, wasRefused } from '../toolchains/runners.ts';
import { withReportFiles } from '../toolchains/shared/runners/report-files.ts';
import type { Trial } from '../toolchains/shared/runners/runner.ts';
import type { TestCase } from '../toolchains/shared/test-case.ts';
import { Enclosure, type Reach } from './checkout-sandbox.ts';
import { checkEnvironment } from './environment.ts';
import { namedLogins } from './setup/named-logins.ts';
import { provideOutsideDependencies } from './setup/outside-dependencies.ts';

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
  limits?: ResourceLimits;
  /** The checkout is set up for an agent to work in, so it uses the agents' caches. */
  isForAgent?: boolean;
}

/** One run of one of the project's commands. */
export interface Ran {
  command: string;
  exitCode: number | null;
  /** Loki ended it, at the limit on its time or on its resources. */
  timedOut: boolean;
  /** What it used too much of, if Loki ended it for that. */
  excess?: string;
  /** The end of what it printed. */
  output: string;
  /** Null if no runner that Loki knows reported. */
  tests: TestCase[] | null;
  ms: number;
  /** It stands for two runs of the same code, which disagreed. */
  flaky?: boolean;
}

export interface Manner extends Reach {
  /** The whole environment. */
  env?: Record<string, string | undefined>;
  /** Variables to add to the usual environment. */
  variables?: Record<string, string>;
  onLine?: (line: string) => void;
  /** What a person who waits for it is shown, where the command's text will not do. */
  label?: string;
}

const NEARLY_FULL_BYTES = 256 * 1024 * 1024;

const PORT_TAKEN = /EADDRINUSE|address already in use/i;
const PORT_RETRY_MS = [3000, 10_000];

/** Only bubblewrap gives a command a loopback of its own, and only if the command has no network. */
export const sharesPorts = ({ sandbox }: Grounds, { checks }: Project): boolean =>
  sandbox.name !== 'bubblewrap' || checks.network;

export const succeeded = (ran: Ran): boolean =>
  ran.exitCode === 0 && !ran.timedOut && !ran.tests?.some(({ status }) => status === 'fail');

/** The command failed, and none of its tests did. */
export const isUnexplained = (ran: Ran): boolean =>
  !succeeded(ran) && !ran.tests?.some(({ status }) => status === 'fail');

/** What the failing tests said, or the command's output if none failed. A passing test's title may name any error. */
export function failureText({ tests, output }: Ran): string {
  const messages = (tests ?? []).flatMap(({ status, message }) => (status === 'fail' && message ? message : []));
  return messages.length > 0 ? messages.join('\n') : output;
}

/** A clean checkout of one tree, in which the project's commands run. */
export class Site {
  private ownEnclosure: Enclosure | undefined;

  private constructor(
    readonly worktree: Worktree,
    readonly tree: string,
    private readonly commit: string,
    readonly grounds: Grounds,
    readonly project: Project,
    /** The folders of the dependencies that lie outside the repository. */
    readonly outside: string[],
    private readonly signal: AbortSignal,
  ) {}

  static async open(
    grounds: Grounds,
    project: Project,
    { name = `check-${randomId()}`, commit, tree = commit }: { name?: string; commit: string; tree?: string },
    signal: AbortSignal,
  ): Promise<Site> {
    const work = makeWorkFolder(grounds.work);
    const worktree = await Worktree.create(grounds.repo, path.join(work, name), commit, tree);
    const outside = await provideOutsideDependencies(grounds.repo, project.base, work);
    const site = new Site(worktree, tree, commit, grounds, project, outside, signal);
    await site.copyNamedFiles();
    return site;
  }

  /** Makes it a fresh checkout of another tree. Of its untracked files and folders, only the `kept` ones stay. */
  async switchTo(tree: string, kept: readonly string[]): Promise<void> {
    const old = `${this.folder}.old`;
    await removeFolder(old);
    fs.renameSync(this.folder, old);
    await Worktree.create(this.grounds.repo, this.folder, this.commit, tree);
    for (const entry of kept) {
      const target = path.resolve(this.folder, entry);
      const isInPlace = !detour(old, path.dirname(entry)) && !detour(this.folder, entry) && !fs.existsSync(target);
      if (!isInPlace || !fs.lstatSync(path.resolve(old, entry), { throwIfNoEntry: false })) continue;
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.renameSync(path.resolve(old, entry), target);
    }
    await removeFolder(old);
    await this.copyNamedFiles();
  }

  /** Copies the files of `checks.copy` from the user's checkout. */
  private async copyNamedFiles(): Promise<void> {
    for (const file of this.project.checks.copy) {
      const source = path.join(this.grounds.repo.root, file);
      const target = path.join(this.folder, file);
      if (!fs.existsSync(source) || detour(this.folder, file) || fs.existsSync(target)) continue;
      fs.mkdirSync(path.dirname(target), { recursive: true });
      await copyTree(fs.realpathSync(source), target);
    }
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

  /** Runs a command and hands over each line that it prints, on either stream, however many there are. */
  async read(command: string, onLine: (line: string) => void): Promise<Ran> {
    return { ...(await this.run(`exec 2>&1\n${command}`, { onLine, label: this.labelOf(command) })), command };
  }

  async run(command: string, manner: Manner = {}): Promise<Ran> {
    if (!manner.downloads || manner.logins || !this.grounds.sandbox.name) return this.start(command, manner);
    const { variables, files } = namedLogins(this.grounds.repo.root, this.project.checks);
    for (const { file, bare } of files) fs.writeFileSync(this.placeOf(file), bare);
    const ran = await this.start(command, { ...manner, variables: { ...manner.variables, ...variables } });
    for (const { file, original } of files) fs.writeFileSync(this.placeOf(file), original);
    return ran;
  }

  private async start(command: string, manner: Manner): Promise<Ran> {
    const { variables, onLine, readable = [], writable = [] } = manner;
    const env = { ...(manner.env ?? this.environment(manner)), ...variables };
    // Package managers build a linked package in its own folder. Only the copies can be written, never the user's.
    const copies = manner.downloads
      ? this.outside.filter((folder) => folder.startsWith(path.dirname(this.folder)))
      : [];
    const reach = { ...manner, readable: [...readable, ...this.outside], writable: [...writable, ...copies] };
    this.signal.throwIfAborted();
    const started = Date.now();
    const launch = {
      cwd: this.folder,
      env,
      register: this.grounds.register,
      timeoutMs: this.project.checks.minutes * 60_000,
      limits: this.grounds.limits,
      signal: this.signal,
      ...(onLine && { onLine: (line: string) => onLine(this.relative(line)) }),
    };
    const exit = await whileRunning(manner.label ?? this.labelOf(command), () =>
      this.enclosure.around(['/bin/sh', '-c', command], env, reach, (argv) => supervise({ ...launch, argv })),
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
    const ending = { exitCode: exit.code, timedOut: exit.cut !== null, ...(exit.excess && { excess: exit.excess }) };
    return { command, ...ending, output, tests: null, ms: Date.now() - started };
  }

  /** Runs the test command and collects each test's result. `extra` adds variables, and folders to write in. */
  async test(
    command: string,
    only: readonly string[] | null = null,
    extra: Pick<Manner, 'env' | 'writable'> = {},
  ): Promise<Ran> {
    let ran = await this.testOnce(command, only, extra);
    // Loki's own checks take turns with the ports, but a builder may be running the same tests just now.
    for (const delay of sharesPorts(this.grounds, this.project) ? PORT_RETRY_MS : []) {
      if (succeeded(ran) || ran.timedOut || !PORT_TAKEN.test(failureText(ran))) break;
      await sleep(delay, null, { signal: this.signal }).catch(() => this.signal.throwIfAborted());
      ran = await this.testOnce(command, only, extra);
    }
    return ran;
  }

  private async testOnce(
    command: string,
    only: readonly string[] | null,
    extra: Pick<Manner, 'env' | 'writable'>,
    refusal: string | null = null,
  ): Promise<Ran> {
    const reports = fs.mkdtempSync(`${this.folder}.reports-`);
    const bin = fs.mkdtempSync(`${this.folder}.bin-`);
    try {
      const env = { ...this.environment({}), ...extra.env };
      const trial: Trial = { folder: this.folder, reports, env, only, refusal };
      const sinceMs = fs.statSync(reports).ctimeMs;
      const writable = [reports, ...(extra.writable ?? [])];
      const ran = await this.run(command, { env: probedEnvironment(trial, bin), writable, readable: [bin] });
      if (!refusal && wasRefused(ran.output)) return await this.testOnce(command, only, extra, ran.output);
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

  private labelOf(command: string): string {
    return `\`${oneLine(this.grounds.mask(command), 80)}\``;
  }

  private get enclosure(): Enclosure {
    const { sandbox, repo, isForAgent = false } = this.grounds;
    this.ownEnclosure ??= new Enclosure(sandbox, this.folder, repo.root, this.project.checks, isForAgent);
    return this.ownEnclosure;
  }

  private environment(reach: Reach): Record<string, string | undefined> {
    const { root } = this.grounds.repo;
    const env = checkEnvironment(root, this.project.checks.env, this.enclosure.variables(reach));
    const packages = foldersDownTo(this.project.folder).reverse();
    const modules = packages.map((folder) => path.join(this.folder, folder, 'node_modules/.bin'));
    const others = [...packages.map((folder) => path.join(this.folder, folder, '.venv/bin')), env.PATH];
    // A dependency that a change adds could bring its own `npm`, which must not be the one that gets the logins.
    const PATH = (reach.logins ? [...others, ...modules] : [...modules, ...others]).join(path.delimiter);
    return { ...env, ...pythonEnvironment(env, this.folder, root), PATH, PWD: this.folder };
  }

  /** The checkout is gone by the time anyone reads about it. */
  private relative(text: string): string {
    return text.replaceAll(`file://${this.folder}/`, '').replaceAll(`${this.folder}/`, '').replaceAll(this.folder, '.');
  }
}
