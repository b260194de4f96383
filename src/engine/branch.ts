import { LokiError } from '../core/errors.ts';
import { tipOf } from '../core/run/state.ts';
import type { Run } from './run.ts';

/** Moves the run's branch to where the journal says it is, by compare-and-swap. Nobody else's commit is overwritten. */
export async function syncBranch({ state, repo }: Pick<Run, 'state' | 'repo'>): Promise<void> {
  if (state.tasks.size === 0 && state.checkpoints.size === 0) return;
  const { branch } = state.manifest;
  const ref = `refs/heads/${branch}`;
  const tip = tipOf(state);
  const current = await repo.resolve(ref);
  if (current === tip) return;
  if (current && !state.tips.includes(current)) {
    throw new LokiError(
      `The branch ${branch} holds commits that are not this run's.`,
      `Give them a branch of their own (git branch -m ${branch} NAME), then run \`loki resume\`.`,
    );
  }
  if (current && (await repo.git(['for-each-ref', '--format=%(worktreepath)', ref]))) {
    throw new LokiError(
      `The branch ${branch} is checked out, and moving it would change that checkout.`,
      'Switch to another branch there (or `git switch --detach`), then run `loki resume`.',
    );
  }
  await repo.setRef(ref, tip, current ?? '');
}

/** Gives a commit a ref before the journal names it, so that git never collects it. */
export async function hold({ state, repo }: Pick<Run, 'state' | 'repo'>, commit: string): Promise<string> {
  await repo.setRef(`refs/loki/${state.manifest.run}/held/${commit.slice(0, 12)}`, commit);
  return commit;
}
