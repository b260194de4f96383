// Where Temporal is, from the variables that its own CLI and SDKs read.
import fs from 'node:fs';
import type { TLSConfig } from '@temporalio/client';
import type { Variables } from '../../core/agents/agent.ts';
import { explain, LokiError } from '../../core/errors.ts';

export interface Endpoint {
  namespace: string;
  connection: { address: string; tls: TLSConfig | false; apiKey?: string };
}

export function endpointFrom(env: Variables): Endpoint {
  const apiKey = env.TEMPORAL_API_KEY;
  return {
    namespace: env.TEMPORAL_NAMESPACE || 'default',
    connection: { address: env.TEMPORAL_ADDRESS || 'localhost:7233', tls: tlsFrom(env), ...(apiKey && { apiKey }) },
  };
}

function tlsFrom(env: Variables): TLSConfig | false {
  const setting = env.TEMPORAL_TLS?.toLowerCase() ?? '';
  if (['false', '0'].includes(setting)) return false;
  if (!['true', '1', ''].includes(setting))
    throw new LokiError(`TEMPORAL_TLS is "${env.TEMPORAL_TLS}".`, 'Set it to true or false.');
  const [crt, key, authority] = ['CLIENT_CERT', 'CLIENT_KEY', 'SERVER_CA_CERT'].map((name) =>
    pem(env, `TEMPORAL_TLS_${name}`),
  );
  if (!crt !== !key)
    throw new LokiError(
      'A client certificate for Temporal and its key go together, and one is missing.',
      'Set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH.',
    );
  const tls = {
    ...(crt && key && { clientCertPair: { crt, key } }),
    ...(authority && { serverRootCACertificate: authority }),
    ...(env.TEMPORAL_TLS_SERVER_NAME && { serverNameOverride: env.TEMPORAL_TLS_SERVER_NAME }),
  };
  return setting || env.TEMPORAL_API_KEY || Object.keys(tls).length > 0 ? tls : false;
}

function pem(env: Variables, name: string): Buffer | null {
  const file = env[`${name}_PATH`];
  const data = env[`${name}_DATA`];
  if (file && data) throw new LokiError(`Both ${name}_PATH and ${name}_DATA are set.`, 'Unset one of them.');
  if (!file) return data ? Buffer.from(data) : null;
  try {
    return fs.readFileSync(file);
  } catch (error) {
    throw new LokiError(`${name}_PATH cannot be read: ${explain(error).message}`, 'Give the path of a PEM file.');
  }
}
