import { asksForLockfile } from '../../core/checks/lockfiles.ts';
import type { TaskBrief } from '../../core/run/executor.ts';
import { loopId, loopOf, type RunState, type TaskState } from '../../core/run/state.ts';

export function briefOf(state: RunState, task: TaskState): TaskBrief {
  const requirements = state.plan?.requirements.filter(({ id }) => task.requirements.includes(id)) ?? [];
  const goal = task.origin === 'goal' ? [state.spec.text] : [];
  const words = [task.title, ...task.acceptance, ...requirements.map(({ text }) => text), ...goal];
  const onto = loopOf(state, loopId(task.id)).open?.onto;
  return { paths: [...task.paths], asksForLockfile: asksForLockfile(words.join('\n')), ...(onto && { onto }) };
}
