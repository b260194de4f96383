import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { hasCode } from './errors.ts';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** When it started. With the pid, this tells a process from a later one that reuses the number. */
  started: string;
  /** Its environment as one string, read on demand. */
  environment(): string;
}

/** The living processes; zombies are left out. */
export function processTable(): ProcessRow[] {
  if (process.platform !== 'linux') return tableFromPs();
  return fs.readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? (rowFromProc(Number(name)) ?? []) : []));
}

export function processRow(pid: number): ProcessRow | undefined {
  return process.platform === 'linux' ? rowFromProc(pid) : tableFromPs().find((row) => row.pid === pid);
}

function readProc(file: string): string {
  try {
    return fs.readFileSync(`/proc/${file}`, 'latin1');
  } catch (error) {
    // It has ended, or belongs to another user.
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return '';
    throw error;
  }
}

let boot: string | undefined;

function rowFromProc(pid: number): ProcessRow | undefined {
  const stat = readProc(`${pid}/stat`);
  const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!stat || state === 'Z' || state === 'X') return undefined;
  boot ??= readProc('sys/kernel/random/boot_id').trim();
  const environment = (): string => readProc(`${pid}/environ`);
  return { pid, parent: Number(parent), group: Number(group), started: `${boot}/${rest[16]}`, environment };
}

function tableFromPs(): ProcessRow[] {
  const columns = 'pid=,ppid=,pgid=,stat=,lstart=,command=';
  const options = { encoding: 'utf8', maxBuffer: 2 ** 28, env: { LC_ALL: 'C' } } as const;
  return execFileSync('/bin/ps', ['-axEww', '-o', columns], options)
    .split('\n')
    .flatMap((line) => {
      const [, pid, parent, group, state, started = '', rest = ''] =
        /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(.{24})\s(.*)$/.exec(line) ?? [];
      if (!state || state.startsWith('Z')) return [];
      return [{ pid: Number(pid), parent: Number(parent), group: Number(group), started, environment: () => rest }];
    });
}
