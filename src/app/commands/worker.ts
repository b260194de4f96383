import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ownAgents } from '../../agents/registry.ts';
import type { AgentConfig } from '../../core/config/agent-config.ts';
import type { Config } from '../../core/config/config.ts';
import { explain, LokiError, required } from '../../core/errors.ts';
import { CONDUCTOR, type Meter, patchName } from '../../core/run/executor.ts';
import { LocalExecutor } from '../../executors/local/local-executor.ts';
import { GitTransport } from '../../executors/temporal/git-transport.ts';
import { type JobOutput, type JobRequest, withAccess } from '../../executors/temporal/messages.ts';
import { agentQueueKey, type WorkerInfo } from '../../executors/temporal/routing.ts';
import { serveJobs } from '../../executors/temporal/serve.ts';
import { Server } from '../../executors/temporal/server.ts';
import { randomId, readIfExists, removeFolder, unlessMissing } from '../../system/files.ts';
import { type Repo, remember } from '../../system/git/repo.ts';
import { tryLock } from '../../system/lock.ts';
import { type RunPaths, runPaths, workerLock } from '../../system/paths.ts';
import { ProcessTree } from '../../system/process/tree.ts';
import { removeWorkFolder } from '../../system/work-folder.ts';
import { sandboxFor, sandboxWarning } from '../../workspace/confinement.ts';
import { PassCache } from '../../workspace/pass-cache.ts';
import { projectMask } from '../../workspace/secrets/project-mask.ts';
import { refuseInsideRun } from '../runs/inside-run.ts';
import type { RunObserver } from '../runs/session.ts';
import { loadConfig } from '../setup/config-file.ts';
import { requireRepo } from '../setup/repository.ts';
import { unacceptedMissingSandbox } from '../setup/sandbox-choice.ts';
import { startFolder } from '../setup/start-folder.ts';
import { VERSION } from '../setup/version.ts';

export interface WorkerOptions {
  name?: string;
  slots: number;
}

interface WorkerContext {
  repo: Repo;
  config: Config;
  agents: AgentConfig[];
  paths: RunPaths;
  /** For each of the latest runs: this clone with its branches as they then were, and what has passed in that run. */
  runs: Map<string, { repo: Repo; passes: PassCache }>;
}

const LOG_CHARACTERS = 1_000_000;
const MAX_REMEMBERED_RUNS = 4;

/**
 * Runs a worker in this clone until it is stopped. The agents, variables and sandbox come from the clone's own
 * loki.yaml.
 */
export async function work(
  cwd: string,
  options: WorkerOptions,
  observer: Omit<RunObserver, 'onEvent'>,
): Promise<WorkerInfo> {
  refuseInsideRun();
  const { name = os.hostname().replace(/[^\w-]/g, '-'), slots } = options;
  if (!/^\w[\w-]{0,99}$/.test(name) || name === CONDUCTOR)
    throw new LokiError(`A worker cannot be named "${name}".`, 'Give --name up to 100 letters, digits and dashes.');
  const repo = await requireRepo(cwd);
  const config = loadConfig(repo.root, startFolder(repo.root, cwd));
  const { agents, problems } = ownAgents(config.agents, repo.root);
  const missingSandbox = config.sandbox === 'auto' && unacceptedMissingSandbox(config);
  if (missingSandbox) {
    throw new LokiError(
      `This machine has no sandbox, so a worker would run agents with all your rights: ${missingSandbox.cause}.`,
      `${missingSandbox.remedy} Or accept that with \`sandbox: off\` in this clone's loki.yaml.`,
    );
  }
  const leftOut = problems.map(({ message }) => `${message} This worker goes without it.`);
  for (const warning of [sandboxWarning(config), ...leftOut]) if (warning) observer.warn(warning);
  const workerInfo = { name, loki: VERSION, sandbox: sandboxFor(repo, config).name, agents: agents.map(agentQueueKey) };

  const { queue, remote } = config.workers;
  const transport = new GitTransport(repo, remote, `refs/loki/workers/${name}`);
  await transport.probe();
  const server = await Server.connect();
  await server.workers(queue).finally(() => server.close());

  const paths = runPaths(repo.root, `worker-${name}`);
  await fs.promises.mkdir(path.dirname(workerLock(repo.root, name)), { recursive: true, mode: 0o700 });
  const lock = tryLock(workerLock(repo.root, name));
  if (!lock) throw new LokiError(`A worker named ${name} is running in this clone.`, 'Give this one another --name.');
  const sweep = (): Promise<void> => ProcessTree.endAll(paths.pidDir).then(() => removeWorkFolder(paths.work));
  const mask = projectMask(repo.root, config.checks).text;
  const runs: WorkerContext['runs'] = new Map();
  try {
    await sweep();
    await serveJobs(
      {
        endpoint: server.endpoint,
        queue,
        workerInfo,
        slots,
        transport,
        inform: observer.inform,
        perform: (...job) =>
          perform({ repo, config, agents, paths, runs }, ...job).catch((error) => {
            // Temporal stores the error's message, so mask secrets in it.
            const { message, remedy } = explain(error);
            throw new LokiError(mask(message), remedy);
          }),
      },
      observer.stop,
    );
    await sweep();
    return workerInfo;
  } finally {
    lock.release();
  }
}

async function perform(
  context: WorkerContext,
  run: string,
  queueKey: string,
  request: JobRequest,
  signal: AbortSignal,
  meter: Meter,
): Promise<JobOutput> {
  const { config, runs } = context;
  const known = runs.get(run) ?? { repo: await requireRepo(context.repo.root), passes: new PassCache() };
  const { repo, passes } = remember(runs, run, known, MAX_REMEMBERED_RUNS);
  // Each try gets its own id. After a lost connection, a job may return to this worker while its first try is still
  // ending.
  const id = randomId();
  const folder = path.join(context.paths.work, id);
  // Use a separate ref, because the run's own process may be using this clone too.
  const ref = `refs/loki/jobs/${id}`;
  const paths = { ...context.paths, folder, work: folder, logs: path.join(folder, 'logs') };
  const executor = new LocalExecutor(repo, paths, { run, config, spec: request.spec, parallel: 1 }, () => ref, passes);
  try {
    if (!('call' in request)) {
      const project = withAccess(request.check.project, config.checks);
      return { check: await executor.check({ ...request.check, project }, signal) };
    }
    const agent = required(
      context.agents.find((own) => agentQueueKey(own) === queueKey),
      `the agent ${queueKey}`,
    );
    const project = withAccess(request.call.project, config.checks);
    const call = await executor.call({ ...request.call, agent, project }, signal, meter);
    if (call.work) await repo.git(['update-ref', '-d', ref]);
    const log = readIfExists(path.join(paths.logs, `call-${request.call.id}.log`)) ?? '';
    const patchFile = path.join(paths.logs, patchName(request.call.id));
    const patch = unlessMissing(() => fs.readFileSync(patchFile, 'base64'), '');
    return { call, log: log.slice(-LOG_CHARACTERS), ...(patch && { patch }) };
  } finally {
    await removeFolder(folder);
  }
}
