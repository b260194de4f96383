import * as z from 'zod';
import { section } from './schema.ts';

export const AGENT_TYPES = ['claude', 'codex', 'cline', 'opencode', 'aider', 'acp', 'command', 'manual'] as const;
export type AgentType = (typeof AGENT_TYPES)[number];

export const argvSchema = z
  .array(z.union([z.string(), z.number().transform(String)]), {
    error: 'expected a list of the program and its arguments, such as [node, agent.mjs]',
  })
  .min(1);

const word = z.string().min(1).optional();

export const agentSchema = section({
  type: z.enum(AGENT_TYPES, { error: `expected one of: ${AGENT_TYPES.join(', ')}` }),
  /** Tells two agents of one type apart. */
  name: word,
  run: argvSchema.optional(),
  /** Pins the model of every tier. */
  model: word,
  models: section({ fast: word, standard: word, deep: word }).optional(),
}).refine((agent) => !['command', 'acp'].includes(agent.type) || agent.run, {
  error: 'a command or acp agent needs "run", such as run: [node, agent.mjs]',
});

export type AgentConfig = z.output<typeof agentSchema>;
