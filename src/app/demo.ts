import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { LokiError } from '../core/errors.ts';
import { git } from '../system/git.ts';
import { shipped } from '../system/places.ts';
import { CONFIG_FILE } from './config-file.ts';
import { refuseInsideRun } from './inside-run.ts';
import { loadPlaybook } from './kit.ts';
import { requireRecentGit, requireRepo } from './repository.ts';
import type { Result, Watcher } from './session.ts';
import { type StartOptions, start } from './start.ts';

/** `start` on the bundled example, in a new repository. Only the agent is scripted. */
export async function demo(cwd: string, options: StartOptions & { dir?: string }, watcher: Watcher): Promise<Result> {
  refuseInsideRun();
  await requireRecentGit();
  const playbook =
    options.playbook && fs.existsSync(path.resolve(cwd, options.playbook))
      ? path.resolve(cwd, options.playbook)
      : options.playbook;
  if (playbook) loadPlaybook(playbook, cwd);
  const folder = options.dir ? path.resolve(cwd, options.dir) : fs.mkdtempSync(path.join(os.tmpdir(), 'loki-demo-'));
  if (fs.existsSync(folder) && !(fs.statSync(folder).isDirectory() && fs.readdirSync(folder).length === 0)) {
    throw new LokiError(`${folder} is not an empty folder.`, 'Give --dir a new or empty one, or leave it out.');
  }
  fs.cpSync(shipped('examples', 'till'), folder, { recursive: true });
  const agent = JSON.stringify(shipped('examples', 'scripted-agent', 'agent.mjs'));
  const config = `# A scripted agent stands in for a model.\nagents:\n  - type: command\n    run: [node, ${agent}]\n`;
  fs.writeFileSync(path.join(folder, CONFIG_FILE), config);

  await git(folder, ['init', '--quiet', '--initial-branch', 'main']);
  const repo = await requireRepo(folder);
  await repo.git(['add', '--all', '--force']);
  await repo.setRef('HEAD', await repo.commit(await repo.git(['write-tree']), [], 'Start the example'));

  if (!options.agent || options.agent === 'command') {
    watcher.warn(
      `The demo's agent is scripted: no model is called. The engine, git and the checks are real, in ${folder}.`,
    );
  }
  return start(folder, 'spec.md', { ...options, ...(playbook && { playbook }) }, watcher);
}
