import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import pLimit from 'p-limit';
import { commandFor } from '../checks/commands.ts';
import { examine } from '../checks/examine.ts';
import { PassCache } from '../checks/pass-cache.ts';
import { type Grounds, Site } from '../checks/site.ts';
import type { CheckRequest, CheckResult } from '../core/check.ts';
import type { Charter } from '../core/events.ts';
import type { CallRequest, CallResult, Executor, Snapshot } from '../core/executor.ts';
import { matcher } from '../core/paths.ts';
import { sha256, writeFile } from '../system/files.ts';
import { cacheFolder, type RunPlaces } from '../system/places.ts';
import type { Repo } from '../system/repo.ts';
import { Worktree } from '../system/worktree.ts';
import { callAgent } from './call-agent.ts';

/** Runs agents and checks on this machine. */
export class LocalExecutor implements Executor {
  private readonly grounds: Grounds;
  private readonly passes: PassCache;
  private readonly checkSlot: ReturnType<typeof pLimit>;

  constructor(
    private readonly repo: Repo,
    private readonly places: RunPlaces,
    private readonly charter: Charter,
  ) {
    this.grounds = { repo, work: places.work, register: places.register, cache: cacheFolder(repo.root) };
    this.passes = new PassCache(this.grounds.cache);
    // Agents mostly wait for a model, but test suites use the processors.
    this.checkSlot = pLimit(Math.max(1, Math.min(charter.parallel >> 1, os.availableParallelism())));
  }

  check(request: CheckRequest, signal: AbortSignal): Promise<CheckResult[]> {
    return this.checkSlot(() => examine(request, this.grounds, this.passes, signal));
  }

  async call(request: CallRequest, signal: AbortSignal): Promise<CallResult> {
    const { id, job, project, from } = request;
    const site = await Site.open(this.grounds, project, { name: `call-${id}`, commit: from }, signal);
    const setup = job.writes && (await commandFor(this.repo, project, from, 'setup'));
    // If it fails, the builder may be the one to mend it; the checks will say so.
    if (setup) await site.setUp(setup.line);
    const furniture = setup || project.checks.copy.length > 0 ? await this.fingerprints(site.worktree) : new Map();

    const log = path.join(this.places.logs, `call-${id}`);
    writeFile(`${log}.prompt.md`, job.prompt);
    const setting = {
      run: this.charter.run,
      root: this.repo.root,
      worktree: site.folder,
      register: this.grounds.register,
      log: `${log}.log`,
      signal,
    };
    const result = await callAgent(request, setting);

    // What set-up put there is not the agent's work, unless the agent changed it.
    const isFurniture = (file: string): boolean =>
      furniture.has(file) && furniture.get(file) === fingerprint(site.folder, file);
    const work = job.writes ? await this.keep(id, from, site.worktree, isFurniture) : null;
    await site.worktree.remove();
    return { ...result, work };
  }

  async salvage(id: number, from: string): Promise<Snapshot | null> {
    const worktree = new Worktree(this.repo, path.join(this.places.work, `call-${id}`));
    if (!worktree.exists) return null;
    // A git process that died with the machine leaves its lock behind.
    fs.rmSync(`${worktree.folder}.index.lock`, { force: true });
    return this.keep(id, from, worktree, () => false);
  }

  private async fingerprints(worktree: Worktree): Promise<Map<string, string>> {
    return new Map((await worktree.dirty()).map((file) => [file, fingerprint(worktree.folder, file)]));
  }

  /** Commits the worktree's files, and gives the commit a ref so that git never collects it. */
  private async keep(
    id: number,
    from: string,
    worktree: Worktree,
    isFurniture: (file: string) => boolean,
  ): Promise<Snapshot> {
    const isCopied = matcher(this.charter.config.checks.copy);
    const tracked = await this.repo.list(from);
    const isLeftOut = (file: string): boolean => isFurniture(file) || (isCopied(file) && !tracked.has(file));
    const tree = worktree.exists ? await worktree.snapshot(isLeftOut) : await this.repo.treeOf(from);
    const commit = await this.repo.commit(tree, [from], `Call ${id} of run ${this.charter.run}`);
    await this.repo.setRef(`refs/loki/${this.charter.run}/calls/${id}`, commit);
    return { commit, tree };
  }
}

function fingerprint(folder: string, file: string): string {
  const place = path.join(folder, file);
  const stat = fs.lstatSync(place, { throwIfNoEntry: false });
  return stat?.isFile() ? sha256(fs.readFileSync(place)) : String(stat?.mtimeMs);
}
