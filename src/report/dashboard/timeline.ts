import { firstFailure } from '../../core/checks/check.ts';
import { testerLoop } from '../../core/product/tester.ts';
import { blocks } from '../../core/review/review.ts';
import type { Entry } from '../../core/run/events.ts';
import { loopId, loopOf, PLAN_LOOP, type RunState } from '../../core/run/state.ts';
import { commentsOf } from './task.ts';

/**
 * An attempt, or a call outside any task. Times are in milliseconds of running time, so waiting overnight adds no
 * width.
 */
export interface Span {
  label: string;
  task: string | null;
  /** The number of a task's attempt. */
  attempt: number | null;
  /** Its latest call. */
  call: number | null;
  from: number;
  /** When the span ended. While it is running, the time of its latest event. */
  to: number;
  outcome: 'running' | 'pass' | 'fail' | 'objected' | 'unfinished';
}

/** Gathers what the state does not keep: when each piece of work began and ended. */
export class TimelineBuilder {
  private readonly spans: Span[] = [];
  private readonly ofLoop = new Map<string, Span>();
  private readonly ofCall = new Map<number, Span>();

  /** Takes in one event. `state` must already include it. */
  note(entry: Entry, state: RunState): void {
    const now = state.activeMs;
    const end = (span: Span | undefined, outcome: Span['outcome']): void => {
      if (span) Object.assign(span, { to: now, outcome });
    };
    if (entry.type === 'attempt.started') {
      const name = entry.loop.replace(loopId(''), '');
      const task = entry.loop === loopId(name) ? name : null;
      this.ofLoop.set(entry.loop, this.begin(entry.n > 1 ? `${name} #${entry.n}` : name, now, task, entry.n));
    } else if (entry.type === 'attempt.finished') {
      end(this.ofLoop.get(entry.loop), firstFailure(entry.results) ? 'fail' : 'pass');
    } else if (entry.type === 'attempt.bounced') {
      end(this.ofLoop.get(entry.loop), 'fail');
    } else if (entry.type === 'call.started') {
      const loop = entry.step === 'plan' ? PLAN_LOOP : entry.step === 'test' ? testerLoop(state) : loopId(entry.task);
      const attempt = this.ofLoop.get(loop);
      const span = attempt?.outcome === 'running' ? attempt : this.begin(entry.persona, now);
      this.ofCall.set(entry.id, Object.assign(span, { call: entry.id }));
    } else if (entry.type === 'call.finished') {
      const span = this.ofCall.get(entry.id);
      const hasObjected = commentsOf(state.calls[entry.id - 1]).some(blocks);
      const replied = hasObjected ? 'objected' : 'pass';
      const outcome = entry.outcome === 'replied' ? replied : entry.outcome === 'interrupted' ? 'unfinished' : 'fail';
      end(span, [...this.ofLoop.values()].some((attempt) => attempt === span) ? 'running' : outcome);
    }
  }

  /** All spans. One that a stop, a split or a rollback left open is marked unfinished. */
  spansOf(state: RunState, isRunning: boolean): Span[] {
    const open = new Set([
      ...[...this.ofLoop].flatMap(([loop, span]) => (loopOf(state, loop).open ? span : [])),
      ...state.calls.flatMap(({ id, result }) => (result ? [] : (this.ofCall.get(id) ?? []))),
    ]);
    const isUnderWay = (span: Span): boolean =>
      isRunning && open.has(span) && (span.task === null || state.tasks.get(span.task)?.status === 'running');
    return this.spans.map((span) =>
      span.outcome === 'running' && !isUnderWay(span) ? { ...span, outcome: 'unfinished' } : span,
    );
  }

  private begin(label: string, now: number, task: string | null = null, n = 0): Span {
    const span: Span = { label, task, attempt: task ? n : null, call: null, from: now, to: now, outcome: 'running' };
    this.spans.push(span);
    return span;
  }
}
