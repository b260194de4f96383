// The bare run: a project's own commands without Loki. The cost of `loki verify` is given in such runs.
import path from 'node:path';
import { measure } from './cpu.mjs';

/** These tools would replay the warm-up's results, and Gradle and Nx would do their work in a daemon. */
const WITHOUT_REPLAYS = {
  GOFLAGS: `${process.env.GOFLAGS ?? ''} -count=1`.trim(),
  TURBO_FORCE: 'true',
  NX_SKIP_NX_CACHE: 'true',
  NX_DAEMON: 'false',
  GRADLE_OPTS: `${process.env.GRADLE_OPTS ?? ''} -Dorg.gradle.daemon=false`.trim(),
};

const withoutGradleReplay = (command) => command.replace(/\bgradlew? [^&|;]*\btest\b/g, '$& --rerun');

/** Sets the project up in `cwd`, runs its other commands once to warm their caches, and measures a second run. */
export async function bareRun(cwd, { setup, ...commands }, signal) {
  const folders = ['node_modules/.bin', '.venv/bin'].map((name) => path.join(cwd, name));
  const PATH = [...folders, process.env.PATH].join(path.delimiter);
  const env = { ...process.env, ...WITHOUT_REPLAYS, PATH, CI: 'true', POETRY_VIRTUALENVS_IN_PROJECT: 'true' };
  async function runAll(steps) {
    const runs = [];
    for (const [step, command] of Object.entries(steps)) {
      signal.throwIfAborted();
      runs.push({ step, ...(await measure(['/bin/sh', '-c', withoutGradleReplay(command)], { cwd, env, signal })) });
    }
    return runs;
  }
  const installs = await runAll(setup ? { setup } : {});
  await runAll(commands);
  const runs = await runAll(commands);
  signal.throwIfAborted();
  const failures = [...installs, ...runs].filter(({ status }) => status !== 0);
  return {
    cpu: runs.reduce((sum, { cpu }) => sum + cpu, 0),
    steps: Object.fromEntries(runs.map(({ step, cpu }) => [step, cpu])),
    failed: failures.map(({ step }) => step),
    output: failures.map(({ stdout, stderr }) => (stdout + stderr).slice(-2000)).join('\n'),
  };
}
