// The phases that run the user's own commands: staging, production, and the measuring of what runs there.
import { type CheckResult, firstFailure, resultOf } from '../../core/checks/check.ts';
import { isJourney, JOURNEYS_FOLDER } from '../../core/checks/file-roles.ts';
import type { DeployEnvironment, DeployResult, Slo } from '../../core/config/deploy.ts';
import type { Phase } from '../../core/config/playbook.ts';
import { required } from '../../core/errors.ts';
import { tipOf } from '../../core/run/state.ts';
import { count } from '../../core/text.ts';
import { requestFor } from '../requests.ts';
import type { Run } from '../run.ts';
import { actionNamed, deploy, runAndRecord, runDeployCommand, runOnce } from './actions.ts';

const MAX_PAUSE_MS = 30_000;

type Operation = (run: Run) => Promise<CheckResult[]>;

const notRun = (id: string, setting: string): CheckResult[] => [
  resultOf(id, { applies: false, summary: `not run, as loki.yaml has no ${setting}` }),
];

function judged(id: string, command: string, { exitCode, output }: DeployResult, success: string): CheckResult {
  const failure = exitCode === null ? 'it was ended at its time limit' : `it exited with ${exitCode}`;
  const said = output.trim() ? [output.trim()] : [];
  const outcome =
    exitCode === 0
      ? { summary: success, notes: said }
      : { summary: failure, problems: [[`The ${id} command failed: ${failure}.`, ...said].join('\n')] };
  return resultOf(id, { commands: [{ command, exitCode }], ...outcome });
}

const deployTo = async (run: Run, environment: DeployEnvironment, command: string): Promise<CheckResult> =>
  judged(environment, command, await deploy(run, environment, command, environment), 'deployed');

const stage: Operation = async (run) => {
  const { staging, smoke, journeys } = run.state.deploy;
  if (!staging || !smoke) return notRun('staging', 'deploy.staging');
  const results = [await deployTo(run, 'staging', staging)];
  if (firstFailure(results)) return results;
  const smoked = await runOnce(run, 'smoke', smoke, () => runDeployCommand(run, smoke, 'staging'));
  results.push(judged('smoke', smoke, smoked, 'passed'));
  return journeys && !firstFailure(results) ? [...results, await tryJourneys(run, journeys)] : results;
};

/** Journeys leave data on staging, so their result is recorded like a command's, and a resumed run uses it again. */
async function tryJourneys(run: Run, url: string): Promise<CheckResult> {
  const { state, repo, executor, control, mask } = run;
  const tip = tipOf(state);
  if (![...(await repo.list(tip)).keys()].some(isJourney))
    return resultOf('journeys', { applies: false, summary: `not run, as ${JOURNEYS_FOLDER} has none` });
  const { exitCode, output } = await runOnce(run, 'journeys', url, async () => {
    const { project, ...request } = requestFor(state, 'staging', tip, tip, []);
    // They stay in the sandbox, which needs a network to reach staging.
    const checks = { ...project.checks, network: true };
    const results = await executor.check(
      { ...request, project: { ...project, checks }, stagingUrl: url },
      control.signal,
    );
    control.signal.throwIfAborted();
    const failure = firstFailure(results);
    return { exitCode: failure ? 1 : 0, output: mask(failure?.problems.join('\n') ?? results[0]?.summary ?? '') };
  });
  return resultOf(
    'journeys',
    exitCode === 0 ? { summary: output } : { summary: 'they fail on staging', problems: [output] },
  );
}

/**
 * Deploys to the canary, if any, and then to production. The first of them must stay healthy for `healthyMinutes`. Any
 * failure rolls back.
 */
const release: Operation = async (run) => {
  const { canary, production, rollback, healthyMinutes } = run.state.deploy;
  if (!production || !rollback) return notRun('production', 'deploy.production');
  const results: CheckResult[] = [];
  for (const [environment, command] of [
    ['canary', canary],
    ['production', production],
  ] as const) {
    if (!command) continue;
    const minutes = results.length === 0 ? healthyMinutes : 0;
    results.push(await deployTo(run, environment, command));
    if (!firstFailure(results)) results.push(await watchHealth(run, environment, minutes));
    if (!firstFailure(results)) continue;
    const undone = await deploy(run, 'rollback', rollback, environment);
    return [...results, judged('rollback', rollback, undone, `${environment} was rolled back`)];
  }
  return results;
};

/**
 * Polls the health command for `minutes` without a break. A restart begins the period again, and a pause waits for its
 * end.
 */
async function watchHealth(run: Run, environment: DeployEnvironment, minutes: number): Promise<CheckResult> {
  const command = required(run.state.deploy.health, 'the health command');
  const id = `${environment}-health`;
  const probe = (): Promise<DeployResult> => runDeployCommand(run, command, environment);
  async function poll(): Promise<DeployResult> {
    // This clock stands still while the machine sleeps.
    const end = performance.now() + minutes * 60_000;
    for (;;) {
      const isLast = performance.now() >= end;
      const probed = await probe();
      if (probed.exitCode !== 0 || isLast) return probed;
      const next = Math.min(end, performance.now() + Math.min(MAX_PAUSE_MS, minutes * 15_000));
      while (performance.now() < next && !run.control.signal.aborted)
        await run.control.changed(next - performance.now());
    }
  }
  // A canary that passed before a pause or a crash may have failed since, so it is probed again before it is promoted.
  const isStale = actionNamed(run.state, id)?.result?.exitCode === 0 && !actionNamed(run.state, 'production');
  const seen = isStale ? await runAndRecord(run, id, command, probe) : await runOnce(run, id, command, poll);
  return judged(id, command, seen, minutes > 0 ? `healthy for ${count(minutes, 'minute')}` : 'healthy');
}

const measure: Operation = async (run) => {
  const { slos } = run.state.deploy;
  const results: CheckResult[] = [];
  for (const [index, slo] of slos.entries()) {
    const execute = (): Promise<DeployResult> => runDeployCommand(run, slo.measure, 'production');
    results.push(againstSlo(slo, await runOnce(run, `slo-${index + 1}`, slo.measure, execute)));
  }
  return slos.length > 0 ? results : notRun('slos', 'deploy.slos');
};

export function againstSlo(
  { name, measure: command, atMost = Infinity, atLeast = -Infinity }: Slo,
  seen: DeployResult,
): CheckResult {
  if (seen.exitCode !== 0) return judged(name, command, seen, '');
  const commands = [{ command, exitCode: 0 }];
  // A looser pattern would read "1,200" as 200, or take a number from an error message.
  const value = Number.parseFloat(
    /(?:^|\s)([-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?) ?[a-z%]*$/i.exec(seen.output.trim())?.[1] ?? '',
  );
  if (Number.isNaN(value))
    return resultOf(name, {
      commands,
      summary: 'no measurement',
      problems: [`The output of ${name} does not end in a plain number.`],
    });
  const objective = [atLeast > -Infinity && `at least ${atLeast}`, atMost < Infinity && `at most ${atMost}`]
    .filter(Boolean)
    .join(' and ');
  const summary = `${value}, and the objective is ${objective}`;
  return resultOf(name, {
    commands,
    summary,
    problems: value >= atLeast && value <= atMost ? [] : [`${name} is ${summary}.`],
  });
}

const recorded =
  (operation: Operation) =>
  async (run: Run, phase: Phase): Promise<void> => {
    const results = await operation(run);
    if (JSON.stringify(results) !== JSON.stringify(run.state.outcomes.get(phase.name)))
      run.journal.record({ type: 'phase.checked', phase: phase.name, results });
  };

export const OPERATIONS = { stage: recorded(stage), release: recorded(release), measure: recorded(measure) };
