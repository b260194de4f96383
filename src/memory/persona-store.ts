// Each run and each log entry has a file of its own, so that two runs at once need no lock.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { TrackRecord } from '../core/config/persona.ts';
import { LokiError } from '../core/errors.ts';
import { listFolder, parseJson, replaceFile, sha256 } from '../system/files.ts';
import type { Proposal } from './experience.ts';

/** Only this many runs count towards a track record, so a persona with old failures gets another chance. */
const RECENT_RUNS = 50;
const MAX_IN_EFFECT = 5;
export const MAX_REFINEMENT = 300;

const tally = z.int().min(0);
const recordsSchema = z.record(z.string(), z.object({ landed: tally, blocked: tally, attempts: tally }));

const stamp = { id: z.string().regex(/^[\da-f]{8}$/), persona: z.string(), at: z.iso.datetime() };
const entrySchema = z.discriminatedUnion('is', [
  z.object({
    is: z.literal('kept'),
    ...stamp,
    text: z.string().max(MAX_REFINEMENT),
    run: z.string(),
    task: z.string(),
  }),
  z.object({ is: z.literal('undone'), ...stamp }),
]);

type LogEntry = z.output<typeof entrySchema>;

export interface Refinement extends Proposal {
  id: string;
  run: string;
  keptAt: string;
  undoneAt: string | null;
  /** `retired` means that newer refinements pushed this one out. */
  status: 'in effect' | 'retired' | 'undone';
}

export class PersonaStore {
  private readonly folder: string;

  constructor(root: string) {
    this.folder = path.join(root, '.loki', 'personas');
  }

  records(): Map<string, TrackRecord> {
    const totals = new Map<string, TrackRecord>();
    for (const [name, record] of this.read('runs', recordsSchema, RECENT_RUNS).flatMap((run) => Object.entries(run))) {
      const total = totals.get(name) ?? { landed: 0, blocked: 0, attempts: 0 };
      for (const key of ['landed', 'blocked', 'attempts'] as const) total[key] += record[key];
      totals.set(name, total);
    }
    return totals;
  }

  /** A resumed run replaces its own figures. */
  record(run: string, records: Record<string, TrackRecord>): void {
    if (Object.keys(records).length > 0) replaceFile(this.pathOf('runs', run), JSON.stringify(records));
  }

  /** Oldest first. */
  refinements(): Refinement[] {
    const all = new Map<string, Refinement>();
    const log = this.read('log', entrySchema).sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
    const undoneAt = new Map(log.flatMap(({ is, id, at }) => (is === 'undone' ? [[id, at]] : [])));
    const inEffect = new Map<string, Refinement[]>();
    for (const entry of log) {
      if (entry.is !== 'kept') continue;
      const { is: _is, at, ...kept } = entry;
      const refinement: Refinement = {
        ...kept,
        keptAt: at,
        undoneAt: undoneAt.get(kept.id) ?? null,
        status: 'in effect',
      };
      const active = (inEffect.get(kept.persona) ?? []).filter((other) => !other.undoneAt || other.undoneAt > at);
      const oldest = active.length >= MAX_IN_EFFECT ? active.shift() : undefined;
      if (oldest) oldest.status = 'retired';
      inEffect.set(kept.persona, [...active, refinement]);
      all.set(kept.id, refinement);
    }
    return [...all.values()].map((each) => (each.undoneAt ? { ...each, status: 'undone' } : each));
  }

  /**
   * Stores a refinement and returns its id. Returns null if the same text was stored before, so an undone refinement
   * never returns.
   */
  keep(run: string, proposal: Proposal, at = new Date().toISOString()): string | null {
    const id = sha256(`${proposal.persona}\n${proposal.text}`).slice(0, 8);
    return this.log({ is: 'kept', id, at, run, ...proposal }) ? id : null;
  }

  undo({ id, persona }: Pick<Refinement, 'id' | 'persona'>, at = new Date().toISOString()): void {
    this.log({ is: 'undone', id, persona, at });
  }

  private log(entry: LogEntry): boolean {
    const file = this.pathOf('log', `${entry.id}-${entry.is}`);
    if (fs.existsSync(file)) return false;
    replaceFile(file, JSON.stringify(entry));
    return true;
  }

  private pathOf(part: string, name: string): string {
    return path.join(this.folder, part, `${name}.json`);
  }

  private read<T>(part: string, schema: z.ZodType<T>, newest = Number.POSITIVE_INFINITY): T[] {
    const names = listFolder(path.join(this.folder, part)).filter((name) => /^[^.].*\.json$/.test(name));
    return names.slice(-newest).map((name) => {
      const parsed = schema.safeParse(parseJson(fs.readFileSync(path.join(this.folder, part, name), 'utf8')));
      if (parsed.success) return parsed.data;
      throw new LokiError(`.loki/personas/${part}/${name} is damaged.`, 'Delete that file. The others still count.');
    });
  }
}
