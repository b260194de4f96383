import fs from 'node:fs';
import path from 'node:path';
import type { Spec } from '../../core/planning/spec.ts';
import { parseIssue } from '../../github/address.ts';
import type { GitHubObserver } from '../../github/client.ts';
import { requireHost } from '../../github/hosts.ts';
import { readSpec } from '../../specs/read-spec.ts';

/** The spec that a command's argument names: an issue on GitHub, or else a file, a folder or a sentence. */
export async function loadSpec(argument: string | undefined, cwd: string, observer: GitHubObserver): Promise<Spec> {
  const address = argument && !fs.existsSync(path.resolve(cwd, argument)) && parseIssue(argument);
  if (!address) return readSpec(argument, cwd);
  const [{ GitHub }, { fetchIssue }, { specOfIssue }] = await Promise.all([
    import('../../github/client.ts'),
    import('../../github/issues.ts'),
    import('./issue-spec.ts'),
  ]);
  return specOfIssue(await fetchIssue(new GitHub(requireHost(address.host), observer), address));
}
