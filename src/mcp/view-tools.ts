import * as z from 'zod';
import { pickQuestion } from '../app/commands/control.ts';
import type { RunSnapshot } from '../app/runs/await-run.ts';
import { readRun } from '../app/runs/find.ts';
import { openQuestions } from '../core/run/state.ts';
import { withUntrusted } from './result.ts';
import {
  adviceFor,
  deadlineIn,
  namedRun,
  newsOf,
  questionsOf,
  questionsSchema,
  runStatusSchema,
  toolStatusOf,
  waitForRun,
} from './run-status.ts';
import { inputOf, READS, runId, tool, waitSeconds } from './tool.ts';

const status = tool({
  name: 'status',
  title: 'Show a run',
  description:
    'Shows where a run stands: its state, tasks, cost, open questions and latest events, and its headline once it has ' +
    'one. Use `wait` instead of calling it again and again.',
  annotations: READS,
  input: inputOf({
    run: runId,
    wait: z
      .enum(['change', 'end'])
      .optional()
      .describe(
        'Wait for the next event, or until the run finishes, halts or needs a person. Default: answer at once.',
      ),
    after: z.int().min(0).optional().describe('The `cursor` of an earlier result. Only later events count as new.'),
    waitSeconds,
  }),
  output: runStatusSchema,
  async run({ run: wanted, wait, after, waitSeconds }, call) {
    const run = namedRun(call.root, wanted);
    if (!wait) return toolStatusOf(readRun(run), { after });
    const since = after ?? readRun(run).entries.at(-1)?.seq ?? 0;
    const hasChanged = (snapshot: RunSnapshot): boolean => wait === 'change' && newsOf(snapshot, since).length > 0;
    return toolStatusOf(await waitForRun(run, call, deadlineIn(waitSeconds), hasChanged), { after });
  },
});

const questions = tool({
  name: 'questions',
  title: 'List open questions',
  description:
    'Lists what a run asks of the person, with the terminal commands that settle each question. Show them to the ' +
    'person. No tool answers one, except that resume with yes: true accepts the quote.',
  annotations: READS,
  input: inputOf({
    run: runId,
    id: z.string().max(20).optional().describe('Only this one, such as Q2, at more length.'),
  }),
  output: z.object({ run: z.string(), advice: z.string(), ...withUntrusted({ waiting: questionsSchema }) }),
  async run({ run: wanted, id }, { root }) {
    const run = namedRun(root, wanted);
    const { state, status } = readRun(run);
    const only = id && pickQuestion(run, openQuestions(state), id, 'question').id;
    const waiting = questionsOf(status).filter((question) => !only || question.id === only);
    return { run: status.run, advice: adviceFor(status), untrusted: { waiting } };
  },
});

export const VIEW_TOOLS = [status, questions];
