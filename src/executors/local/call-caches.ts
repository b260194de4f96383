// Caches hold programs, such as an MCP server that `npx` has fetched. No builder may plant one for those who judge its work.
import path from 'node:path';
import { type CallRequest, worktreeName } from '../../core/run/executor.ts';
import type { Sandbox } from '../../system/sandbox/sandbox.ts';

/** The agents' sandbox, with the caches that this call may use. */
export function withCachesOfCall(sandbox: Sandbox, request: CallRequest, work: string): Sandbox {
  const { scope, step } = request.job;
  if (!sandbox.name) return sandbox;
  // Such a call has no set-up, so it loses little if its caches end with its home.
  if (scope === 'read') return sandbox.withCaches(path.join(work, `${worktreeName(request)}.home`, '.caches', 'tools'));
  return step === 'test' || step === 'review' ? sandbox.withCaches(`${sandbox.caches}-${step}`) : sandbox;
}
