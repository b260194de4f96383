// Throwaway repositories for the benchmark, and the measuring of a command in one.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const shipped = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));
export const LOKI = ['node', shipped('dist/loki.js')];
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'loki-bench-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

/** A repository with these files committed, under a home of its own. With `script`, it has the scripted agent. */
export function sandpit(files, script, config = {}) {
  const root = fs.mkdtempSync(path.join(scratch, 'pit-'));
  const [cwd, scriptFile] = [path.join(root, 'repo'), path.join(root, 'script.json')];
  const PATH = [path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter);
  const env = { PATH, HOME: root, LANG: 'C.UTF-8', npm_config_offline: 'true', npm_config_update_notifier: 'false' };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid', ...args], {
      cwd,
      env,
      encoding: 'utf8',
    });
  function write(entries) {
    for (const [file, text] of Object.entries(entries)) {
      fs.mkdirSync(path.dirname(path.resolve(cwd, file)), { recursive: true });
      if (text === null) fs.rmSync(path.resolve(cwd, file));
      else fs.writeFileSync(path.resolve(cwd, file), text);
    }
  }
  function commit(entries) {
    write(entries);
    git('add', '--all');
    git('commit', '--quiet', '--allow-empty', '--message', 'Change');
  }

  /** Seconds of wall time and of CPU, the latter with all of the command's children. */
  function time(argv, codes = [0]) {
    const timed = 'TIMEFORMAT="%R %U %S"; time "$@" >../output 2>&1';
    const { status, stderr } = spawnSync('bash', ['-c', timed, 'bash', ...argv], { cwd, env, encoding: 'utf8' });
    if (codes && !codes.includes(status))
      throw new Error(
        `${argv.join(' ')} exited ${status}:\n${fs.readFileSync(path.join(root, 'output'), 'utf8').slice(-3000)}`,
      );
    const [wall, user, system] = stderr.trim().split(' ').map(Number);
    return { wall, cpu: user + system, status };
  }

  /** A whole run, with the peak memory of Loki's own process in megabytes. */
  function build(...flags) {
    const note = path.join(root, 'memory');
    const hook = `import fs from 'node:fs'; process.on('exit', () => fs.writeFileSync(${JSON.stringify(note)}, String(process.resourceUsage().maxRSS)));`;
    const timed = time(
      [
        'node',
        '--import',
        `data:text/javascript,${encodeURIComponent(hook)}`,
        LOKI[1],
        'start',
        'spec.md',
        '--yes',
        ...flags,
      ],
      [0, 1],
    );
    const prompts = fs.readFileSync(`${scriptFile}.calls`, 'utf8').trim().split('\n').map(Number);
    return { ...timed, megabytes: Number(fs.readFileSync(note, 'utf8')) / 1024, prompts };
  }

  const agents = [{ type: 'command', run: ['node', shipped('bench/agent.mjs'), scriptFile] }];
  fs.mkdirSync(cwd);
  git('init', '--quiet', '--initial-branch', 'main');
  if (script)
    write({ [scriptFile]: JSON.stringify(script), 'loki.yaml': JSON.stringify({ agents, sandbox: 'off', ...config }) });
  commit(files);
  return {
    root,
    cwd,
    git,
    write,
    commit,
    time,
    build,
    cpuOf: (argv, times = 9) => median(Array.from({ length: times }, () => time(argv).cpu)),
  };
}
