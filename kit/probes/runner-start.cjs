// Records how a test runner was started, for src/toolchains/shared/runners/starts.ts to read.
// A probe in another language runs this file as a program, with the record on stdin.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

/** Each process of a test command inherits the name of the folder of reports. */
function processesFromProc(reports) {
  const pids = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    const read = (name) => fs.readFileSync(`/proc/${pid}/${name}`, 'utf8');
    try {
      if (!read('environ').includes(path.basename(reports))) return [];
      const parent = Number(/^PPid:\s*(\d+)/m.exec(read('status'))[1]);
      return [{ pid: Number(pid), parent, words: read('cmdline').split('\0') }];
    } catch (error) {
      // The process has ended, or belongs to someone else.
      if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes(error.code)) return [];
      throw error;
    }
  });
}

/** Loki starts each command in a process group of its own. Null where a sandbox does not let `ps` run. */
function processesFromPs() {
  const {
    stdout,
    status,
    pid: ownPs,
  } = spawnSync('ps', ['-Aww', '-o', 'pid=,ppid=,pgid=,args='], { encoding: 'utf8' });
  if (status !== 0) return null;
  const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/));
  const ownGroup = rows.find(([pid]) => Number(pid) === process.pid)?.[2];
  return rows
    .filter(([pid, , group]) => group === ownGroup && Number(pid) !== ownPs)
    .map(([pid, parent, , ...words]) => ({ pid: Number(pid), parent: Number(parent), words }));
}

function write(reports, start) {
  const all = process.platform === 'linux' ? processesFromProc(reports) : processesFromPs();
  const processes = all?.filter(({ pid }) => pid !== process.pid || pid === start.pid) ?? null;
  fs.writeFileSync(path.join(reports, `start-${start.pid}`), `${JSON.stringify({ ...start, processes })}\n`);
}

/** Call it before the arguments or the environment are edited. By default the runner is this Node process. */
function recordStart(runner, words = [process.execPath, ...process.execArgv, ...process.argv.slice(1)]) {
  const { probe } = require('./probe.cjs');
  if (!probe.recorder) return;
  const { pid, ppid: parent, env } = process;
  write(probe.reports, { runner, words, folder: process.cwd(), env, pid, parent, ms: Date.now() });
}

if (require.main === module) write(process.argv[2], JSON.parse(fs.readFileSync(0, 'utf8')));

module.exports = { recordStart };
