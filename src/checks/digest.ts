import { stripVTControlCharacters } from 'node:util';
import { clip } from '../core/text.ts';
import { PROJECTS } from '../toolchains/index.ts';
import { labelOf, type TestCase } from '../toolchains/shared/test-case.ts';

/** A line that is blank, or only underlines the one above it. */
const WITHOUT_WORDS = /^[\s^~|-]*$/;
const NOISE = [WITHOUT_WORDS, ...PROJECTS.flatMap(({ noise }) => noise ?? [])];
const TELLING = /error|fail|cannot|not found|panic|exception|expected|✖|×/i;
const MAX_LINES = 16;

const usefulLines = (text: string): string[] =>
  stripVTControlCharacters(text)
    .split(/\r?\n/)
    .filter((line) => !NOISE.some((pattern) => pattern.test(line)))
    .map((line) => clip(line.trimEnd(), 200));

/** The few lines of a command's output that say what went wrong, and how many errors it names. */
export function digestOutput(output: string): { text: string; errors: number } {
  const lines = usefulLines(output);
  const errors = lines.filter((line) => TELLING.test(line)).length;
  if (lines.length <= MAX_LINES) return { text: lines.join('\n'), errors };
  const isNearError = (index: number): boolean => [0, 1, -1].some((step) => TELLING.test(lines[index + step] ?? ''));
  const ending = lines.length - 4;
  const telling = lines.filter((_, index) => index < ending && isNearError(index)).slice(0, MAX_LINES - 4);
  const shown = telling.length > 0 ? [...telling, '…', ...lines.slice(ending)] : lines.slice(-MAX_LINES);
  return { text: shown.join('\n'), errors };
}

export function digestFailure(test: TestCase): string {
  const lines = usefulLines(test.message).slice(0, 8);
  return `${labelOf(test)} fails${lines.length > 0 ? `: ${clip(lines.join('\n'), 500)}` : '.'}`;
}
