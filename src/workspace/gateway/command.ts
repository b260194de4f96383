// Runs one of a project's commands with a closed network.
import type { Sandbox } from '../../system/sandbox/sandbox.ts';
import type { Environment } from '../../toolchains/shared/runners/runner.ts';
import type { Permissions } from '../checkout-sandbox.ts';
import type { CommandResult } from '../command-result.ts';
import { proxyVariables } from '../network.ts';
import { type Gateway, openGateway } from './index.ts';

/** `run` gets the environment and the permissions that the command then needs, and the program that must start it. */
export async function runBehindGateway(
  sandbox: Sandbox,
  allowed: readonly string[] | 'all',
  { env, writable = [], readable = [] }: Permissions & { env: Environment },
  run: (needs: Permissions & { env: Environment }, prefix: string[]) => Promise<CommandResult>,
): Promise<{ ran: CommandResult } & Pick<Gateway, 'reached' | 'refused'>> {
  const { port, policy, prefix, reached, refused, close } = await openGateway(sandbox, allowed, env);
  const needs = {
    env: { ...env, ...proxyVariables(port, env) },
    writable: [...writable, ...policy.writable],
    readable: [...readable, ...policy.readable],
    ports: policy.ports,
  };
  return { ran: await run(needs, prefix).finally(close), reached, refused };
}
