import { parseJson } from '../../../system/files.ts';
import type { TestCase } from '../test-case.ts';
import { cutShort, fileIn, type Runner, readReports } from './runner.ts';

/** A test without a status has started. One key may get several statuses: its parts, its set-up, its clean-up. */
type Event =
  | { event: 'begin' | 'end' }
  | { event: 'test'; key: string; file: string | null; path: string[]; status?: TestCase['status']; message?: string };

const WORST_FIRST = ['fail', 'skip', 'pass'];

/** What Loki's own listeners write from inside unittest, pytest and Mocha: one event a line, as it happens. */
export const events: Runner = {
  read: (testRun) => readReports(testRun, 'events', (text) => readEvents(text, testRun.folder)),
};

function readEvents(text: string, folder: string): TestCase[] {
  const unfinished = new Map<string, TestCase>();
  const finished = new Map<string, TestCase>();
  let hasEnded = false;
  for (const line of text.split('\n')) {
    const event = parseJson(line) as Event | undefined;
    if (event) hasEnded = event.event === 'end';
    if (event?.event !== 'test') continue;
    const { key, path, status, message = '' } = event;
    const file = fileIn(folder, event.file);
    const known = finished.get(key);
    if (!status) unfinished.set(key, cutShort(file, path));
    else if (!known || WORST_FIRST.indexOf(status) < WORST_FIRST.indexOf(known.status))
      finished.set(key, { file, path, status, message });
  }
  if (hasEnded) return [...finished.values()];
  const last = [...unfinished].findLast(([key]) => !finished.has(key));
  return [...finished.values(), last?.[1] ?? cutShort(null)];
}
