import { stringify } from 'yaml';
import * as z from 'zod';
import { MEMORY_KINDS, type Memory } from '../core/config/memory.ts';
import { listOf } from '../core/config/schema.ts';
import { sha256 } from '../system/files.ts';
import { readFrontMatter } from './front-matter.ts';

const FORMAT = 1;

const fieldsSchema = z.object({
  format: z.literal(String(FORMAT), `this Loki reads format ${FORMAT}, so upgrade it`).optional(),
  kind: z.string().toLowerCase().pipe(z.enum(MEMORY_KINDS)).default('semantic'),
  warning: z.stringbool().default(false),
  about: z.string().default(''),
  paths: listOf(z.string()),
  source: z.string().optional(),
  run: z.string().optional(),
  task: z.string().optional(),
  commit: z.string().optional(),
  created: z.string().optional(),
});

/** Parses a memory file, and throws if it is invalid. A file without front matter is a person's note. */
export function parseEntry(id: string, content: string, modified: Date): Memory {
  const { fields, body: text } = readFrontMatter(content, fieldsSchema);
  if (!text) throw new Error('it has no text');
  const { kind, warning, about, paths, run, task, commit, created = modified.toISOString() } = fields;
  const source: Memory['source'] = { run, task, commit, ...(fields.source === 'client' && { isClient: true }) };
  return { id, kind, warning, text, about, paths, source, created };
}

export function formatEntry({ kind, warning, text, about, paths, source, created }: Memory): string {
  const { isClient, ...origin } = source;
  const fields = {
    format: FORMAT,
    kind,
    ...(warning && { warning }),
    ...(about && { about }),
    ...(paths.length > 0 && { paths }),
    source: origin.run ? 'run' : isClient ? 'client' : 'person',
    ...origin,
    created,
  };
  return `---\n${stringify(fields, { lineWidth: 0 })}---\n\n${text}\n`;
}

/** Gives an entry an id derived from its text, so that a lesson that many runs learn is stored once. */
export function named(memory: Omit<Memory, 'id'>): Memory {
  const text = memory.text.toLowerCase().replace(/\s+/g, ' ').replace(/\.$/, '');
  const words = (text.match(/[a-z\d]+/g) ?? []).slice(0, 4).map((word) => word.slice(0, 12));
  return { id: [...words, sha256(text).slice(0, 8)].join('-'), ...memory };
}
