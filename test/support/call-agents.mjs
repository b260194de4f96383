// Usage, once bundled: call-agents.mjs CALLS.json
// Makes each call {agent, job} in the sandbox, in a copy of this repository, and prints the results by task.
import fs from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { callAgent } from '../../src/app/call-agent.ts';
import { sandboxFor } from '../../src/app/confinement.ts';
import { configSchema } from '../../src/core/config.ts';
import { Repo } from '../../src/system/repo.ts';

const repo = await Repo.find(process.cwd());
const sandbox = await sandboxFor(repo, configSchema.parse({ sandbox: 'required' }));
const calls = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));

async function make(call) {
  const worktree = path.join(path.dirname(repo.root), 'calls', call.job.task);
  fs.cpSync(repo.root, worktree, { recursive: true });
  const places = {
    root: repo.root,
    worktree,
    home: `${worktree}.home`,
    register: `${worktree}.processes`,
    log: `${worktree}.log`,
  };
  const setting = { ...places, run: 'run', sandbox, mask: (text) => text, signal: new AbortController().signal };
  return [call.job.task, { ...(await callAgent(call, setting)), worktree }];
}

const slot = pLimit(4);
const results = await Promise.all(calls.map((call) => slot(make, call)));
console.log(JSON.stringify(Object.fromEntries(results)));
