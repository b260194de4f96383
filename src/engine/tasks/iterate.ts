import { type CheckResult, firstFailure } from '../../core/check.ts';
import { beats } from '../../core/decide.ts';
import { required } from '../../core/errors.ts';
import { type BuildReply, buildReply } from '../../core/replies.ts';
import { type Attempt, loopId, type TaskState, tipOf } from '../../core/state.ts';
import { listSome, subjectLine } from '../../core/text.ts';
import { hold } from '../branch.ts';
import { Halt } from '../control.ts';
import { escalate } from '../escalate.ts';
import { doerOf, runLoop, type Work } from '../loop.ts';
import { bullets, digest, part, quoted } from '../prompts.ts';
import { requestFor } from '../requests.ts';
import type { Run } from '../run.ts';
import { addTask } from './added-tasks.ts';
import { settleRisks, unallowedRisks } from './risky-work.ts';

const TASK = 'T1';

/** `loki loop`: the same loop as any task's, against the user's checker. */
export async function iterate(run: Run): Promise<void> {
  const { state, journal } = run;
  const { base, spec, checker } = state.charter;
  const entry = required(state.baseline, 'the entry check');
  if (!state.checked) journal.record({ type: 'head.checked', commit: base, results: entry });
  if (!firstFailure(entry)) return;
  const acceptance = [`This passes: ${checker?.command}`];
  if (!state.tasks.has(TASK)) addTask(run, { id: TASK, origin: 'goal', title: spec.title, acceptance, paths: ['**'] });
  const task = required(state.tasks.get(TASK), 'the task');
  if (task.status === 'done' || task.status === 'skipped') return;

  const closed = await runLoop(run, iterating(run, task, entry));
  if (closed.action === 'wait') throw new Halt({ reason: 'waiting', detail: 'A risky change waits for a person.' });
  if (closed.action === 'accept') {
    journal.record({ type: 'tasks.landed', tasks: [{ id: TASK, commit: await keep(run, closed.attempt) }] });
  } else {
    const { best, why } = closed;
    const isWorse = beats(
      { tree: null, results: state.checked?.results ?? entry },
      { tree: null, results: factsOf(best) },
    );
    const isRisky = unallowedRisks(state, task, best.results).length > 0;
    const commit = isWorse || isRisky || !firstFailure(factsOf(best)) ? tipOf(state) : await keep(run, best);
    if (commit !== tipOf(state)) journal.record({ type: 'best.kept', n: best.n, commit });
    escalate(run, loopId(TASK), task, closed);
    if (task.status !== 'blocked') journal.record({ type: 'task.blocked', task: TASK, why, best: best.commit });
    throw new Halt({ reason: 'blocked', detail: `The loop ended, as ${why}.` });
  }
}

const factsOf = ({ results }: Attempt): CheckResult[] => results.filter(({ id }) => id !== 'reply' && id !== 'task');

/** A commit on top of the tip with this iteration's files. The checker has seen them, so it need not run again. */
async function keep(run: Run, attempt: Attempt): Promise<string> {
  const { state, repo, journal } = run;
  const [tip, { run: id, spec }] = [tipOf(state), state.charter];
  const tree = await repo.treeOf(attempt.commit);
  const commit =
    tree === (await repo.treeOf(tip))
      ? tip
      : await repo.commit(tree, [tip], `${subjectLine(spec.title)}\n\nLoki-Run: ${id}`);
  await hold(run, commit);
  journal.record({ type: 'head.checked', commit, results: factsOf(attempt) });
  return commit;
}

function iterating(run: Run, task: TaskState, entry: CheckResult[]): Work<BuildReply> {
  const { state, kit } = run;
  const { base, spec, checker } = state.charter;
  const goal = (): string =>
    [
      quoted('goal', spec.text),
      part('The checker', bullets(task.acceptance)),
      part(
        'Paths that you may not change',
        listSome(
          [...(checker?.locksRules ? ['scripts', 'lint, build and test settings'] : []), ...(checker?.locked ?? [])],
          20,
        ),
      ),
    ].join('\n');
  const atEntry = part('What the checker says now', quoted('failure', digest({ results: entry })));
  return {
    ...doerOf(task, 'build'),
    reply: buildReply,
    goal,
    prompt: (history, { follows }) =>
      kit.prompt('iterate', { goal: goal(), history: follows ? history : `${atEntry}\n${history}` }),
    async verify({ summary, lessons }, attempt, work) {
      const commit = work?.commit ?? attempt.from;
      const request = requestFor(state, 'attempt', base, commit, [{ task, report: {} }]);
      const checked = await run.executor.check(request, run.control.signal);
      const results = settleRisks(run, task, { ...attempt, onto: base, commit }, checked);
      return results && { report: { summary, lessons }, results };
    },
  };
}
