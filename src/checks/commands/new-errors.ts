// Tells which errors of a type checker or a linter are new, where the base has errors too.
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Gap } from '../../core/checks/check.ts';
import { count, oneLine, unique } from '../../core/text.ts';
import { takeFirst } from '../../toolchains/shared/lists.ts';
import type { CommandResult } from '../../workspace/command-result.ts';
import type { CheckContext } from '../context.ts';

const MAX_SHOWN = 10;
const FILE_NAME = /[\w@./-]+\.\w+/g;
/** The label of a lesser severity: `note:`, `[WARNING]`, `warning TS1`, or ESLint's `warning` in a column. */
const LESSER_SEVERITY = /^[\W\d]*(warning|note|info|information|hint)([:\]]|\s\s| [a-z]+\d+:)/i;
/** ESLint lists these under a line that holds only the file. */
const UNDER_FILE = /^\d+:\d+\s/;
/** rustc and ruff give the place on a line of its own, under the message. */
const UNDER_MESSAGE = /^-->\s/;

interface ReportedError {
  file: string;
  text: string;
  /** Its words without the file and without any number, as lines move. */
  message: string;
}

/** Puts an error's place and message on one line. `heading` is the last line that held only a file. */
function withItsContext(line: string, heading: string, previous: string | undefined): string {
  if (UNDER_FILE.test(line)) return `${heading}:${line}`;
  return UNDER_MESSAGE.test(line) ? `${previous} ${line}` : line;
}

/** A tool puts the severity first, or right after the place. The same word further on is part of the message. */
const isLesser = (line: string, file: string): boolean =>
  [line, line.slice(line.indexOf(file) + file.length)].some((text) => LESSER_SEVERITY.test(text));

/** The lines of a tool's output that say something about one of the project's files. */
function errorsIn(output: string, isOwnFile: (name: string) => boolean): ReportedError[] {
  const lines = stripVTControlCharacters(output)
    .split('\n')
    .map((line) => line.trim());
  let heading = '';
  return lines.flatMap((line, at) => {
    const whole = withItsContext(line, heading, lines[at - 1]);
    const file = oneLine(whole, 1000).match(FILE_NAME)?.find(isOwnFile);
    if (file === line) heading = line;
    if (!file || file === line || isLesser(whole, file)) return [];
    const message = whole.replaceAll(file, '').replace(/[\d\s]+/g, ' ');
    return { file: file.replace(/^\.\//, ''), text: oneLine(whole, 200), message };
  });
}

/** What `now` reports and `before` does not. An error that has only moved to another line or file is not new. */
export function newErrors(before: string, now: string, files: readonly string[]): ReportedError[] {
  const names = new Set(files.map((file) => path.basename(file)));
  const [old = [], reported = []] = [before, now].map((output) =>
    errorsIn(output, (name) => names.has(path.basename(name))),
  );
  // The first pass pairs errors within a file, so that the second pairs only those that moved.
  return reported
    .filter(({ file, message }) => !takeFirst(old, (one) => one.file === file && one.message === message))
    .filter(({ message }) => !takeFirst(old, (one) => one.message === message));
}

/**
 * This is a gap and no failure. A command that is red on the base may lack something here, such as a package's types,
 * and each new use of that is an error which no builder can fix.
 */
export async function newErrorsGap(
  context: CheckContext,
  name: 'types' | 'lint',
  before: CommandResult,
  now: CommandResult,
): Promise<Gap[]> {
  const { repo, trees } = context;
  const [old, head] = await Promise.all([repo.list(trees.onto), repo.list(trees.head)]);
  const errors = newErrors(before.output, now.output, [...old.keys(), ...head.keys()]);
  if (errors.length === 0) return [];
  const more = errors.length > MAX_SHOWN ? [`And ${errors.length - MAX_SHOWN} more.`] : [];
  const lead = `\`${now.command}\` reports ${count(errors.length, 'error')} that it does not report on the base:`;
  const reason = [lead, ...errors.slice(0, MAX_SHOWN).map(({ text }) => text), ...more].join('\n');
  const mendIn = unique(errors.map(({ file }) => file)).filter((file) => head.has(file));
  return [{ id: `${name}-new-errors`, reason, remedy: "Fix these. The base's own errors can stay.", mendIn }];
}
