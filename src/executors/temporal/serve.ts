// A worker's side of Temporal.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '@temporalio/activity';
import { explain } from '../../core/errors.ts';
import type { Endpoint } from './endpoint.ts';
import { type GitTransport, type PayloadRef, payloadRefSchema } from './git-transport.ts';
import { ACTIVITY, type JobOutput, type JobRequest, type JobResult, orderFrom } from './messages.ts';
import { CHECKS, lobbyOf, queuesOf, type WorkerInfo } from './routing.ts';
import { loadSdk } from './sdk.ts';
import { trouble } from './server.ts';

export interface Service {
  endpoint: Endpoint;
  queue: string;
  card: WorkerInfo;
  /** How many jobs of each capability the worker runs at once. */
  slots: number;
  transport: GitTransport;
  perform(run: string, skill: string, order: JobRequest, signal: AbortSignal): Promise<JobOutput>;
  inform(text: string): void;
}

/** A cancellation comes back as the answer to a heartbeat, so this is also how soon a stop arrives. */
const HEARTBEAT_MS = 1000;
const PUSH_PAUSES_MS = [2000, 10_000, 30_000];

/** Takes jobs until the signal. Those that are under way then go back to their queues. */
export async function serve(service: Service, stop: AbortSignal): Promise<void> {
  const { endpoint, queue, card, slots } = service;
  const { DefaultLogger, NativeConnection, Runtime, Worker } = await loadSdk(() => import('@temporalio/worker'));
  const { Context } = await loadSdk(() => import('@temporalio/activity'));
  Runtime.install({
    shutdownSignals: [],
    logger: new DefaultLogger('ERROR', ({ message }) => service.inform(`Temporal: ${message}`)),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
  const connection = await NativeConnection.connect(endpoint.connection).catch((error) => {
    throw trouble(endpoint, error);
  });
  const poll = (taskQueue: string, skill: string): ReturnType<typeof Worker.create> =>
    Worker.create({
      connection,
      namespace: endpoint.namespace,
      taskQueue,
      identity: taskQueue === lobbyOf(queue) ? JSON.stringify(card) : card.name,
      activities: { [ACTIVITY]: (ticket: unknown) => withRunLock(service, skill, ticket, Context.current()) },
      maxConcurrentActivityTaskExecutions: slots,
      // With more, one worker would take a whole burst of jobs while the others stand idle.
      maxConcurrentActivityTaskPolls: 1,
      maxHeartbeatThrottleInterval: HEARTBEAT_MS,
    });
  const workers = await Promise.all([
    poll(lobbyOf(queue), CHECKS),
    ...[CHECKS, ...card.agents].flatMap((skill) => queuesOf(queue, card, skill).map((name) => poll(name, skill))),
  ]);
  const running = workers.map((worker) => worker.run());
  const shutDown = (): void => {
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  stop.addEventListener('abort', shutDown);
  if (stop.aborted) shutDown();
  else service.inform(`Worker ${card.name} is ready for: ${[...card.agents, CHECKS].join(', ')}.`);
  try {
    await Promise.all(running);
  } finally {
    shutDown();
    await Promise.allSettled(running);
    await connection.close();
  }
}

async function withRunLock(service: Service, skill: string, given: unknown, context: Context): Promise<PayloadRef> {
  const { card, transport, inform } = service;
  const { info, cancellationSignal: signal } = context;
  const pulse = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  inform(`${info.activityId}: started`);
  let isPaidFor = false;
  try {
    const ticket = payloadRefSchema.parse(given);
    const product = await service.perform(ticket.run, skill, orderFrom(await transport.receive(ticket)), signal);
    isPaidFor = 'call' in product;
    // If the run was stopped, hand in what the agent wrote. After any other cancellation, another worker redoes the
    // job.
    if (!('call' in product && context.cancellationDetails?.cancelRequested)) signal.throwIfAborted();
    const delivery: JobResult = { ...product, worker: card.name, sandbox: card.sandbox, lost: info.attempt - 1 };
    const work = 'call' in product ? product.call.work : null;
    const answer = await persist(() => transport.send(ticket.run, delivery, work ? [work.commit] : [], ticket), signal);
    inform(`${info.activityId}: handed in`);
    return answer;
  } catch (error) {
    const { message, remedy } = explain(error);
    inform(`${info.activityId}: ${signal.aborted ? 'dropped' : `failed. ${message}`}`);
    if (context.cancellationDetails?.cancelRequested) throw signal.reason;
    const why = `On ${card.name}: ${signal.aborted ? 'the worker was stopped.' : `${message} ${remedy}`}`;
    if (signal.aborted || !isPaidFor) throw new Error(why);
    // Each further try would pay the agent again, for work that the remote does not take.
    throw (await import('@temporalio/activity')).ApplicationFailure.nonRetryable(why);
  } finally {
    clearInterval(pulse);
  }
}

/** Retries a push, so that a brief outage of the remote does not lose the work. */
async function persist(push: () => Promise<PayloadRef>, signal: AbortSignal): Promise<PayloadRef> {
  for (const pause of PUSH_PAUSES_MS) {
    try {
      return await push();
    } catch (error) {
      if (signal.aborted) throw error;
      await sleep(pause, null, { signal });
    }
  }
  return push();
}
