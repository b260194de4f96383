import { schedule } from '../../core/run/schedule.ts';
import {
  blockedTasks,
  MAX_FAILURES_IN_A_ROW,
  openQuestions,
  type RunState,
  type TaskState,
  tasksWith,
} from '../../core/run/state.ts';
import { count, listSome } from '../../core/text.ts';
import { Halt } from '../control.ts';
import { askPerson, type Run } from '../run.ts';
import { MergeQueue } from './merge-queue.ts';
import { unansweredHalt } from './risky-work.ts';
import { runTask } from './task.ts';

/** Runs every task that can run, as many at once as there are slots, until none is left that can. */
export async function buildTasks(run: Run): Promise<void> {
  const { state, control } = run;
  const queue = new MergeQueue(run);
  const running = new Set<TaskState>();
  const start = async (task: TaskState): Promise<void> => {
    running.add(task);
    control.atWork.add(task.id);
    try {
      await runTask(run, task, queue);
    } catch (error) {
      // After a limit or a pause, the other attempts may finish. After an error they are aborted, so that nothing more
      // is spent.
      if (error instanceof Halt) control.windDown(error);
      else control.abort(error);
    } finally {
      running.delete(task);
      control.atWork.delete(task.id);
      control.wake();
    }
  };

  for (;;) {
    const halt = unansweredHalt(state);
    if (halt) control.windDown(halt);
    const parked = new Set(parkedTasks(state));
    const ready = schedule(state, { running: [...running], parked, slots: state.manifest.parallel - running.size });
    if (ready.length > 0 && state.failedInARow >= MAX_FAILURES_IN_A_ROW && !control.isWindingDown)
      control.windDown(streak(run));
    if (!control.isWindingDown) for (const task of ready) void start(task);
    if (running.size === 0) break;
    await control.changed();
  }

  const unfinished = [...tasksWith(state, 'pending', 'running'), ...blockedTasks(state)];
  if (unfinished.length === 0) return;
  control.proceed();
  const blocked = blockedTasks(state).map(({ id }) => id);
  if (blocked.length === 0)
    throw new Halt({ reason: 'waiting', detail: `A question holds up ${listSome(parkedTasks(state))}.` });
  const behind = unfinished.length - blocked.length;
  const detail = `${listSome(blocked)} ${blocked.length === 1 ? 'is' : 'are'} blocked${behind > 0 ? `, with ${count(behind, 'more task')} unfinished` : ''}.`;
  throw new Halt({ reason: 'blocked', detail });
}

const parkedTasks = (state: RunState): string[] =>
  openQuestions(state).flatMap((question) => {
    if (question.kind === 'tie') return question.about ?? [];
    return question.kind === 'amendment' || question.kind === 'risk' || question.kind === 'growth' ? question.task : [];
  });

function streak(run: Run): Halt {
  const detail = `${run.state.failedInARow} tasks failed in a row, so the cause may lie outside them. No other task was started.`;
  const answered = run.state.questions.filter(({ kind, answer }) => kind === 'streak' && answer).length;
  askPerson(run, `streak/${answered}`, { kind: 'streak' }, detail);
  return new Halt({ reason: 'blocked', detail });
}
