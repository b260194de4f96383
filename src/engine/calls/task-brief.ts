import type { TaskBrief } from '../../core/executor.ts';
import { asksForLockfile } from '../../core/lockfiles.ts';
import { loopId, loopOf, type RunState, type TaskState } from '../../core/state.ts';

export function briefOf(state: RunState, task: TaskState): TaskBrief {
  const requirements = state.plan?.requirements.filter(({ id }) => task.requirements.includes(id)) ?? [];
  const goal = task.origin === 'goal' ? [state.spec.text] : [];
  const words = [task.title, ...task.acceptance, ...requirements.map(({ text }) => text), ...goal];
  const onto = loopOf(state, loopId(task.id)).open?.onto;
  return { paths: [...task.paths], asksForLockfile: asksForLockfile(words.join('\n')), ...(onto && { onto }) };
}
