// Writes the shell line that starts a test script's runners directly.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { shellQuote, unique } from '../../core/text.ts';
import { isWithin } from '../../system/sandbox/layout.ts';
import { withoutOwnCoverage } from '../../toolchains/shared/runners/own-coverage.ts';
import type { Environment, TestRun } from '../../toolchains/shared/runners/runner.ts';
import { type RunnerStart, readStarts } from '../../toolchains/shared/runners/starts.ts';
import { type Built, hadCompany, wroteFiles } from './other-steps.ts';

const HEADING = '# The test runners of ';

/** Shells set these by themselves. Make's name pipes that are closed by now. */
const TRANSIENT = /^(_|PWD|OLDPWD|SHLVL|MAKEFLAGS|MFLAGS|NODE_CHANNEL_\w+)$/;

/** Linux takes at most 128 KiB in one argument. */
const MAX_BYTES = 100_000;

/** The script that a runner command stands for, which is what people may be shown. Null for any other command. */
export function scriptBehind(command: string): string | null {
  return command.startsWith(HEADING) ? JSON.parse(command.slice(HEADING.length, command.indexOf('\n'))) : null;
}

/**
 * Null if starting the runners would not be the same as running the script. `testRun.env` is what the script was
 * given.
 */
export function runnerCommandOf(script: string, testRun: TestRun, built: Built): string | null {
  const { folder, reports } = testRun;
  const starts = readStarts(reports) ?? [];
  const lines = starts.map(withoutOwnCoverage).map((start) => start && startLine(start, testRun));
  if (lines.length === 0 || lines.includes(null)) return null;
  if (starts.some((start) => hadCompany(folder, start, starts)) || wroteFiles(folder, built, starts)) return null;
  const steps = lines.map((line) => `(${line}) || loki_code=$?`);
  const command = [HEADING + JSON.stringify(script), 'loki_root=$PWD loki_code=0', ...steps, 'exit $loki_code'].join(
    '\n',
  );
  return Buffer.byteLength(command) < MAX_BYTES ? command : null;
}

function startLine(start: RunnerStart, { folder, env }: TestRun): string | null {
  // The private home and the caches lie beside the checkout, and their names begin with its own.
  const portable = (text: string): string =>
    text
      .split(folder)
      .map((part) => part && shellQuote(part))
      .join('"$loki_root"') || "''";
  const isScratch = (place: string): boolean =>
    !place.startsWith(folder) && [env.TMPDIR ?? os.tmpdir(), '/tmp'].some((scratch) => isWithin(place, scratch));
  const isName = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name) && !TRANSIENT.test(name);
  const removed = Object.keys(env).filter((name) => isName(name) && env[name] !== undefined && !(name in start.env));
  const set = Object.entries(start.env).filter(([name, value]) => isName(name) && value !== env[name]);
  // What the script put in a temporary folder is gone by the next run. A package manager's own files there are not needed.
  const values = set.flatMap(([name, value]) => (/^(PATH$|npm_|BERRY_)/.test(name) ? [] : value));
  const places = [start.folder, ...start.words, ...values].map((word) => word.replace(/^--?[\w.-]+=/, ''));
  if (places.some((place) => isScratch(place) && !fs.existsSync(place.split(path.delimiter)[0] ?? ''))) return null;
  // Such a program was read from stdin.
  if (start.words.at(-1) === '-') return null;

  const assignments = set.map(([name, value]) => {
    const extended = name === 'PATH' ? [...addedFolders(value, env), env.PATH].join(path.delimiter) : value;
    // Loki's own part of these differs from run to run.
    const given = /^(\w*PATH|NODE_OPTIONS)$/.test(name) && env[name];
    const parts = given ? extended.split(given) : [extended];
    return `export ${name}=${parts.map(portable).join(`"$${name}"`)}`;
  });
  return [
    `cd ${portable(start.folder)}`,
    ...removed.map((name) => `unset ${name}`),
    ...assignments,
    `exec ${start.words.map(portable).join(' ')}`,
  ].join(' && ');
}

function addedFolders(value: string, env: Environment): string[] {
  const given = new Set(env.PATH?.split(path.delimiter));
  return unique(value.split(path.delimiter)).filter((folder) => !given.has(folder));
}
