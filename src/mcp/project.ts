// The client chooses the server's working folder, so that folder may not be in a project.
import fs from 'node:fs';
import path from 'node:path';
import { rootOf } from '../app/runs/find.ts';
import { LokiError } from '../core/errors.ts';
import type { ToolCall } from './tool.ts';

const NAME_IT = 'Give the absolute path of a git repository, as `project` or with `loki mcp --dir DIR`.';

export function repositoryAt(folder: string): string {
  if (!fs.existsSync(folder) || !fs.statSync(folder).isDirectory())
    throw new LokiError(`${folder} is not a folder.`, NAME_IT);
  const root = rootOf(folder);
  if (fs.existsSync(path.join(root, '.git'))) return root;
  throw new LokiError(`${folder} is not in a git repository.`, `${NAME_IT} A new project needs \`git init\` first.`);
}

/** The repository that a call is about, and the folder in it where its commands start. `served` is `--dir`. */
export function projectFor(named: string | undefined, served: string | undefined): Pick<ToolCall, 'root' | 'cwd'> {
  if (named !== undefined && !path.isAbsolute(named))
    throw new LokiError(`"${named}" is not an absolute path.`, NAME_IT);
  const folder = named ?? served ?? process.cwd();
  const root = repositoryAt(folder);
  const only = served === undefined ? root : repositoryAt(served);
  if (root === only) return { root, cwd: fs.realpathSync(folder) };
  throw new LokiError(`This server serves only ${only}.`, 'Leave out `project`.');
}
