import { parseJson } from '../../system/files.ts';
import { listOf, tableOf } from '../shared/project-files.ts';
import { fileIn, type Runner, readReports } from '../shared/runners/runner.ts';
import type { TestCase } from '../shared/test-case.ts';
import { locateInModules } from './runner.ts';

/** `PACKAGE::TARGET$MODULE::TEST`. A test that was tried again has the number of the try at its end. */
const TEST_NAME = /^(.+?)::(.+?)\$(.+?)(?:#\d+)?$/;

/** cargo-nextest, which the stand-in for `cargo` asks for JSON. Its tests get the names that `cargo test` gives them. */
export const nextest: Runner = {
  read: (testRun) => readReports(testRun, 'nextest', (text) => readNextestReport(text, testRun.folder)),
};

export function readNextestReport(text: string, root: string): TestCase[] {
  const [packages, ...events] = text.split('\n').map(parseJson);
  const tests = new Map<string, TestCase>();
  for (const { type, event, name, stdout } of events.map(tableOf)) {
    const [, owner, target, test] = (type === 'test' && TEST_NAME.exec(String(name))) || [];
    const key = [owner, target, test].join(' ');
    if (!test || (event === 'started' && tests.has(key))) continue;
    const { file, titles } = locateInModules(test, sourceOf(packages, owner, target));
    // An ignored test is said to start, and may get no other event.
    const status = event === 'ok' ? 'pass' : event === 'started' || event === 'ignored' ? 'skip' : 'fail';
    tests.set(key, { file: fileIn(root, file), path: titles, status, message: String(stdout ?? '').trim() });
  }
  return [...tests].sort(([a], [b]) => a.localeCompare(b, 'en')).map(([, test]) => test);
}

function sourceOf(packages: unknown, owner: unknown, target: unknown): string | undefined {
  const named = (list: unknown, name: unknown) => tableOf(listOf(list).find((item) => tableOf(item).name === name));
  const source = named(named(packages, owner).targets, target).src_path;
  return typeof source === 'string' ? source : undefined;
}
