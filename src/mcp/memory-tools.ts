import * as z from 'zod';
import { addMemory, searchMemory } from '../app/knowledge/memory.ts';
import { describeSource, MEMORY_KINDS, memoryLabel } from '../core/config/memory.ts';
import { oneLine } from '../core/text.ts';
import { withUntrusted } from './result.ts';
import { inputOf, READS, RECORDS, text, tool } from './tool.ts';

const MAX_NOTE = 1000;

const search = tool({
  name: 'memory_search',
  title: 'Search memory',
  description: 'Finds what earlier runs and people have noted about this project, best first, each with its source.',
  // The search may call an external embeddings service.
  annotations: { ...READS, openWorldHint: true },
  input: inputOf({ query: text(500).describe('A few words.') }),
  output: z.object(
    withUntrusted({
      entries: z.array(z.object({ id: z.string(), kind: z.string(), source: z.string(), text: z.string() })),
      warnings: z.array(z.string()),
    }),
  ),
  async run({ query }, { root }) {
    const { entries: found, warnings } = await searchMemory(root, query);
    const entries = found.map((entry) => ({
      id: entry.id,
      kind: memoryLabel(entry),
      source: describeSource(entry),
      text: entry.text,
    }));
    return { untrusted: { entries, warnings } };
  },
});

const add = tool({
  name: 'memory_add',
  title: 'Add to memory',
  description:
    "Keeps a note about this project for the prompts of later runs. It is stored as an MCP client's, not as a person's. " +
    'A note that seems to hold a secret is refused.',
  annotations: RECORDS,
  input: inputOf({
    text: text(MAX_NOTE).describe('One thing, in a sentence or two.'),
    kind: z.enum(MEMORY_KINDS).default('semantic').describe('What happened, how things are, or what works.'),
    warning: z.boolean().default(false).describe('It tells of something that failed.'),
  }),
  output: z.object({ id: z.string(), isNew: z.boolean() }),
  async run({ text, ...options }, { root }) {
    // Keep the note to one line. A second line could pose as another entry in a prompt.
    const { id, isNew } = await addMemory(root, oneLine(text, MAX_NOTE), options, { isClient: true });
    return { id, isNew };
  },
});

export const MEMORY_TOOLS = [search, add];
