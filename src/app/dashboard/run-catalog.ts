import fs from 'node:fs';
import path from 'node:path';
import { explain, LokiError } from '../../core/errors.ts';
import type { RunList } from '../../report/dashboard/run.ts';
import { runPaths, shipped } from '../../system/paths.ts';
import { runIds } from '../runs/find.ts';
import { FollowedRun } from './follow.ts';

/** The requested run, task, attempt, call or question does not exist. */
export class NotFoundError extends LokiError {}

/** How long to wait before reading a damaged journal again. */
const RETRY_MS = 5000;

/** All runs of one repository. Each run's journal is read on first use, and followed from then on. */
export class RunCatalog {
  private readonly followed = new Map<string, FollowedRun>();
  private readonly damaged = new Map<string, { error: LokiError; at: number }>();

  constructor(readonly root: string) {}

  /** `id` comes from a request, so it is matched against the existing runs before it is used in a path. */
  find(id: string): FollowedRun {
    if (this.ids().includes(id)) return this.follow(id);
    throw new NotFoundError(`There is no run "${id}".`, 'Choose one from the list of runs.');
  }

  /** Lists the runs. An unreadable run is reported separately and does not hide the others. */
  list(): RunList {
    const list: RunList = { project: path.basename(this.root), runs: [], unreadable: [] };
    for (const run of this.ids().reverse()) {
      try {
        list.runs.push(this.follow(run).summary());
      } catch (error) {
        const { message, remedy } = explain(error);
        list.unreadable.push({ run, error: message, remedy });
      }
    }
    return list;
  }

  /** Skips folders whose names look like flags, because an id is passed as an argument to `loki resume`. */
  private ids(): string[] {
    return runIds(this.root).filter((id) => /^\w[\w-]*$/.test(id));
  }

  private follow(id: string): FollowedRun {
    const damage = this.damaged.get(id);
    if (damage && Date.now() - damage.at < RETRY_MS) throw damage.error;
    try {
      const known = this.followed.get(id);
      if (known?.catchUp()) return known;
      const fresh = new FollowedRun({ id, root: this.root, paths: runPaths(this.root, id), isNamed: true });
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

/** The built page, by file name. */
export function pageFiles(): Map<string, string> {
  const folder = shipped('dist', 'dashboard');
  return new Map(fs.readdirSync(folder).map((name) => [name, fs.readFileSync(path.join(folder, name), 'utf8')]));
}
