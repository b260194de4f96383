// Reads the XML reports that Maven's Surefire and Failsafe plugins leave in each module.

import fs from 'node:fs';
import path from 'node:path';
import { toText } from '../../system/text-file.ts';
import { parseJunit } from '../shared/runners/junit.ts';
import { filesBelow, isCopyOfCommitted } from '../shared/runners/report-files.ts';
import { cutShort, type Runner, type TestRun, unreadable } from '../shared/runners/runner.ts';
import type { TestCase } from '../shared/test-case.ts';
import { classesIn, testLocator } from './test-names.ts';

const REPORT = /^(?:(.*)\/)?[^/]+\/(?:surefire|failsafe)-reports\/TEST-[^/]+\.xml$/;

/** The classes that Surefire runs by default. `-Dtest` would make it run any other class too. */
const USUAL_TEST_CLASS = /^Test|(Tests?|TestCase)$/;

/** These plugins would object to the code that Loki adds for a probe, or reformat it, before any test has run. */
const WITHOUT_LINTERS = [
  ...['checkstyle', 'pmd', 'cpd', 'spotbugs', 'enforcer', 'animal.sniffer', 'forbiddenapis', 'modernizer', 'jacoco'],
  ...['spotless.check', 'spotless.apply', 'formatter', 'fmt', 'impsort', 'spring-javaformat', 'rat', 'license'],
]
  .map((plugin) => `-D${plugin}.skip=true`)
  .concat('-Dmaven.compiler.failOnWarning=false');

/** Maven does not test the modules that come after one with a failing test. */
const skippedModules = (output: string): boolean =>
  /There (are|was|were) .*test failures?/.test(output) && /^\[INFO] .* SKIPPED$/m.test(output);

const usesMaven = ({ committed }: TestRun): boolean =>
  [...committed.keys()].some((file) => path.basename(file) === 'pom.xml');

export const maven: Runner = {
  prepare(testRun): Record<string, string> {
    if (!usesMaven(testRun)) return {};
    // Maven never removes a report, so one from an earlier run would pass for a result of this run.
    for (const file of reportFiles(testRun)) fs.rmSync(path.join(testRun.folder, file));
    const options = [
      ...narrowingOptions(testRun),
      ...(testRun.env.LOKI_SKIPS_LINTERS ? WITHOUT_LINTERS : []),
      ...(isRetry(testRun) ? ['-Dmaven.test.failure.ignore=true'] : []),
    ];
    return options.length > 0 ? { MAVEN_OPTS: [testRun.env.MAVEN_OPTS ?? '', ...options].join(' ').trim() } : {};
  },
  // Failures are ignored only in a second try. Maven then exits with 0, even if a test has crashed its JVM.
  wasRefused: skippedModules,
  read(testRun) {
    if (!usesMaven(testRun)) return null;
    const files = reportFiles(testRun);
    const locate = testLocator(testRun.committed.keys());
    const tests = files.flatMap((file) => takeReport(testRun.folder, file, locate));
    if (isRetry(testRun) && !tests.some(({ status }) => status === 'fail')) return [...tests, cutShort(null)];
    return files.length > 0 ? tests : null;
  },
};

const isRetry = ({ refusal }: TestRun): boolean => refusal !== null && skippedModules(refusal);

function narrowingOptions({ only }: TestRun): string[] {
  const classes = classesIn(only);
  if (!classes?.every((name) => USUAL_TEST_CLASS.test(name))) return [];
  // The star takes in nested classes. Most modules have none of these tests, which must not fail them.
  const patterns = classes.map((name) => `${name}*`).join(',');
  return [`-Dtest=${patterns}`, '-DfailIfNoTests=false', '-Dsurefire.failIfNoSpecifiedTests=false'];
}

/** A committed report, or a copy of one, is a test's data and no result. */
function reportFiles({ folder, committed }: TestRun): string[] {
  return filesBelow(folder, '')
    .filter((file) => REPORT.test(file) && !committed.has(file))
    .filter((file) => !isCopyOfCommitted(fs.readFileSync(path.join(folder, file)), committed));
}

/** The report is removed, so that it is not read a second time for `checks.junit`. */
function takeReport(folder: string, report: string, locate: ReturnType<typeof testLocator>): TestCase[] {
  const tests = parseJunit(toText(fs.readFileSync(path.join(folder, report))));
  fs.rmSync(path.join(folder, report));
  if ('fault' in tests) return [unreadable(report, tests.fault)];
  const module = REPORT.exec(report)?.[1] ?? '';
  const reportedClass = path.basename(report, '.xml').replace('TEST-', '');
  return tests.map((test) => {
    const [className = '', method = ''] = test.path.length > 1 ? test.path.slice(-2) : [reportedClass, ...test.path];
    const located = locate({ module, className, method });
    if (located.file) return { ...test, ...located };
    // Some versions of Surefire give a class's `@DisplayName` in place of its name.
    const byReport = /^[\w$]+(\.[\w$]+)+$/.test(className)
      ? null
      : locate({ module, className: reportedClass, method });
    return { ...test, ...(byReport ?? located) };
  });
}
