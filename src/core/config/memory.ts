import * as z from 'zod';
import type { Step } from '../agents/agent.ts';
import { oneLine } from '../text.ts';
import type { AgentConfig } from './agent-config.ts';
import { section } from './schema.ts';

const embeddingSettings = section({
  url: z
    .url({ protocol: /^https?$/, error: 'expected an http or https address, such as http://localhost:11434/v1' })
    .describe('An OpenAI-compatible endpoint. It receives the text of entries and tasks.'),
  model: z.string().min(1).describe('The embedding model.'),
  keyEnv: z
    .string()
    .regex(/^[A-Z_][A-Z\d_]*$/, 'expected the name of a variable, such as OPENAI_API_KEY, and not the key itself')
    .optional()
    .describe("The name of the variable that holds the endpoint's key."),
  floor: z
    .number()
    .min(0)
    .max(1)
    .default(0.5)
    .describe('The least cosine similarity that counts as related. Tune it to the model.'),
});

export const memorySettings = section({
  share: z
    .boolean()
    .default(false)
    .describe("Whether other projects on this machine may recall this project's lessons."),
  borrow: z.boolean().default(false).describe('Whether to recall the lessons of projects that share them.'),
  embeddings: embeddingSettings.optional(),
}).prefault({});

export type MemorySettings = z.output<typeof memorySettings>;
export type EmbeddingSettings = z.output<typeof embeddingSettings>;

/** Episodic memory records what happened, semantic memory a fact, and procedural memory a method that worked. */
export const MEMORY_KINDS = ['episodic', 'semantic', 'procedural'] as const;
type MemoryKind = (typeof MEMORY_KINDS)[number];

export interface Memory {
  /** Its file's name, without `.md`. */
  id: string;
  kind: MemoryKind;
  /** True if it records a failure and gives no advice. */
  warning: boolean;
  /** The first line is its header. */
  text: string;
  /** The work that it was learned from: a title here, and the files in `paths`. */
  about: string;
  paths: string[];
  /** Who wrote it: a run, an MCP client, or else a person. `project` is set if it comes from another project. */
  source: {
    run?: string | undefined;
    task?: string | undefined;
    commit?: string | undefined;
    isClient?: true;
    project?: string;
  };
  created: string;
}

export const headerOf = ({ text }: Memory): string => oneLine(text.replace(/^#+ /, '').split('\n', 1)[0] ?? '', 400);

export const memoryLabel = ({ warning, kind }: Memory): string => (warning ? 'warning' : kind);

export function describeSource({ source: { run, task, commit, isClient, project } }: Memory): string {
  const author = isClient ? 'an MCP client' : 'a person';
  const origin = run ? [`run ${run}`, task && `task ${task}`, commit && `commit ${commit.slice(0, 8)}`] : [author];
  return [project && `project ${project}`, ...origin].filter(Boolean).join(', ');
}

/** The work at hand, for which lessons and skills are chosen. */
export interface Subject {
  title: string;
  text: string;
  paths: string[];
}

/** What a prompt is about. */
export interface PromptTarget {
  step: Step;
  persona: string;
  /** The task's id, or the name of the panel or loop. */
  task: string;
  /** The agent that will read the prompt. */
  agent: AgentConfig;
}

/** Lessons, skills and the project's own instructions. */
export interface PromptContext {
  /** The text to add to a call's prompt. `standing` is the same for every call, and `specific` is for this one's work. */
  advise(target: PromptTarget): Promise<{ standing: string; specific: string }>;
}
