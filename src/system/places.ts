import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { sha256 } from './files.ts';

/** Where Loki keeps what must not live in a repository. */
export function lokiHome(): string {
  const { LOKI_HOME, XDG_STATE_HOME } = process.env;
  return path.resolve(LOKI_HOME || path.join(XDG_STATE_HOME || path.join(os.homedir(), '.local', 'state'), 'loki'));
}

/** A file or folder that ships with Loki. The bundle and the source lie at different depths below it. */
export function shipped(...parts: string[]): string {
  let folder = path.dirname(fileURLToPath(import.meta.url));
  while (!fs.existsSync(path.join(folder, 'kit', 'playbooks'))) {
    if (folder === path.dirname(folder)) throw new Error("Loki's kit folder is missing. Install Loki again.");
    folder = path.dirname(folder);
  }
  return path.join(folder, ...parts);
}

export const runsFolder = (root: string): string => path.join(root, '.loki', 'runs');

const projectHome = (root: string): string => path.join(lokiHome(), 'projects', sha256(root).slice(0, 12));

export const cacheFolder = (root: string): string => path.join(projectHome(root), 'cache');

export const launchLock = (root: string): string => path.join(projectHome(root), 'launch.lock');

export interface RunPlaces {
  folder: string;
  journal: string;
  lock: string;
  inbox: string;
  logs: string;
  receipt: string;
  /** The end of the journal's chain, kept where a change to the repository cannot reach. */
  anchor: string;
  /** Worktrees and other scratch space. Empty once the run has ended. */
  work: string;
  /** Where the run's living processes are noted. */
  register: string;
}

export function runPlaces(root: string, run: string): RunPlaces {
  const folder = path.join(runsFolder(root), run);
  return {
    folder,
    journal: path.join(folder, 'journal.jsonl'),
    lock: path.join(folder, 'lock'),
    inbox: path.join(folder, 'inbox'),
    logs: path.join(folder, 'logs'),
    receipt: path.join(folder, 'receipt.json'),
    anchor: path.join(projectHome(root), 'anchors', run),
    work: path.join(projectHome(root), 'work', run),
    register: path.join(projectHome(root), 'work', run, 'processes'),
  };
}
