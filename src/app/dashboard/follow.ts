import fs from 'node:fs';
import { advance, fold } from '../../core/fold/index.ts';
import type { Entry } from '../../core/run/events.ts';
import type { RunState } from '../../core/run/state.ts';
import { unseal } from '../../journal/chain.ts';
import { readJournal } from '../../journal/read.ts';
import {
  type News,
  type Observed,
  type RunSummary,
  type RunView,
  runViewOf,
  summaryOf,
} from '../../report/dashboard/run.ts';
import { TimelineBuilder } from '../../report/dashboard/timeline.ts';
import { logLine } from '../../report/log.ts';
import type { RunStatus } from '../../report/status.ts';
import { readFrom } from '../../system/file-range.ts';
import type { Repo } from '../../system/git/repo.ts';
import { isLocked } from '../../system/lock.ts';
import { type BranchTips, hasMoved } from '../runs/branch-tips.ts';
import { hasOrphans, type StoredRun, statusIn } from '../runs/find.ts';
import { requireRepo } from '../setup/repository.ts';

const MAX_NEWS = 100;
/** How often to check the run's lock and its processes. A check may have to start a process. */
const PROBE_MS = 2000;

/** Where a repository's branches stood at one time. */
export interface SeenTips {
  at: number;
  tips: BranchTips;
}

/** A run's state, kept up with its journal by reading only the lines that are new. */
export class FollowedRun {
  readonly state: RunState;
  private readonly timeline = new TimelineBuilder();
  private readonly news: News[] = [];
  private readonly end: { seq: number; hash: string; bytes: number };
  /**
   * When the lock was last seen held. Null once it was seen free; it is then not checked again until the journal grows.
   */
  private liveAt: number | null = 0;
  private summarised: RunSummary | undefined;
  /** Whether a crashed run had left programs running, and when that was checked. */
  private orphans = { exist: true, at: 0 };
  private opened: Promise<Repo> | undefined;

  constructor(
    readonly run: StoredRun,
    private readonly lastTips: () => SeenTips | undefined,
    private readonly isDemo: boolean,
  ) {
    const { entries, hash, bytes } = readJournal(run.paths);
    this.state = fold(entries.slice(0, 1));
    this.end = { seq: entries.length, hash, bytes };
    for (const entry of entries) this.take(entry);
  }

  /**
   * Reads new events. Returns false if the journal no longer continues what was read, so the caller must start over.
   */
  catchUp(): boolean {
    if (!this.readNewLines()) return false;
    if (this.state.ending || this.liveAt === null || Date.now() - this.liveAt < PROBE_MS) return true;
    const isLive = isLocked(this.run.paths.lock);
    this.liveAt = isLive ? Date.now() : null;
    // Read once more. The run may have ended just before the lock was checked, and must not seem to have crashed.
    return isLive || this.readNewLines();
  }

  summary(): RunSummary {
    const observed = this.observe();
    const parts = [
      this.end.seq,
      this.isRunning,
      fs.existsSync(this.run.paths.receipt),
      observed.hasMoved,
      observed.hasOrphans,
    ];
    const version = parts.map(Number).join('.');
    if (this.summarised?.version !== version)
      this.summarised = summaryOf(this.state, this.status(observed), observed, version);
    return this.summarised;
  }

  view(): RunView {
    const observed = this.observe();
    const timeline = this.timeline.spansOf(this.state, this.isRunning);
    return runViewOf(this.state, this.status(observed), observed, { timeline, news: this.news, now: Date.now() });
  }

  /** One repository serves all requests, as it remembers the file lists of recent commits. */
  repo(): Promise<Repo> {
    this.opened ??= requireRepo(this.run.root);
    return this.opened;
  }

  private status(observed: Observed): RunStatus {
    return statusIn(this.run, this.state, this.isRunning, observed);
  }

  private observe(): Observed {
    const { run, state, isRunning } = this;
    const hasCrashed = !state.ending && !isRunning;
    // Once a crashed run's programs have ended, they stay ended.
    if (!hasCrashed) this.orphans = { exist: true, at: 0 };
    else if (this.orphans.exist && Date.now() - this.orphans.at >= PROBE_MS)
      this.orphans = { exist: hasOrphans(run, state), at: Date.now() };
    const seen = this.lastTips();
    // The run moves its own branch, so what was seen before its last event says nothing.
    return {
      hasMoved: seen !== undefined && seen.at > Date.parse(state.updatedAt) && hasMoved(state, seen.tips),
      hasOrphans: hasCrashed && this.orphans.exist,
      demoIn: this.isDemo ? run.root : null,
    };
  }

  private get isRunning(): boolean {
    return !this.state.ending && this.liveAt !== null;
  }

  private readNewLines(): boolean {
    const { end, run } = this;
    const { size } = fs.statSync(run.paths.journal);
    if (size <= end.bytes) return size === end.bytes;
    const added = readFrom(run.paths.journal, end.bytes);
    const whole = added.lastIndexOf('\n') + 1;
    for (const line of added.toString('utf8', 0, whole).split('\n').slice(0, -1)) {
      const link = unseal(line, end.hash);
      if (link?.entry.seq !== end.seq + 1) return false;
      this.take(link.entry);
      Object.assign(end, { seq: link.entry.seq, hash: link.hash });
      this.liveAt ??= 0;
    }
    end.bytes += whole;
    return true;
  }

  private take(entry: Entry): void {
    if (entry.seq > 1) advance(this.state, entry);
    this.timeline.note(entry, this.state);
    const line = logLine(entry, this.state);
    if (line.tone !== 'detail') this.news.push({ ...line, seq: entry.seq, at: entry.at });
    if (this.news.length > MAX_NEWS) this.news.shift();
  }
}
