// Usage, once bundled: call-agents.mjs CALLS.json REQUESTS
// Makes each call {agent, job} in the sandbox, in a copy of this repository, and prints the results by task.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { configSchema } from '../../src/core/config/config.ts';
import { callAgent } from '../../src/executors/local/call-agent.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { sandboxFor } from '../../src/workspace/confinement.ts';

const repo = await Repo.find(process.cwd());
const config = configSchema.parse({ sandbox: 'required' });
const sandbox = sandboxFor(repo, config);
const calls = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));

async function make(call) {
  const worktree = path.join(path.dirname(repo.root), 'calls', call.job.task);
  fs.cpSync(repo.root, worktree, { recursive: true });
  const places = {
    root: repo.root,
    worktree,
    readable: [],
    variables: {},
    home: `${worktree}.home`,
    pidDir: `${worktree}.processes`,
    log: `${worktree}.log`,
  };
  const { signal } = new AbortController();
  const setting = { ...places, run: 'run', sandbox, limits: config.limits, mask: (text) => text, signal };
  const metered = [];
  const meter = async ({ usage }) => metered.push(usage) > 0;
  return [call.job.task, { ...(await callAgent(call, { ...setting, meter })), worktree, metered }];
}

const hasAsked = ({ job }) => fs.readFileSync(process.argv[3]).includes(`{"when":"<${job.task}>"`);

// Starting up takes the processor, and what follows is mostly waiting. So each call starts once the last has asked.
const made = [];
for (const call of calls) {
  const result = make(call);
  made.push(result);
  while (!(await Promise.race([result, sleep(250)])) && !hasAsked(call));
}
console.log(JSON.stringify(Object.fromEntries(await Promise.all(made))));
