import { setMaxListeners } from 'node:events';
import type { Ending } from '../core/run/events.ts';

/** Thrown to end the run early from any depth. The work that was finished is already in the journal. */
export class Halt extends Error {
  constructor(readonly ending: Ending) {
    super(ending.detail);
  }
}

/** The two ways to end a run early: let the running attempts finish, or end them now. */
export class Control {
  /** The tasks that this process is working on, except those that are waiting for another task's files. */
  readonly atWork = new Set<string>();
  private readonly controller = new AbortController();
  private readonly sleepers = new Set<() => void>();
  private reason: unknown;

  constructor() {
    setMaxListeners(0, this.signal);
  }

  /** Aborted once the running attempts must end. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get isWindingDown(): boolean {
    return this.reason !== undefined;
  }

  pause(): void {
    this.windDown(new Halt({ reason: 'paused', detail: 'It was paused.' }));
  }

  stop(): void {
    this.abort(new Halt({ reason: 'stopped', detail: 'It was stopped.' }));
  }

  /** No new attempt starts after this. */
  windDown(reason: unknown): void {
    this.reason ??= reason;
    this.wake();
  }

  abort(reason: unknown): void {
    if (this.signal.aborted) return;
    this.reason = reason;
    this.controller.abort(reason);
    this.wake();
  }

  /** Call before starting new work. */
  proceed(): void {
    if (this.isWindingDown) throw this.reason;
  }

  /** Resolves at the next `wake`, or after `ms`. */
  changed(ms?: number): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        clearTimeout(timer);
        this.sleepers.delete(done);
        resolve();
      };
      const timer = ms === undefined ? undefined : setTimeout(done, ms);
      this.sleepers.add(done);
    });
  }

  wake(): void {
    for (const sleeper of [...this.sleepers]) sleeper();
  }
}
