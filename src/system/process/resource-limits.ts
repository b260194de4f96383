// Ends a command that would take the machine down. Nothing here needs root.
import fs from 'node:fs';
import os from 'node:os';
import { hasCode } from '../errors.ts';
import { findProgram } from '../files.ts';
import { type ProcessRow, processTable, readProc } from './table.ts';
import type { ProcessTree } from './tree.ts';

/** What one command may use, with all the processes that it starts. */
export interface ResourceLimits {
  memoryMb?: number | undefined;
  processes?: number | undefined;
}

interface Watched {
  tree: ProcessTree;
  limits: ResourceLimits;
  /** Called with the cause, worded to follow "the command". */
  onExceeded(cause: string): void;
  /** Runs a step. If it throws, the command fails with that error. */
  guarded(step: () => void): void;
}

const MB = 1024 * 1024;
const DEFAULT_PROCESSES = 1000;
const DEFAULT_SHARE_OF_MEMORY = 0.75;
/** The machine is about to run out when less than this share of its memory is free. */
const RESERVE = 0.04;
/** A command that uses less than this share of the memory is not blamed for a shortage. */
const LARGE_SHARE = 0.15;
/** The kernel's own limit counts threads, so it lies this far above the limit on processes. */
const THREADS_PER_PROCESS = 8;
const POLL_MS = process.platform === 'linux' ? 400 : 1500;
const MAX_POLL_MS = 2000;
const MAX_SHARE_OF_CPU = 0.01;

const totalMb = (): number => Math.min(os.totalmem(), process.constrainedMemory() || Infinity) / MB;

const watched = new Set<Watched>();
let timer: NodeJS.Timeout | undefined;

/** Watches a process tree until the returned function is called. One read of the process table serves all trees. */
export function watchResources(entry: Watched): () => void {
  watched.add(entry);
  timer ??= setTimeout(poll, POLL_MS);
  return () => {
    watched.delete(entry);
    if (watched.size > 0) return;
    clearTimeout(timer);
    timer = undefined;
  };
}

/** Reading the table of a machine with many processes is costly, so there it is read less often. */
function poll(): void {
  const before = process.cpuUsage();
  [...watched][0]?.guarded(inspect);
  const { user, system } = process.cpuUsage(before);
  const waitMs = Math.min(Math.max(POLL_MS, (user + system) / 1000 / MAX_SHARE_OF_CPU), MAX_POLL_MS);
  timer = watched.size > 0 ? setTimeout(poll, waitMs) : undefined;
}

function inspect(): void {
  const table = processTable();
  const usage = [...watched].map((entry) => {
    const members = entry.tree.members(table);
    return { entry, members, residentMb: sum(members.map(({ residentBytes }) => residentBytes)) / MB };
  });
  const largest = Math.max(...usage.map(({ residentMb }) => residentMb));
  for (const { entry, members, residentMb } of usage) {
    const { processes = DEFAULT_PROCESSES, memoryMb = Math.round(totalMb() * DEFAULT_SHARE_OF_MEMORY) } = entry.limits;
    if (members.length > processes) {
      entry.onExceeded(`had more than ${processes} processes at once (\`limits.processes\`)`);
    } else if (residentMb > memoryMb && proportionalMb(members) > memoryMb) {
      entry.onExceeded(`used more than ${memoryMb} MB of memory (\`limits.memoryMb\`)`);
    } else if (residentMb === largest && residentMb > totalMb() * LARGE_SHARE && isMemoryRunningOut()) {
      entry.onExceeded(`used ${Math.round(residentMb)} MB of memory, and the machine had no more`);
    }
  }
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** The memory of these processes, with shared pages counted once. It is slower to read than the resident size. */
function proportionalMb(members: readonly ProcessRow[]): number {
  const sizes = members.map(({ pid, residentBytes }) => {
    const kilobytes = /^Pss:\s+(\d+)/m.exec(readProc(`${pid}/smaps_rollup`))?.[1];
    return kilobytes ? Number(kilobytes) * 1024 : residentBytes;
  });
  return sum(sizes) / MB;
}

/** On macOS, free memory leaves out the caches, so it is always low and says nothing. */
const isMemoryRunningOut = (): boolean => process.platform === 'linux' && os.freemem() < os.totalmem() * RESERVE;

/**
 * A command prefix that makes the kernel stop a fork bomb, which is faster than any poll. It is empty if there is no
 * `prlimit`, and for root, who is exempt from that limit.
 */
export function kernelLimits({ processes = DEFAULT_PROCESSES }: ResourceLimits): string[] {
  const prlimit = process.platform === 'linux' && process.getuid?.() !== 0 && findProgram('prlimit');
  if (!prlimit) return [];
  // The limit is on all of the user's threads, so those that exist are added.
  const existing = Number(/\/(\d+)/.exec(readProc('loadavg'))?.[1] ?? Infinity);
  const current = Number(/^Max processes\s+(\d+)/m.exec(readProc('self/limits'))?.[1] ?? Infinity);
  const wanted = existing + (processes + DEFAULT_PROCESSES) * THREADS_PER_PROCESS;
  return wanted < current ? [prlimit, `--nproc=${wanted}`, '--'] : [];
}

/** If memory runs out between two polls, Linux then ends this process or its children, and not the user's editor. */
export function offerToOomKiller(pid: number): void {
  if (process.platform !== 'linux') return;
  try {
    fs.writeFileSync(`/proc/${pid}/oom_score_adj`, '1000');
  } catch (error) {
    // It has already ended, or it is a setuid program such as some builds of bubblewrap.
    if (!hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM', 'EROFS')) throw error;
  }
}
