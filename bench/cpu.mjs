// Measures the CPU time of a command with a cgroup. `time` misses the processes in a sandbox, and those that are killed.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const REMEDY =
  'The benchmark needs Linux 5.14 or later, and a cgroup (version 2) that it can write in. Run it as root, or after ' +
  '`systemd-run --user --scope --property=Delegate=yes`.';

/** Makes an empty cgroup below the one that this process is in. */
function makeGroup() {
  try {
    const mount = /^\S+ (\S+) cgroup2 /m.exec(fs.readFileSync('/proc/self/mounts', 'utf8'))?.[1];
    const own = /^0::(.*)$/m.exec(fs.readFileSync('/proc/self/cgroup', 'utf8'))?.[1];
    if (!mount || !own) throw new Error('no cgroup2 file system is mounted');
    const group = path.join(mount, own, `loki-bench-${randomUUID()}`);
    fs.mkdirSync(group);
    return group;
  } catch (error) {
    throw new Error(`CPU time cannot be measured: ${error.message}. ${REMEDY}`);
  }
}

/** Ends what the command left running, such as a build daemon. The group holds no other process. */
async function removeGroup(group) {
  fs.writeFileSync(path.join(group, 'cgroup.kill'), '1');
  while (fs.readFileSync(path.join(group, 'cgroup.events'), 'utf8').includes('populated 1')) await sleep(20);
  fs.rmdirSync(group);
}

export const checkCpuCanBeMeasured = () => fs.rmdirSync(makeGroup());

/** Runs a command. `cpu` and `wall` are in seconds, and `status` is null if `signal` ended it. */
export async function measure(argv, { cwd, env, signal }) {
  const group = makeGroup();
  const started = performance.now();
  const joinAndRun = ['-c', 'echo $$ >"$0/cgroup.procs" && exec "$@"', group, ...argv];
  const child = spawn('/bin/sh', joinAndRun, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const streams = Promise.all([text(child.stdout), text(child.stderr)]);
  const stop = () => child.kill('SIGKILL');
  signal.addEventListener('abort', stop);
  let ending;
  try {
    const [status] = await once(child, 'exit');
    const microseconds = /^usage_usec (\d+)$/m.exec(fs.readFileSync(path.join(group, 'cpu.stat'), 'utf8'))[1];
    ending = { status, cpu: microseconds / 1e6, wall: Math.round(performance.now() - started) / 1000 };
  } finally {
    signal.removeEventListener('abort', stop);
    await removeGroup(group);
  }
  const [stdout, stderr] = await streams;
  return { ...ending, stdout, stderr };
}
