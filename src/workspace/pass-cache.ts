import { remember } from '../system/git/repo.ts';
import { type CommandResult, succeeded } from './command-result.ts';

const MAX_KEPT = 48;

/**
 * Runs that passed, by a hash of the tree, the commands and the environment. They last only until Loki exits. Tests can
 * depend on anything on the machine, and Loki cannot know what changed there while it was not running.
 */
export class PassCache {
  private readonly recent = new Map<string, Promise<CommandResult>>();

  /** `isReference` marks the run of a base: even a red one is kept, so that it runs only once. */
  async obtain(key: string, isReference: boolean, run: () => Promise<CommandResult>): Promise<CommandResult> {
    const pending = this.recent.get(key) ?? run();
    remember(this.recent, key, pending, MAX_KEPT);
    let isKept = false;
    try {
      const ran = await pending;
      isKept = isReference || succeeded(ran);
      return ran;
    } finally {
      if (!isKept) this.recent.delete(key);
    }
  }
}
