import path from 'node:path';
import { explain, LokiError } from '../../core/errors.ts';
import { unique } from '../../core/text.ts';
import type { RunList } from '../../report/dashboard/run.ts';
import { branchTips } from '../runs/branch-tips.ts';
import { runIds, storedRun } from '../runs/find.ts';
import { recentDemo } from '../runs/latest-demo.ts';
import { FollowedRun, type SeenTips } from './follow.ts';

/** The requested run, task, attempt, call or question does not exist. */
export class NotFoundError extends LokiError {}

/** How long to wait before reading a damaged journal again. */
const RETRY_MS = 5000;
const BRANCHES_MS = 2000;

/** All runs of one repository, and the latest demo's. Each run's journal is read on first use, and followed from then on. */
export class RunCatalog {
  private readonly followed = new Map<string, FollowedRun>();
  private readonly damaged = new Map<string, { error: LokiError; at: number }>();

  private readonly tips = new Map<string, SeenTips>();
  private tipsReadAt = 0;

  constructor(readonly root: string) {}

  /** Reads where the branches stand, unless that was done a moment ago. */
  async lookAtBranches(): Promise<void> {
    if (Date.now() - this.tipsReadAt < BRANCHES_MS) return;
    const at = Date.now();
    this.tipsReadAt = at;
    for (const root of unique(this.roots().values())) this.tips.set(root, { at, tips: await branchTips(root) });
  }

  /** `id` comes from a request, so it is matched against the existing runs before it is used in a path. */
  find(id: string): FollowedRun {
    const root = this.roots().get(id);
    if (root) return this.follow(id, root);
    throw new NotFoundError(`There is no run "${id}".`, 'Choose one from the list of runs.');
  }

  /** Lists the runs. An unreadable run is reported separately and does not hide the others. */
  list(): RunList {
    const list: RunList = { project: path.basename(this.root), runs: [], unreadable: [] };
    for (const [run, root] of [...this.roots()].sort(([a], [b]) => (a < b ? 1 : -1))) {
      try {
        list.runs.push(this.follow(run, root).summary());
      } catch (error) {
        const { message, remedy } = explain(error);
        list.unreadable.push({ run, error: message, remedy });
      }
    }
    return list;
  }

  /** Each run's repository. It skips folders whose names look like flags, because an id is passed to `loki resume`. */
  private roots(): Map<string, string> {
    const runsIn = (root: string): [string, string][] =>
      runIds(root).flatMap((id) => (/^\w[\w-]*$/.test(id) ? [[id, root]] : []));
    return new Map([recentDemo() ?? [], this.root].flat().flatMap(runsIn));
  }

  private follow(id: string, root: string): FollowedRun {
    const damage = this.damaged.get(id);
    if (damage && Date.now() - damage.at < RETRY_MS) throw damage.error;
    try {
      const known = this.followed.get(id);
      if (known?.catchUp()) return known;
      const fresh = new FollowedRun(
        { ...storedRun(root, id), isNamed: true },
        () => this.tips.get(root),
        root !== this.root,
      );
      if (!fresh.catchUp()) throw new LokiError(`The journal of ${id} changed while it was read.`, 'Try again.');
      this.followed.set(id, fresh);
      return fresh;
    } catch (error) {
      this.followed.delete(id);
      this.damaged.set(id, { error: explain(error), at: Date.now() });
      throw error;
    }
  }
}
