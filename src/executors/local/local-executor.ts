import os from 'node:os';
import path from 'node:path';
import pLimit from 'p-limit';
import { examine } from '../../checks/pipeline.ts';
import { UNKNOWN_USAGE } from '../../core/agents/agent.ts';
import type { CheckRequest, CheckResult } from '../../core/checks/check.ts';
import { leavesRepository } from '../../core/paths.ts';
import type { Spec } from '../../core/planning/spec.ts';
import { SPEC_COPY } from '../../core/planning/spec-paths.ts';
import type { Charter } from '../../core/run/events.ts';
import type { CallRequest, CallResult, Executor, OpenCall } from '../../core/run/executor.ts';
import { freeBytes, writeFile } from '../../system/files.ts';
import type { Listing, Repo } from '../../system/git/repo.ts';
import { cacheFolder, type RunPlaces } from '../../system/paths.ts';
import { commandFor } from '../../toolchains/commands.ts';
import { type Grounds, Site } from '../../workspace/checkout.ts';
import { sandboxFor, sandboxForChecks } from '../../workspace/confinement.ts';
import { PassCache } from '../../workspace/pass-cache.ts';
import { type Mask, maskData } from '../../workspace/secrets/mask.ts';
import { projectMask } from '../../workspace/secrets/project-mask.ts';
import { SpokenMask } from '../../workspace/secrets/spoken.ts';
import { setUp } from '../../workspace/setup/set-up.ts';
import { callAgent } from './call-agent.ts';
import { collectCall, FULL_BYTES } from './collect-call.ts';
import { CallNote, type Noted } from './result-file.ts';
import { fingerprints, untouched } from './snapshot/fingerprints.ts';

/** Runs agents and checks on this machine. */
export class LocalExecutor implements Executor {
  private readonly grounds: Grounds;
  private readonly mask: Mask;
  private readonly spoken: SpokenMask;
  private readonly checkSlot: ReturnType<typeof pLimit>;

  constructor(
    private readonly repo: Repo,
    private readonly places: RunPlaces,
    private readonly charter: Pick<Charter, 'run' | 'config' | 'parallel'> &
      Partial<Pick<Charter, 'checker'>> & { spec: Pick<Spec, 'source' | 'text'> },
    /** The ref that holds a call's work. */
    private readonly refOf = (call: number): string => `refs/loki/${charter.run}/calls/${call}`,
    private readonly passes = new PassCache(),
  ) {
    const cache = cacheFolder(repo.root);
    const sandbox = sandboxForChecks(repo, charter.config, cache, charter.checker?.command);
    this.mask = projectMask(repo.root, charter.config.checks, charter.spec.text);
    this.spoken = new SpokenMask(charter.spec.text);
    const { limits } = charter.config;
    this.grounds = { repo, work: places.work, register: places.register, cache, sandbox, mask: this.mask.text, limits };
    // Agents mostly wait for a model, but test suites use the processors.
    this.checkSlot = pLimit(Math.max(1, Math.min(charter.parallel >> 1, os.availableParallelism())));
  }

  async check(request: CheckRequest, signal: AbortSignal): Promise<CheckResult[]> {
    return maskData(await this.checkSlot(() => examine(request, this.grounds, this.passes, signal)), this.mask);
  }

  async call(request: CallRequest, signal: AbortSignal): Promise<CallResult> {
    const { id, project, from } = request;
    const job = { ...request.job, prompt: this.mask.text(request.job.prompt) };
    const sandbox = sandboxFor(this.repo, this.charter.config);
    const grounds = { ...this.grounds, sandbox, isForAgent: true };
    const site = await Site.open(grounds, project, { name: `call-${id}`, commit: from }, signal);
    const writes = job.scope !== 'read';
    const setup = writes && (await commandFor(this.repo, project, from, 'setup'));
    // Before set-up, which could leave a link in its place.
    const hasSpec = this.placeSpec(site.folder, await this.repo.list(from));
    // If it fails, the builder may be the one to mend it; the checks will say so.
    if (setup) await setUp(site, setup.line);
    await site.vacate();
    const isFurnished = hasSpec || setup || project.checks.copy.length > 0;
    const furniture = isFurnished ? await fingerprints(site.worktree) : new Map<string, string>();

    const log = path.join(this.places.logs, `call-${id}`);
    writeFile(`${log}.prompt.md`, job.prompt);
    const setting = {
      run: this.charter.run,
      root: this.repo.root,
      worktree: site.folder,
      home: `${site.folder}.home`,
      sandbox,
      dependencies: site.outside,
      limits: this.charter.config.limits,
      register: this.grounds.register,
      log: `${log}.log`,
      mask: (text: string) => this.spoken.text(this.mask.text(text)),
      signal,
    };
    const note = this.noteOf(id);
    const startedMs = note.reserve();
    const result = this.spoken.data(maskData(await callAgent({ ...request, job }, setting), this.mask));
    // An agent that failed for want of space has not used up an attempt.
    const isDiskFull = result.outcome === 'failed' && freeBytes(this.places.work) < FULL_BYTES;
    if (isDiskFull) result.outcome = 'interrupted';

    // What set-up put there is not the agent's work, unless the agent changed it.
    const leftOut = untouched(site.folder, furniture);
    const noted = { result, leftOut, task: request.task, startedMs };
    note.write(noted);
    if (isDiskFull) throw new Error(`The agent of ${job.task} found no space left on device.`);
    return this.collect({ id, from, writes }, noted);
  }

  salvage(call: OpenCall): Promise<CallResult> {
    const unknown = {
      outcome: 'interrupted',
      reply: null,
      detail: 'Loki ended during this call.',
      model: null,
      usage: UNKNOWN_USAGE,
    } as const;
    return this.collect(call, this.noteOf(call.id).read() ?? { result: unknown, leftOut: [] });
  }

  /** A prompt holds only part of a long spec, and the commit may hold an older one or none. True if git sees a new file. */
  private placeSpec(folder: string, tracked: Listing): boolean {
    const { source, text } = this.charter.spec;
    const place = (file: string): boolean => {
      // A tracked entry anywhere along its path is the file itself, or a link that may lead out of the worktree.
      const parts = file.split('/');
      if (parts.some((_, index) => tracked.has(parts.slice(0, index + 1).join('/')))) return false;
      writeFile(path.join(folder, file), text);
      return true;
    };
    place(SPEC_COPY);
    return source !== null && !leavesRepository(source) && place(source);
  }

  private collect(call: OpenCall, noted: Noted): Promise<CallResult> {
    const { repo, places, charter, mask, spoken } = this;
    const { run, config } = charter;
    const setting = { repo, places, run, copy: config.checks.copy, mask, spoken, ref: this.refOf(call.id) };
    return collectCall(setting, call, this.noteOf(call.id), noted);
  }

  private noteOf(id: number): CallNote {
    return new CallNote(path.join(this.places.work, `call-${id}.json`));
  }
}
