// A web proxy that lets only the allowed hosts through.
import { RequestError, Server } from 'proxy-chain';
import type { Variables } from '../../core/agents/agent.ts';
import { allowsHost, describeRefused, isLoopback, patternFor } from '../../core/agents/hosts.ts';

export interface ProxyOptions {
  allowed: readonly string[] | 'all';
  /** The user's own proxy variables. Allowed connections go on through that proxy. */
  env: Variables;
  onAllowed(host: string): void;
  onRefused(host: string): void;
}

/** Its `server` is not listening yet. */
export function filteringProxy({ allowed, env, onAllowed, onRefused }: ProxyOptions): Server {
  return new Server({
    prepareRequestFunction({ hostname, port, isHttp }) {
      const host = patternFor(hostname, port);
      if (allowed === 'all' || allowsHost(allowed, hostname, port)) {
        onAllowed(host);
        return { upstreamProxyUrl: upstreamFor(env, hostname, port, isHttp) };
      }
      onRefused(host);
      // The library knows its error by this name, which the bundler changes.
      throw Object.assign(new RequestError(`${describeRefused([host])}\n`, 403), { name: 'RequestError' });
    },
  });
}

function upstreamFor(env: Variables, host: string, port: number, isHttp: boolean): string | null {
  const read = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const proxy = read(isHttp ? 'http_proxy' : 'https_proxy') ?? read('all_proxy');
  const isExempt = (entry: string): boolean =>
    entry === '*' || [host, `${host}:${port}`].some((name) => `.${name}`.endsWith(entry.replace(/^\*?\.?/, '.')));
  if (
    !proxy ||
    isLoopback(host) ||
    read('no_proxy')
      ?.split(/[,\s]+/)
      .some(isExempt)
  )
    return null;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
