import * as z from 'zod';
import { TIERS } from '../agents/agent.ts';
import { HOST_PATTERN } from '../agents/hosts.ts';
import { voteSettings } from '../review/vote.ts';
import { agentSchema, argvSchema } from './agent-config.ts';
import { appSetting } from './app.ts';
import { deploySettings } from './deploy.ts';
import { mcpSettings } from './mcp.ts';
import { memorySettings } from './memory.ts';
import { section } from './schema.ts';

export const COMMAND_NAMES = ['setup', 'build', 'types', 'lint', 'test'] as const;
export type CommandName = (typeof COMMAND_NAMES)[number];

/** Shell commands. An empty one says that the project has no such step. */
export type Commands = Partial<Record<CommandName, string>>;

const command = z.string({ error: 'expected a shell command, such as "npm test", or "" for none' }).trim().optional();
export const commandsShape = {
  setup: command.describe(
    'Installs the dependencies. It has the network, which is closed on the work of an agent whose own is.',
  ),
  build: command.describe('Builds the project.'),
  types: command.describe('Runs the type checker.'),
  lint: command.describe('Runs the linter.'),
  test: command.describe('Runs the tests.'),
};

const whole = z.int().min(1);
const amount = z.number().positive();
const price = z.number({ error: 'expected US dollars for a million tokens, such as 3 or 0.25' }).min(0);
const names = z.array(z.string().min(1)).default([]);

const host = z
  .string()
  .trim()
  .regex(HOST_PATTERN, { error: 'expected a host without https:// or a path, such as docs.rs or localhost:5432' })
  .refine((name) => /[^*.:\d]|^\d/.test(name), { error: 'to allow every host, give the agent `network: open`' });

const settings = section({
  agents: z
    .array(agentSchema)
    .default([])
    .describe('The agents to drive, in failover order. By default, Loki takes the supported ones on `PATH`.'),
  executor: z
    .enum(['local', 'temporal'])
    .default('local')
    .describe('With `temporal`, agents and checks run on workers.'),
  workers: section({
    remote: z
      .string()
      .regex(/^\w[\w./-]*$/, { error: 'expected the name of a git remote, such as origin' })
      .default('origin')
      .describe('The git remote that all machines fetch from and push to, without a prompt.'),
    queue: z
      .string()
      .regex(/^[\w.-]{1,100}$/, { error: 'expected letters, digits, dots and dashes' })
      .default('loki')
      .describe('The queue that joins a run to its workers. Each project on a server needs its own.'),
    heartbeatSeconds: z
      .number()
      .min(5)
      .max(86_400)
      .default(60)
      .describe('A worker that is silent for this long loses its jobs. At least 5.'),
    waitSeconds: z
      .number()
      .min(0)
      .default(30)
      .describe('How long a run waits when there is no suitable worker. It always waits for a busy one.'),
  }).prefault({}),
  sandbox: z
    .enum(['auto', 'required', 'off'])
    .default('auto')
    .describe('Where no sandbox works, `auto` asks you and `required` refuses to start. `off` uses none.'),
  network: section({
    allow: z
      .array(host, { error: 'expected a list of hosts' })
      .default([])
      .describe(
        'More hosts that agents, and set-up on their work, may reach, such as `*.example.com` or `localhost:5432`. Without a port, 80 and 443.',
      ),
  }).optional(),
  mcp: mcpSettings.describe('MCP servers for agents, by name.'),
  personal: z
    .boolean()
    .optional()
    .describe(
      'Whether each agent gets the instructions and skills that your home folder holds for it. By default it does, except with workers.',
    ),
  effort: z
    .enum(['auto', 'full'])
    .optional()
    .describe('With `full`, a small change also gets the deepest planner and the whole council.'),
  notify: z
    .union([z.string().min(1), argvSchema], {
      error: 'expected a shell command, or a list of a program and its arguments',
    })
    .optional()
    .describe('A shell command, or a list of a program and its arguments. Loki runs it when a run needs you or ends.'),
  models: section({
    ceiling: z
      .enum(TIERS)
      .default('deep')
      .describe('The highest tier that Loki may choose. It does not limit a model that you name.'),
    personas: z
      .record(
        z.string(),
        section({
          agent: z.string().min(1).optional().describe('The agent for this persona.'),
          model: z.string().min(1).optional().describe('A tier or a model for this persona.'),
        }),
      )
      .default({}),
    prices: z
      .record(
        z.string(),
        section({
          input: price.describe('US dollars for a million input tokens of this model.'),
          output: price.describe('The same for output tokens.'),
          cached: price.optional().describe('The same for cached input tokens, if their price differs.'),
        }),
      )
      .default({}),
  }).prefault({}),
  memory: memorySettings,
  deploy: deploySettings.describe('How the lifecycle playbook deploys and measures the product.'),
  votes: voteSettings,
  commands: section(commandsShape)
    .default({})
    .describe('Shell commands that replace the detected ones. `""` says that there is no such step.'),
  app: appSetting.describe('How the product starts. `app: false` says that there is nothing to start.'),
  checks: section({
    env: names.describe(
      'Variables for the commands, as `NAME` or `NAME=value`. Otherwise they get only what toolchains need.',
    ),
    copy: names.describe('Ignored files or folders to copy into each checkout. They are never committed.'),
    readable: z
      .array(z.string().min(1))
      .optional()
      .describe('Files and folders in your home that tests and agents may read.'),
    writable: names.describe('Other folders that tests may write in, or that hold a socket.'),
    network: z.boolean().default(false).describe('Whether tests can reach the network, and servers on this machine.'),
    minutes: amount.default(30).describe('The time limit for one command.'),
    probeMinutes: amount.default(5).describe('The time for the facts `test-order` and `test-strength`.'),
    junit: names.describe('Globs of JUnit reports that Loki does not find by itself.'),
    format: command.describe(
      'The formatter, to which Loki adds an attempt\'s files. By default it is detected. `""` turns it off.',
    ),
    docs: z
      .number()
      .min(0)
      .max(100)
      .optional()
      .describe('The percentage of new public symbols that must be documented.'),
    coverage: z
      .number()
      .min(0)
      .max(100)
      .optional()
      .describe('The percentage of changed lines that the tests must run.'),
  }).prefault({}),
  limits: section({
    budget: amount.default(50).describe('The most that a run may spend, in US dollars.'),
    calls: whole.default(300).describe('The most agent calls in a run.'),
    hours: amount.default(12).describe('The most running time, including waits for an agent.'),
    askAbove: amount
      .default(10)
      .describe('A task that may cost more US dollars than this needs your consent, even with `--yes`.'),
    waitHours: z
      .number()
      .min(0)
      .default(6)
      .describe("How long a run waits for an agent's usage limit to reset before it pauses."),
    attempts: whole.optional().describe('The most attempts at a task. The playbook sets the default.'),
    patience: whole
      .optional()
      .describe('How many attempts in a row may make no progress. The playbook sets the default.'),
    callMinutes: amount.optional().describe("The time limit for one agent call. The task's category sets the default."),
    idleMinutes: amount
      .optional()
      .describe("How long an agent may print nothing. The task's category sets the default."),
    memoryMb: whole
      .optional()
      .describe("The most memory for an agent or a command, with its children. By default, 75% of the machine's."),
    processes: whole.optional().describe('The most processes for an agent or a command. By default, 1,000.'),
  }).prefault({}),
});

const namesItsAgents = ({ agents }: z.output<typeof settings>): boolean =>
  agents.length > 0 && new Set(agents.map(({ type, name = type }) => name)).size === agents.length;

export const configSchema = settings.refine((config) => config.executor === 'local' || namesItsAgents(config), {
  path: ['agents'],
  error: 'workers are found by their agents, so list them, each under its own name: [{type: claude}, {type: codex}]',
});

export type Config = z.output<typeof configSchema>;

/**
 * Which of these agents get the files that the user wrote for them. With workers, prompts travel through a git remote
 * that others may read, so those files stay out unless asked for.
 */
export const personalReaders = ({ personal, executor }: Config, agents: Config['agents']): Config['agents'] =>
  (personal ?? executor === 'local') ? agents : [];
