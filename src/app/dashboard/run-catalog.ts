import fs from 'node:fs';
import path from 'node:path';
import { explain, LokiError } from '../../core/errors.ts';
import type { RunList } from '../../report/dashboard/run.ts';
import { runPaths, shipped } from '../../system/paths.ts';
import { runIds } from '../runs/find.ts';
import { FollowedRun } from './follow.ts';

/** A name that is not one of the project's runs, or of a run's tasks, attempts, calls or questions. */
export class NotFoundError extends LokiError {}

/** A damaged journal is read again only so often. */
const RETRY_MS = 5000;

/** Every run of one repository, each followed from the first look at it. */
export class RunCatalog {
  private readonly followed = new Map<string, FollowedRun>();
  private readonly damaged = new Map<string, { error: LokiError; at: number }>();

  constructor(readonly root: string) {}

  /** An id is only ever compared with the folders that exist. */
  find(id: string): FollowedRun {
    if (this.ids().includes(id)) return this.follow(id);
    throw new NotFoundError(`There is no run "${id}".`, 'Choose one from the list of runs.');
  }

  /** One that cannot be read does not hide the others. */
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

  /** An id becomes an argument of `loki resume`, so a folder named like a flag is no run. */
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
