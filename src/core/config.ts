import * as z from 'zod';
import { section } from './schema.ts';

export const AGENT_TYPES = ['claude', 'command'] as const;
export const COMMAND_NAMES = ['setup', 'build', 'types', 'lint', 'test'] as const;
export type CommandName = (typeof COMMAND_NAMES)[number];

/** Shell commands. An empty one says that the project has no such step. */
export type Commands = Partial<Record<CommandName, string>>;

const command = z.string({ error: 'expected a shell command, such as "npm test", or "" for none' }).trim().optional();
export const commandsShape = { setup: command, build: command, types: command, lint: command, test: command };

const argv = z
  .array(z.union([z.string(), z.number().transform(String)]), {
    error: 'expected a list of the program and its arguments, such as [node, agent.mjs]',
  })
  .min(1);

const agentSchema = section({
  type: z.enum(AGENT_TYPES, { error: `this version drives these agent types: ${AGENT_TYPES.join(', ')}` }),
  run: argv.optional(),
  model: z.string().min(1).optional(),
}).refine((agent) => agent.type !== 'command' || agent.run, {
  error: 'a command agent needs "run", such as run: [node, agent.mjs]',
});

const whole = z.int().min(1);
const amount = z.number().positive();
const names = z.array(z.string().min(1)).default([]);

export const configSchema = section({
  agents: z.array(agentSchema).default([]),
  sandbox: z.enum(['auto', 'required', 'off']).default('auto'),
  notify: z
    .union([z.string().min(1), argv], { error: 'expected a shell command, or a list of a program and its arguments' })
    .optional(),
  commands: section(commandsShape).default({}),
  checks: section({
    env: names,
    copy: names,
    writable: names,
    network: z.boolean().default(false),
    minutes: amount.default(30),
    probeMinutes: amount.default(5),
    junit: names,
    docs: z.number().min(0).max(100).optional(),
  }).prefault({}),
  limits: section({
    budget: amount.default(50),
    calls: whole.default(300),
    hours: amount.default(12),
    attempts: whole.optional(),
    patience: whole.optional(),
    callMinutes: amount.optional(),
    idleMinutes: amount.optional(),
  }).prefault({}),
});

export type Config = z.output<typeof configSchema>;
export type AgentConfig = Config['agents'][number];
