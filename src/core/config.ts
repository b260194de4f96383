import * as z from 'zod';
import { TIERS } from './agent.ts';
import { agentSchema, argvSchema } from './agent-config.ts';
import { memorySettings } from './memory.ts';
import { deploySettings } from './operation.ts';
import { section } from './schema.ts';
import { voteSettings } from './vote.ts';

export const COMMAND_NAMES = ['setup', 'build', 'types', 'lint', 'test'] as const;
export type CommandName = (typeof COMMAND_NAMES)[number];

/** Shell commands. An empty one says that the project has no such step. */
export type Commands = Partial<Record<CommandName, string>>;

const command = z.string({ error: 'expected a shell command, such as "npm test", or "" for none' }).trim().optional();
export const commandsShape = { setup: command, build: command, types: command, lint: command, test: command };

const whole = z.int().min(1);
const amount = z.number().positive();
const price = z.number({ error: 'expected US dollars for a million tokens, such as 3 or 0.25' }).min(0);
const names = z.array(z.string().min(1)).default([]);

export const configSchema = section({
  agents: z.array(agentSchema).default([]),
  sandbox: z.enum(['auto', 'required', 'off']).default('auto'),
  notify: z
    .union([z.string().min(1), argvSchema], {
      error: 'expected a shell command, or a list of a program and its arguments',
    })
    .optional(),
  models: section({
    ceiling: z.enum(TIERS).default('deep'),
    personas: z
      .record(z.string(), section({ agent: z.string().min(1).optional(), model: z.string().min(1).optional() }))
      .default({}),
    prices: z.record(z.string(), section({ input: price, output: price, cached: price.optional() })).default({}),
  }).prefault({}),
  memory: memorySettings,
  deploy: deploySettings,
  votes: voteSettings,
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
    coverage: z.number().min(0).max(100).optional(),
  }).prefault({}),
  limits: section({
    budget: amount.default(50),
    calls: whole.default(300),
    hours: amount.default(12),
    askAbove: amount.default(10),
    waitHours: z.number().min(0).default(6),
    attempts: whole.optional(),
    patience: whole.optional(),
    callMinutes: amount.optional(),
    idleMinutes: amount.optional(),
  }).prefault({}),
});

export type Config = z.output<typeof configSchema>;
