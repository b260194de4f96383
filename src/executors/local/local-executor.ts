import os from 'node:os';
import path from 'node:path';
import pLimit from 'p-limit';
import { runChecks } from '../../checks/pipeline.ts';
import { type Job, UNKNOWN_USAGE } from '../../core/agents/agent.ts';
import type { CheckRequest, CheckResult } from '../../core/checks/check.ts';
import { personalReaders } from '../../core/config/config.ts';
import type { Spec } from '../../core/planning/spec.ts';
import type { RunManifest } from '../../core/run/events.ts';
import {
  type CallRequest,
  type CallResult,
  type Executor,
  type Meter,
  type OpenCall,
  worktreeName,
} from '../../core/run/executor.ts';
import { freeBytes, writeFile } from '../../system/files.ts';
import type { Repo } from '../../system/git/repo.ts';
import { cacheFolder, type RunPaths } from '../../system/paths.ts';
import { commandFor } from '../../toolchains/commands.ts';
import { Checkout, type Workspace } from '../../workspace/checkout.ts';
import { sandboxFor, sandboxForChecks } from '../../workspace/confinement.ts';
import { PassCache } from '../../workspace/pass-cache.ts';
import { type Mask, maskData } from '../../workspace/secrets/mask.ts';
import { projectMask } from '../../workspace/secrets/project-mask.ts';
import { SpokenMask } from '../../workspace/secrets/spoken.ts';
import { setUp } from '../../workspace/setup/set-up.ts';
import { callAgent } from './call-agent.ts';
import { withCachesOfCall } from './call-caches.ts';
import { settingsOfCall } from './call-settings.ts';
import { collectCall, FULL_BYTES } from './collect-call.ts';
import { formatWork } from './format-work.ts';
import { ResultFile, type SavedResult } from './result-file.ts';
import { openSelfCheck } from './self-check.ts';
import { fingerprints, untouched } from './snapshot/fingerprints.ts';
import { NO_ACCESS, Tryouts } from './tryouts.ts';
import { placeShellSettings, placeSkills, placeSpec } from './worktree-extras.ts';

const CUT_OFF: SavedResult['result'] = {
  outcome: 'interrupted',
  reply: null,
  detail: 'Loki ended during this call.',
  model: null,
  usage: UNKNOWN_USAGE,
};

/** Runs agents and checks on this machine. */
export class LocalExecutor implements Executor {
  private readonly workspace: Workspace;
  private readonly tryouts: Tryouts;
  private readonly mask: Mask;
  private readonly outputMask: SpokenMask;
  private readonly checkSlot: ReturnType<typeof pLimit>;

  constructor(
    private readonly repo: Repo,
    private readonly paths: RunPaths,
    private readonly manifest: Pick<RunManifest, 'run' | 'config' | 'parallel'> &
      Partial<Pick<RunManifest, 'checker'>> & { spec: Pick<Spec, 'source' | 'text'> },
    /** The ref that holds a call's work. */
    private readonly refOf = (call: number): string => `refs/loki/${manifest.run}/calls/${call}`,
    private readonly passes = new PassCache(),
  ) {
    const cache = cacheFolder(repo.root);
    const sandbox = sandboxForChecks(repo, manifest.config, cache, manifest.checker?.command);
    this.mask = projectMask(repo.root, manifest.config.checks, manifest.spec.text);
    this.outputMask = new SpokenMask(manifest.spec.text);
    const { limits } = manifest.config;
    this.workspace = {
      repo,
      work: paths.work,
      pidDir: paths.pidDir,
      cache,
      sandbox,
      mask: this.mask.text,
      limits,
      allowedHosts: manifest.config.network?.allow,
      runFolder: paths.folder,
    };
    this.tryouts = new Tryouts(this.workspace);
    // Agents mostly wait for a model, but test suites use the processors.
    this.checkSlot = pLimit(Math.max(1, Math.min(manifest.parallel >> 1, os.availableParallelism())));
  }

  async check(request: CheckRequest, signal: AbortSignal): Promise<CheckResult[]> {
    return maskData(await this.checkSlot(() => runChecks(request, this.workspace, this.passes, signal)), this.mask);
  }

  async call(request: CallRequest, signal: AbortSignal, meter?: Meter): Promise<CallResult> {
    const { id, project, from, firstCall } = request;
    const { config } = this.manifest;
    const sandbox = withCachesOfCall(sandboxFor(this.repo, config), request, this.paths.work);
    const workspace = { ...this.workspace, sandbox, isForAgent: true, cachesOfChecks: this.workspace.sandbox.caches };
    const checkout = await Checkout.open(workspace, project, { name: worktreeName(request), commit: from }, signal);
    const { folder: worktree } = checkout;
    const hasTools = request.job.scope !== 'read';
    const writes = hasTools && !request.tryout?.isThrowaway;
    const setupFiles = await this.furnish(checkout, request, writes);

    const home = `${worktree}.home`;
    const product = hasTools ? await this.tryouts.open(request, checkout, signal) : NO_ACCESS;
    const checks = openSelfCheck(request, {
      repo: this.repo,
      worktree,
      home,
      setupFiles,
      check: this.check.bind(this),
      signal,
    });
    const log = path.join(this.paths.logs, `call-${id}`);
    const resultFile = this.resultFileOf(id);
    const answer = async (): Promise<SavedResult> => {
      const options = {
        ...{ run: this.manifest.run, root: this.repo.root, worktree, home, sandbox, signal },
        ...(await settingsOfCall(this.repo, config, request, product.hosts ?? [])),
        readable: [...checkout.outside, ...product.readable, ...checks.readable],
        variables: { ...product.variables, ...checks.variables },
        waitedMs: checks.waitedMs,
        pidDir: this.workspace.pidDir,
        log: `${log}.log`,
        onPrompt: (prompt: string) => writeFile(`${log}.prompt.md`, prompt),
        mask: (text: string) => this.outputMask.text(this.mask.text(text)),
      };
      const startedMs = resultFile.reserve();
      const saveAndMeter: Meter = async (spending) => {
        const result = { ...CUT_OFF, ...maskData(spending, this.mask) };
        resultFile.write({ result, leftOut: [], setupFiles: [...setupFiles], task: request.task, startedMs });
        return meter?.(spending) ?? true;
      };
      const job = this.masked(request.job, product.remark);
      const answered = await callAgent({ ...request, job }, { ...options, meter: saveAndMeter });
      const result = this.outputMask.data(maskData(answered, this.mask));
      // An agent that failed for want of space has not used up an attempt.
      const isDiskFull = result.outcome === 'failed' && freeBytes(this.paths.work) < FULL_BYTES;
      if (isDiskFull) result.outcome = 'interrupted';
      // What set-up put there is not the agent's work, unless the agent changed it.
      const saved = { result, leftOut: untouched(worktree, setupFiles), task: request.task, startedMs };
      resultFile.write(saved);
      if (isDiskFull) throw new Error(`The agent of ${request.job.task} found no space left on device.`);
      return saved;
    };
    const saved = await answer().finally(() => Promise.all([product.close(), checks.close()]));
    return this.formatted(request, await this.collect({ id, from, firstCall, writes }, saved), signal);
  }

  /** Makes a checkout ready for its agent. Returns the fingerprints of the files that are then not the commit's. */
  private async furnish(checkout: Checkout, request: CallRequest, writes: boolean): Promise<Map<string, string>> {
    const { repo, manifest } = this;
    const { project, from, job } = request;
    const setup = job.scope !== 'read' && (await commandFor(repo, project, from, 'setup'));
    // Write these before set-up runs, as set-up could leave a link at their paths.
    const tracked = await repo.list(from);
    const hasSpec = placeSpec(checkout.folder, tracked, manifest.spec);
    placeShellSettings(checkout, tracked);
    await placeSkills(checkout.folder, tracked, {
      repo,
      commit: project.base,
      readers: personalReaders(manifest.config, [request.agent]),
    });
    this.tryouts.placeScreenshots(checkout, request);
    // A failed set-up does not stop the call, as the builder may fix it. The checks report it otherwise.
    if (setup) await setUp(checkout, setup.line);
    await checkout.removeHome();
    return writes && (hasSpec || setup || project.checks.copy.length > 0) ? fingerprints(checkout.worktree) : new Map();
  }

  private masked(job: Job, remark = ''): Job {
    const { standing, prompt, followUp } = job;
    const { text } = this.mask;
    return {
      ...job,
      prompt: text(`${remark}\n\n${prompt}`.trimStart()),
      ...(standing && { standing: text(standing) }),
      ...(followUp && { followUp: text(`${remark}\n\n${followUp}`.trimStart()) }),
    };
  }

  private async formatted(request: CallRequest, result: CallResult, signal: AbortSignal): Promise<CallResult> {
    const { work, outcome } = result;
    if (!work || outcome !== 'replied' || request.job.scope === 'documents' || signal.aborted) return result;
    const onto = request.task?.onto ?? request.from;
    const formatted = await formatWork(this.workspace, request.project, { onto, work }, signal);
    if (formatted.work !== work) await this.repo.setRef(this.refOf(request.id), formatted.work.commit);
    return { ...result, ...formatted };
  }

  salvage(call: OpenCall): Promise<CallResult> {
    const { setupFiles, ...saved } = this.resultFileOf(call.id).read() ?? { result: CUT_OFF, leftOut: [] };
    if (setupFiles) saved.leftOut = untouched(path.join(this.paths.work, worktreeName(call)), new Map(setupFiles));
    return this.collect(call, saved);
  }

  private collect(call: OpenCall, saved: SavedResult): Promise<CallResult> {
    const { repo, paths, manifest, mask, outputMask } = this;
    const { run, config } = manifest;
    const options = { repo, paths, run, copy: config.checks.copy, mask, outputMask, ref: this.refOf(call.id) };
    return collectCall(options, call, this.resultFileOf(call.id), saved);
  }

  private resultFileOf(id: number): ResultFile {
    return new ResultFile(path.join(this.paths.work, `call-${id}.json`));
  }
}
