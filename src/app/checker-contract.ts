import fs from 'node:fs';
import path from 'node:path';
import type { Checker } from '../core/check.ts';
import { LokiError } from '../core/errors.ts';
import { isTestFile } from '../core/file-roles.ts';
import { matcher } from '../core/paths.ts';
import { unique } from '../core/text.ts';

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

/** The checker's own scripts are always locked. Unless the user names the locks, so are the project's rules and a test run's tests. */
export function contractFor(command: string, asked: string[] | undefined, files: readonly string[]): Checker {
  const [first, ...others] = command
    .split(/[;&|()\n]+/)
    .filter((part) => part.trim())
    .map(scriptOf);
  const isThere = (script: string): boolean =>
    path.isAbsolute(script) ? fs.existsSync(script) : files.some(matcher([script]));
  // A later command may start what an earlier one builds. If the first is missing, the agent would write its own checker.
  if (first && !/[$~]/.test(first) && !isThere(first)) {
    throw new LokiError(
      `The checker's ${first} is not in your last commit.`,
      "Commit it, or give its path from the repository's root.",
    );
  }
  const names = [first, ...others].flatMap((script) =>
    script && !path.isAbsolute(script) ? path.normalize(script) : [],
  );
  // After a `cd`, the name is only the end of the path.
  const scripts = [
    ...names,
    ...files.filter((file) => names.some((name) => file.endsWith(`/${name}`) && /\bcd\b/.test(command))),
  ];
  const tests = RUNS_TESTS.test(command) ? files.filter(isTestFile) : [];
  return { command, locked: unique([...scripts, ...(asked ?? tests)]), locksRules: !asked };
}
