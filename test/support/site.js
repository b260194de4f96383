// Runs a project's commands in a clean checkout as the checks do, to see each test's result.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { configSchema } from '../../src/core/config/config.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { detectCommands } from '../../src/toolchains/detect.ts';
import { labelOf } from '../../src/toolchains/shared/test-case.ts';
import { Checkout } from '../../src/workspace/checkout.ts';
import { sandboxForChecks } from '../../src/workspace/confinement.ts';
import { projectMask } from '../../src/workspace/secrets/project-mask.ts';
import { project, ROOT, tempFolder } from './project.js';

const working = new Set();

/** Fails the test, saying how to install it, unless this command works on the tests' PATH. */
export function need(command, install = '.ci/install-toolchains') {
  if (working.has(command)) return;
  const env = { PATH: process.env.LOKI_TEST_PATH, HOME: tempFolder() };
  if (spawnSync('sh', ['-c', command], { env }).status !== 0) throw new Error(`\`${command}\` fails. Run: ${install}`);
  working.add(command);
}

/** The tests' PATH with some programs of an npm project added, and none of its others. */
export function pathWith(folder, ...names) {
  const bin = tempFolder();
  for (const name of names) {
    const program = path.join(ROOT, folder, 'node_modules', '.bin', name);
    if (!fs.existsSync(program)) throw new Error(`${name} is missing. Run: npm ci, and npm run install:programs`);
    fs.symlinkSync(fs.realpathSync(program), path.join(bin, name));
  }
  return `${bin}${path.delimiter}${process.env.LOKI_TEST_PATH}`;
}

export const statuses = (ran) => Object.fromEntries((ran.tests ?? []).map((test) => [labelOf(test), test.status]));

export const crlf = (text) => text.replaceAll('\n', '\r\n');

/** `prepare` gets the project before the checkout is made. */
export async function site(files, { env, checks, prepare } = {}) {
  const p = project({ files, env, config: null });
  prepare?.(p);
  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(p.env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const repo = await Repo.find(p.repo);
  const commit = p.git('rev-parse', 'HEAD');
  const [work, cache, pidDir] = ["wörk (it's)", 'cache', 'register'].map((name) => path.join(p.root, name));
  const config = configSchema.parse({ checks, sandbox: 'required' });
  const settings = { base: commit, commands: {}, plannedCommands: {}, checks: config.checks };
  const guards = { sandbox: sandboxForChecks(repo, config, cache), mask: projectMask(repo.root, config.checks).text };
  const opened = await Checkout.open(
    { repo, work, cache, pidDir, ...guards },
    settings,
    { commit },
    new AbortController().signal,
  );
  const commands = await detectCommands(repo, commit);
  return { p, site: opened, commands, test: (command = commands.test, only = null) => opened.test(command, only) };
}

/** Settings for `checks` with which all Go tests share one build cache. Each would otherwise compile the standard library. */
export const SHARED_GO_CACHE = {
  env: [`GOCACHE=${process.env.LOKI_TEST_GOCACHE}`],
  writable: [process.env.LOKI_TEST_GOCACHE],
};
