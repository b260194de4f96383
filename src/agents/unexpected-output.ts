// The adapters trust the shapes that each program's output is known to have. A later version may print others.
import { type Agent, type Spending, UNKNOWN_USAGE } from '../core/agents/agent.ts';
import { ended } from './ending.ts';

/** A line of an unexpected shape is passed over, and the call says so. If its ending is such a line, the next agent takes over. */
export const catchingUnexpectedOutput =
  (name: string, agent: Agent): Agent =>
  (job, context) => {
    const invocation = agent(job, context);
    const { read } = invocation;
    let steps = 0;
    let trouble = '';
    function tried<T>(work: () => T): T | undefined {
      try {
        return work();
      } catch (error) {
        if (!(error instanceof TypeError)) throw error;
        trouble = `Loki cannot read some output of ${name} (${error.message}). That program may be newer than Loki, so update Loki.`;
        return undefined;
      }
    }
    const spending = (): Spending => tried(() => invocation.spending?.()) ?? { model: null, usage: UNKNOWN_USAGE };
    return {
      ...invocation,
      spending,
      ...(read && {
        read(line) {
          steps = tried(() => read(line)) ?? steps;
          return steps;
        },
      }),
      result(exit) {
        const result = tried(() => invocation.result(exit));
        if (!result) return { ...ended('unusable', trouble), ...spending() };
        return trouble ? { ...result, detail: `${result.detail} ${trouble}`.trim() } : result;
      },
    };
  };
