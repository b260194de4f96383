import type { Client } from '@temporalio/client';
import { explain, LokiError } from '../../core/errors.ts';
import { parseJson } from '../../system/files.ts';
import { type Endpoint, endpointFrom } from './endpoint.ts';
import { lobbyOf, type WorkerInfo, workerInfoSchema } from './routing.ts';
import { loadSdk } from './sdk.ts';

const ANSWER_MS = 15_000;
/** A living worker renews its poll every minute. Temporal goes on listing a dead one for five. */
const GONE_AFTER_MS = 120_000;
const ACTIVITY_QUEUE = 2;

/** A connection to Temporal, on which every failure names the address. */
export class Server {
  private constructor(
    readonly client: Client,
    readonly endpoint: Endpoint,
  ) {}

  static async connect(): Promise<Server> {
    const endpoint = endpointFrom(process.env);
    const { Client, Connection } = await loadSdk(() => import('@temporalio/client'));
    try {
      const connection = await Connection.connect({ ...endpoint.connection, connectTimeout: 10_000 });
      return new Server(new Client({ connection, namespace: endpoint.namespace }), endpoint);
    } catch (error) {
      throw temporalError(endpoint, error);
    }
  }

  /** One short request. The error's `cause` is Temporal's own. */
  async ask<T>(request: (client: Client) => Promise<T>): Promise<T> {
    try {
      return await this.client.withDeadline(Date.now() + ANSWER_MS, () => request(this.client));
    } catch (error) {
      throw temporalError(this.endpoint, error);
    }
  }

  async workers(queue: string): Promise<WorkerInfo[]> {
    const { pollers } = await this.ask(({ workflowService }) =>
      workflowService.describeTaskQueue({
        namespace: this.endpoint.namespace,
        taskQueue: { name: lobbyOf(queue) },
        taskQueueType: ACTIVITY_QUEUE,
      }),
    );
    return pollers
      .filter(({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * 1000 < GONE_AFTER_MS)
      .flatMap(({ identity }) => workerInfoSchema.safeParse(parseJson(identity ?? '')).data ?? [])
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  close(): Promise<void> {
    return this.client.connection.close();
  }
}

export function temporalError({ connection, namespace }: Endpoint, error: unknown): LokiError {
  const { message } = explain(Object(error).cause ?? error);
  const explained = new LokiError(
    `Temporal at ${connection.address} (namespace ${namespace}) cannot be used: ${message}`,
    'Start the server, or correct TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and the TLS and API key variables.',
  );
  return Object.assign(explained, { cause: error });
}
