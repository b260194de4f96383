import * as z from 'zod';
import * as control from '../app/commands/control.ts';
import { readRun } from '../app/runs/find.ts';
import { TIERS } from '../core/agents/agent.ts';
import { LokiError } from '../core/errors.ts';
import { oneLine } from '../core/text.ts';
import { refuseHigherTier } from './bounds.ts';
import { namedRun, runStatusSchema, type ToolRunStatus, toolStatusOf } from './run-status.ts';
import { inputOf, RECORDS, runId, type ToolCall, text, tool } from './tool.ts';

const MAX_NOTE = 2000;
/**
 * Prompts present notes as the user's own, so this prefix gives the real source. The note is also kept to one line, so
 * that it cannot pose as a second note.
 */
const RELAYED = 'From an assistant in an MCP client, not from the person: ';

const controlHandler =
  (command: typeof control.stop) =>
  async ({ run: wanted }: { run?: string | undefined }, { root }: ToolCall): Promise<ToolRunStatus> => {
    const run = namedRun(root, wanted);
    await command(root, run.id);
    return toolStatusOf(readRun(run));
  };

const pause = tool({
  name: 'pause',
  title: 'Pause a run',
  description: 'Lets the running attempts finish, and then halts the run. It answers at once; resume carries it on.',
  annotations: RECORDS,
  input: inputOf({ run: runId }),
  output: runStatusSchema,
  run: controlHandler(control.pause),
});

const stop = tool({
  name: 'stop',
  title: 'Stop a run',
  description:
    "Ends a run's agents and checks now, and answers when they have gone. Finished work is kept, and resume carries it on.",
  annotations: { ...RECORDS, destructiveHint: true },
  input: inputOf({ run: runId }),
  output: runStatusSchema,
  run: controlHandler(control.stop),
});

const steer = tool({
  name: 'steer',
  title: 'Steer a run',
  description:
    "Adds a note to a run's coming prompts, marked as yours, or pins the model tier of its coming calls. A note changes " +
    'no requirement, check or limit, and answers no question.',
  annotations: { ...RECORDS, idempotentHint: false },
  input: inputOf({
    run: runId,
    note: text(MAX_NOTE).optional().describe('What the agents should know.'),
    tier: z.enum(TIERS).optional().describe("Up to the run's ceiling."),
  }),
  output: runStatusSchema,
  async run({ run: wanted, note, tier }, { root }) {
    if (!note && !tier) throw new LokiError('There is nothing to steer with.', 'Give `note`, `tier` or both.');
    const run = namedRun(root, wanted);
    refuseHigherTier(tier, readRun(run).state.manifest.config);
    await control.steer(root, run.id, note ? RELAYED + oneLine(note, MAX_NOTE) : '', tier);
    return toolStatusOf(readRun(run));
  },
});

export const CONTROL_TOOLS = [pause, stop, steer];
