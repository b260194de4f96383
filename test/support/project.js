import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { listFolder } from '../../src/system/files.ts';
import { processRow } from '../../src/system/process/table.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const LOKI = path.join(ROOT, 'dist', 'loki.js');
export const AGENT = path.join(ROOT, 'test', 'support', 'agent.mjs');

export function tempFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'loki-test-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A question that takes long to ask, such as one that starts Loki, is asked less often. It would slow what it waits for. */
export async function until(what, holds) {
  for (const end = Date.now() + 200_000; Date.now() < end; ) {
    const asked = Date.now();
    if (await holds()) return;
    await sleep(25 + Date.now() - asked);
  }
  throw new Error(`Gave up waiting until ${what}.`);
}

/** A running Loki removes folders at any moment. `find` fails on one that vanishes; here it counts as empty. */
export const pathsIn = (folder) => listFolder(folder).map((name) => path.join(folder, name));

export const isAlive = (pid) => processRow(pid) !== undefined;

/** Asserts a command's exit code, showing its output if that is wrong, and returns its JSON. */
export function exits(result, code) {
  expect(result.code, `${result.stdout}\n${result.stderr}`).toBe(code);
  return result.json;
}

/**
 * A real repository under a home of its own, with `files` committed on main. `script` is for the scripted
 * agent (agent.mjs), and `config` is merged into loki.yaml; `config: null` writes none.
 */
export function project({
  files = {},
  script = {},
  config = {},
  env: extraEnv = {},
  commit = true,
  name = 'repo',
} = {}) {
  const root = tempFolder();
  const [repo, home, scriptFile] = [name, 'home', 'script.json'].map((part) => path.join(root, part));
  const env = {
    PATH: process.env.LOKI_TEST_PATH,
    HOME: home,
    LANG: 'C.UTF-8',
    npm_config_offline: 'true',
    ...extraEnv,
  };
  const sh = (program, ...args) =>
    execFileSync(program, args, { cwd: repo, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  const git = (...args) => sh('git', ...args);

  /** Null deletes a file. */
  function write(entries) {
    for (const [file, content] of Object.entries(entries)) {
      const place = path.resolve(repo, file);
      fs.mkdirSync(path.dirname(place), { recursive: true });
      if (content === null) fs.rmSync(place, { force: true });
      else fs.writeFileSync(place, content);
    }
  }

  function commitAll(entries, message = 'Change') {
    write(entries);
    git('add', '--all');
    git('commit', '--quiet', '--allow-empty', '--message', message);
    return git('rev-parse', 'HEAD');
  }

  /** Starts a program. The promise of its result also carries the process, as `child`. */
  function start(program, args, options = {}) {
    const child = spawn(program, args, {
      cwd: repo,
      stdio: ['ignore', 'pipe', 'pipe'],
      ...options,
      env: { ...env, ...options.env },
    });
    const out = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (chunk) => {
        out[stream] += chunk;
      });
    }
    const done = new Promise((resolve) => child.on('close', (code, signal) => resolve(code ?? signal))).then(
      (code) => ({
        code,
        ...out,
        get json() {
          return args.includes('--json') ? JSON.parse(out.stdout) : undefined;
        },
      }),
    );
    onTestFinished(() => child.kill() && done);
    return Object.assign(done, { child });
  }
  const loki = (...args) => start(process.execPath, [LOKI, ...args]);

  const read = (file) => fs.readFileSync(path.resolve(repo, file), 'utf8');
  const jsonLines = (file) =>
    fs.existsSync(file)
      ? read(file)
          .split('\n')
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : [];
  const agentLog = () => jsonLines(path.join(root, 'calls.jsonl'));
  const runFolder = () => pathsIn(path.join(repo, '.loki/runs')).at(-1);
  const journal = () => (runFolder() ? jsonLines(path.join(runFolder(), 'journal.jsonl')) : []);
  const setScript = (moves) => fs.writeFileSync(scriptFile, JSON.stringify(moves));

  fs.mkdirSync(repo, { recursive: true });
  setScript(script);
  write({ [path.join(home, '.gitconfig')]: '[user]\nname = dev\nemail = dev@example.invalid\n' });
  const settings = { agents: [{ type: 'command', run: ['node', AGENT, scriptFile] }], sandbox: 'off', ...config };
  write({ ...(config && { 'loki.yaml': JSON.stringify(settings) }), ...files });
  if (commit) {
    git('init', '--quiet', '--initial-branch', 'main');
    commitAll({}, 'Start');
  }

  return {
    ...{ root, repo, home, env, sh, git, write, read, start, loki, setScript, agentLog, runFolder },
    commit: commitAll,
    build: (...flags) => loki('start', 'spec.md', '--yes', '--json', ...flags),
    /** Commits `change` on a branch, and runs `loki verify` on it. */
    verify(change, ...flags) {
      git('checkout', '--quiet', '-B', 'change');
      commitAll(change);
      return loki('verify', '--base', 'main', '--json', ...flags);
    },
    calls: (step, task) =>
      agentLog().filter((e) => e.event === 'start' && (!step || e.step === step) && (!task || e.task === task)),
    events: (type) => journal().filter((e) => !type || e.type === type),
    receipt: () => JSON.parse(read(path.join(runFolder(), 'receipt.json'))),
    /** The folders in which runs keep their worktrees and their calls' results. */
    workFolders: () => pathsIn(path.join(home, 'loki-work')).flatMap(pathsIn),
    /** What runs have left of their worktrees. Ask only when no run is at work. */
    leftovers: () => sh('find', home, '-path', '*/loki-work/*/*', '-prune').split('\n').filter(Boolean),
    /** Lets an agent that waits for this name go on. */
    release: (signal) => fs.writeFileSync(path.join(root, signal), ''),
    /** Waits until an agent has touched this name, and returns its pid. */
    async reached(signal) {
      const file = path.join(root, signal);
      await until(`an agent reaches ${signal}`, () => fs.existsSync(file) && read(file) !== '');
      return Number(read(file));
    },
  };
}

/** One check of a receipt, or of the JSON of `loki verify`. */
export const fact = (receipt, id) => receipt.facts.find((check) => check.id === id);
