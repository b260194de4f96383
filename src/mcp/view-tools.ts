import * as z from 'zod';
import { pickQuestion } from '../app/commands/control.ts';
import { diff as diffOfRun } from '../app/commands/diff.ts';
import { readRunAndBranch } from '../app/runs/branch-tips.ts';
import { type RunSnapshot, readRun } from '../app/runs/find.ts';
import { openQuestions } from '../core/run/state.ts';
import { withUntrusted } from './result.ts';
import {
  adviceFor,
  deadlineIn,
  namedRun,
  newsOf,
  questionsSchema,
  runStatusSchema,
  toolStatusOf,
  waitForRun,
} from './run-status.ts';
import { inputOf, READS, runId, tool, waitSeconds } from './tool.ts';

/** Characters of a patch. JSON may double them, and they must still fit a result. */
const PAGE = 8000;
const MAX_LISTED = 20;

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
    if (wait) {
      const since = after ?? readRun(run).entries.length;
      const hasChanged = (snapshot: RunSnapshot): boolean => wait === 'change' && newsOf(snapshot, since).length > 0;
      await waitForRun(run, call, deadlineIn(waitSeconds), hasChanged);
    }
    return toolStatusOf(await readRunAndBranch(run), { after });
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
    const waiting = status.waiting.filter((question) => !only || question.id === only);
    return { run: status.run, advice: adviceFor(status), untrusted: { waiting } };
  },
});

const diff = tool({
  name: 'diff',
  title: "Read a run's change",
  description:
    'Shows the files that a run has changed, and the patch, from its base to its head. A long patch comes in pages: give `nextOffset` as `offset`.',
  annotations: READS,
  input: inputOf({
    run: runId,
    stat: z.boolean().default(false).describe('Only the files, with their added and removed lines.'),
    last: z.boolean().default(false).describe('Only what the latest revision changed.'),
    offset: z.int().min(0).default(0),
  }),
  output: z.object({
    run: z.string(),
    base: z.string(),
    head: z.string(),
    nextOffset: z.number().nullable(),
    total: z.object({ files: z.number(), added: z.number(), removed: z.number() }),
    ...withUntrusted({
      warnings: z.array(z.string()),
      files: z.array(z.object({ path: z.string(), added: z.number(), removed: z.number() })),
      patch: z.string(),
    }),
  }),
  async run({ run: wanted, stat, last, offset }, { root }) {
    const { patch, files, warnings, ...own } = await diffOfRun(root, wanted, { stat, last });
    const end = offset + PAGE;
    const page = patch?.slice(offset, end) ?? '';
    // A page leaves no room for a long list, which would have both cut.
    const listed = stat ? files : offset === 0 ? files.slice(0, MAX_LISTED) : [];
    return {
      ...own,
      nextOffset: end < (patch?.length ?? 0) ? end : null,
      untrusted: { warnings, files: listed, patch: page },
    };
  },
});

export const VIEW_TOOLS = [status, questions, diff];
