import type { Config } from '../../core/config/config.ts';
import { explain, LokiError } from '../../core/errors.ts';
import { projectOf } from '../../core/planning/claims.ts';
import { askedText } from '../../core/revision/request.ts';
import type { RunManifest } from '../../core/run/events.ts';
import type { Executor } from '../../core/run/executor.ts';
import type { RunState } from '../../core/run/state.ts';
import { LocalExecutor } from '../../executors/local/local-executor.ts';
import type { Journal } from '../../journal/journal.ts';
import type { Repo } from '../../system/git/repo.ts';
import { loadConfig } from '../setup/config-file.ts';

/** `loki verify` without a review has no agents, and nothing for a worker to do. */
export const usesWorkers = ({ config }: RunManifest): boolean =>
  config.executor === 'temporal' && config.agents.length > 0;

/** A run's config is frozen. But where a host can be refused, the user may allow it in their own loki.yaml and resume. */
function configOf({ root }: Repo, state: RunState, warn: (text: string) => void): Config {
  const { config, folder = '.' } = state.manifest;
  if (!projectOf(state).hasClosedAgent && !state.calls.some(({ result }) => result?.refused)) return config;
  try {
    const allow = [config, loadConfig(root, folder)].flatMap(({ network }) => network?.allow ?? []);
    return { ...config, network: { allow } };
  } catch (error) {
    if (!(error instanceof LokiError)) throw error;
    warn(`The run keeps the \`network.allow\` that it began with. ${error.message}`);
    return config;
  }
}

/** Does some work with the executor that the run's config names. */
export async function withExecutor(
  repo: Repo,
  journal: Journal,
  warn: (text: string) => void,
  work: (executor: Executor) => Promise<void>,
): Promise<void> {
  const { state, paths } = journal;
  const local = new LocalExecutor(repo, paths, {
    ...state.manifest,
    config: configOf(repo, state, warn),
    spec: { ...state.originalSpec, text: askedText(state) },
  });
  if (!usesWorkers(state.manifest)) return work(local);
  const { withWorkers } = await import('./workers.ts');
  await withWorkers({ repo, journal, local }, async (executor, tidy) => {
    await work(executor);
    // An open call needs its refs on the remote when the run is resumed.
    if (state.calls.some(({ result }) => !result)) return;
    await tidy().catch((error) => warn(`The run's refs may be left on the remote. ${explain(error).message}`));
  });
}
