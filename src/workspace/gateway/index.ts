// The only way out of a closed network: a filtering proxy, and the ports of this machine that are allowed.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import type { Variables } from '../../core/agents/agent.ts';
import { loopbackPorts } from '../../core/agents/hosts.ts';
import { removeFolder } from '../../system/files.ts';
import { HALF_OPEN, join } from '../../system/network/join.ts';
import { listeningPorts } from '../../system/network/listening-ports.ts';
import { shipped } from '../../system/paths.ts';
import type { Policy, Sandbox } from '../../system/sandbox/sandbox.ts';

/** A host's name is the agent's text, so the list that is kept has a limit. */
const MAX_REFUSED = 20;

export interface Gateway {
  /** The proxy's port, as the sandboxed program sees it. */
  port: number;
  /** What goes before the program's command. */
  prefix: string[];
  /** What the sandbox must allow. */
  policy: Required<Pick<Policy, 'writable' | 'readable' | 'ports'>>;
  refused: ReadonlySet<string>;
  /** The hosts to which a connection was let through. */
  reached: ReadonlySet<string>;
  /** Whether any connection was let through. */
  wasUsed(): boolean;
  close: () => Promise<void>;
}

/** `env` holds the user's own proxy variables, if any. A gateway that allows all only notes what is reached. */
export async function openGateway(
  sandbox: Sandbox,
  allowed: readonly string[] | 'all',
  env: Variables,
): Promise<Gateway> {
  const refused = new Set<string>();
  const onRefused = (host: string): void => void (refused.size < MAX_REFUSED && refused.add(host.slice(0, 100)));
  const reached = new Set<string>();
  const wasUsed = (): boolean => reached.size > 0;
  const proxy = (await import('./proxy.ts')).filteringProxy({
    allowed,
    env: { ...env },
    onRefused,
    onAllowed: (host) => reached.add(host),
  });
  const ports = allowed === 'all' ? [...new Set(listeningPorts())] : loopbackPorts(allowed);
  if (sandbox.name !== 'bubblewrap') {
    await once(proxy.server.listen(0, '127.0.0.1'), 'listening');
    const { port } = proxy.server.address() as net.AddressInfo;
    const policy = { writable: [], readable: [], ports: [port, ...ports] };
    return { port, prefix: [], policy, refused, reached, wasUsed, close: () => proxy.close(true) };
  }

  // Bubblewrap gives the program a loopback of its own, so the relay inside reaches these servers over Unix sockets.
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'loki-'));
  const visitors = new Set<net.Socket>();
  const forwarders = ports.map((port) =>
    net
      .createServer(HALF_OPEN, (visitor) => {
        reached.add(`localhost:${port}`);
        const target = net.connect({ host: 'localhost', port, ...HALF_OPEN });
        for (const socket of [visitor, target]) visitors.add(socket.on('close', () => visitors.delete(socket)));
        join(visitor, target);
      })
      .listen(path.join(folder, String(port))),
  );
  const port = unusedPort(ports);
  // The library drops a connection that has no address, as one over a Unix socket has not.
  proxy.server.prependListener('connection', (socket) =>
    Object.defineProperty(socket, 'remoteAddress', { value: 'relay' }),
  );
  proxy.server.listen(path.join(folder, String(port)));
  await Promise.all([proxy.server, ...forwarders].map((server) => once(server, 'listening')));
  const relay = [process.execPath, shipped('dist', 'relay.mjs')];
  return {
    port,
    // The relay inherits the proxy's variables, and Node would warn of them in the agent's output.
    prefix: [...relay.toSpliced(1, 0, '--no-warnings'), folder],
    policy: { writable: [folder], readable: relay, ports },
    refused,
    reached,
    wasUsed,
    async close() {
      for (const server of forwarders) server.close();
      for (const socket of visitors) socket.destroy();
      await proxy.close(true);
      await removeFolder(folder);
    },
  };
}

/** A port that no development server takes by default. */
const unusedPort = (taken: readonly number[], port = 23_128): number =>
  taken.includes(port) ? unusedPort(taken, port + 1) : port;
