import fs from 'node:fs';
import path from 'node:path';
import type { Checker } from '../../core/checks/check.ts';
import { isTestFile } from '../../core/checks/file-roles.ts';
import { LokiError } from '../../core/errors.ts';
import { leavesRepository, matcher } from '../../core/paths.ts';
import { unique } from '../../core/text.ts';
import { typedInFolder } from './start-folder.ts';

const INTERPRETER = /^(node|tsx|bun|deno|sh|bash|zsh|python[\d.]*|ruby|perl|php)$/;
const WRAPPER = /^(\w+=.*|env|exec|time|timeout|npx|uv|poetry|run|\d+[smh]?)$/;
const INLINE_PROGRAM = /^(-[cemp]|--eval|--print)$/;
const RUNS_TESTS = /(?<=\S\s+|--)test\b(?!\s+[-!])|\b(jest|vitest|mocha|pytest|unittest)\b/;

/** The file that one simple command starts, if it starts one. */
function scriptOf(command: string): string | null {
  const words = (command.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^["']|["']$/g, ''));
  const [program = '', ...args] = words.slice(words.findIndex((word) => !WRAPPER.test(word)));
  if (!INTERPRETER.test(path.basename(program))) return program.includes('/') ? program : null;
  const script = args.find((word) => INLINE_PROGRAM.test(word) || /^[^-].*\.\w+$|^\.?\w*\//.test(word));
  return script && !INLINE_PROGRAM.test(script) ? script : null;
}

/**
 * Decides which files a loop's agent may not change. The checker's own scripts are always locked. Without `--lock`, so
 * are the project's check settings and, if the checker runs tests, the test files. The command and the locks were typed
 * in `folder`, and `files` lists the last commit.
 */
export function contractFor(
  command: string,
  asked: string[] | undefined,
  files: readonly string[],
  folder: string,
): Checker {
  if (folder !== '.' && !files.some((file) => file.startsWith(`${folder}/`)))
    throw new LokiError(
      `The checker would run in ${folder}, which is not in your last commit.`,
      'Commit that folder, or start Loki in another.',
    );
  const [first, ...others] = command
    .split(/[;&|()\n]+/)
    .filter((part) => part.trim())
    .map(scriptOf);
  const isThere = (script: string): boolean =>
    path.isAbsolute(script) ? fs.existsSync(script) : files.some(matcher([path.join(folder, script)]));
  // The first script must exist, or the agent could write its own checker. A later one may be built by an earlier
  // command.
  if (first && !/[$~]/.test(first) && !isThere(first)) {
    throw new LokiError(
      `The checker's ${path.isAbsolute(first) ? first : path.join(folder, first)} is not in your last commit.`,
      'Commit it, or give its path from the folder that you are in.',
    );
  }
  const names = [first, ...others].flatMap((script) =>
    script && !path.isAbsolute(script) ? path.normalize(script) : [],
  );
  // After a `cd`, a script's folder is unknown, so lock every file whose path ends in its name.
  const endsInName = (file: string): boolean => names.some((name) => `/${file}`.endsWith(`/${name}`));
  const scripts = [
    ...names.map((name) => path.join(folder, name)),
    ...(/\bcd\b/.test(command) ? files.filter(endsInName) : []),
  ];
  const tests = RUNS_TESTS.test(command) ? files.filter(isTestFile) : [];
  const locks = asked?.map((typed) => lockFromRoot(typed, folder, files));
  return { command, locked: unique([...scripts, ...(locks ?? tests)]), locksRules: !asked };
}

/** Resolves a `--lock` path from the user's folder, or from the root if it matches files only from there. */
function lockFromRoot(typed: string, folder: string, files: readonly string[]): string {
  const isFromRoot = !typedInFolder(typed, folder, files) && files.some(matcher([typed]));
  const lock = isFromRoot || /^[/~]/.test(typed) ? typed : path.join(folder, typed);
  if (!leavesRepository(lock)) return lock;
  throw new LokiError(`--lock ${typed} is not inside the repository.`, 'Give paths from the folder that you are in.');
}
