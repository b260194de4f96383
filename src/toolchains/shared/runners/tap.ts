// Reads the Test Anything Protocol (testanything.org) from what a test command prints.
import type { Listing } from '../../../system/git/repo.ts';
import type { TestCase } from '../test-case.ts';
import { cutShort } from './runner.ts';

const VERSION = /^TAP version \d+$/;
const PLAN = /^1\.\.(\d+)(?:\s*#.*)?$/;
const POINT = /^(not )?ok(?: \d+)?(?: -)?(?: (.*))?$/;
const BAIL_OUT = /^Bail out!/;
const DIRECTIVE = /(?:^|\s)#\s*(?:(skip|todo)|time=)[\s\S]*/i;
const MAX_LINE = 2000;
const MAX_MESSAGE = 4000;
const MAX_POINTS = 500_000;

/** A stream of TAP, or a subtest within one. */
interface Level {
  tests: TestCase[];
  points: number;
  planned?: number;
}

/** Takes a command's stdout line by line. A command may print several streams, with any other text around them. */
export class TapReader {
  private readonly finished: TestCase[] = [];
  /** The open stream, and then its open subtests. */
  private levels: Level[] = [];
  private hasVersion = false;
  private isTap = false;
  private points = 0;
  /** tape prints each test's title as a comment, and then one point for each of its assertions. */
  private heading: { title: string; test?: TestCase } | undefined;
  private last: TestCase | undefined;
  /** The line that will end the open block of YAML. */
  private yamlEnd: string | undefined;

  constructor(private readonly committed: Listing) {}

  add(printed: string): void {
    const line = printed.slice(0, MAX_LINE).trimEnd();
    if (this.readsAsYaml(line) || this.points > MAX_POINTS) return;
    const [, indent = '', text = ''] = /^((?: {4})*)(.*)$/.exec(line) ?? [];
    const depth = indent.length / 4;
    const [point, plan] = [POINT.exec(text), PLAN.exec(text)];
    if (VERSION.test(line) || (depth === 0 && plan && this.levels[0]?.planned !== undefined)) this.endStream();
    if (VERSION.test(line)) this.hasVersion = true;
    else if (point) this.addPoint(depth, Boolean(point[1]), point[2] ?? '');
    else if (plan) this.levelAt(depth).planned = Number(plan[1]);
    else if (BAIL_OUT.test(text)) this.levelAt(0).tests.push({ ...cutShort(null), message: text });
    else if (line.startsWith('# ')) this.addComment(line.slice(2));
  }

  /** Null if the command printed no TAP. */
  end(): TestCase[] | null {
    this.endStream();
    return this.isTap ? this.finished.map((test) => this.withFile(test)) : null;
  }

  /** A block of YAML describes the point before it, and may quote anything. */
  private readsAsYaml(line: string): boolean {
    const { last } = this;
    if (this.yamlEnd === undefined) {
      if (last && /^ +---$/.test(line)) this.yamlEnd = line.replace('---', '...');
      else if (line) this.last = undefined;
      return this.yamlEnd !== undefined;
    }
    if (line === this.yamlEnd) this.yamlEnd = undefined;
    else if (last?.status === 'fail' && last.message.length < MAX_MESSAGE) last.message += `${line.trim()}\n`;
    return true;
  }

  private levelAt(depth: number): Level {
    while (this.levels.length <= depth) this.levels.push({ tests: [], points: 0 });
    return this.levels[depth] as Level;
  }

  private addComment(title: string): void {
    const usesHeadings = this.heading !== undefined || (this.hasVersion && !this.levels[0]?.points);
    if (!usesHeadings || /^Subtest\b/.test(title)) return;
    const skipped = /^SKIP (.+)/.exec(title)?.[1];
    if (skipped) this.levelAt(0).tests.push({ file: null, path: [skipped], status: 'skip', message: '' });
    this.heading = { title };
  }

  private addPoint(depth: number, isFailure: boolean, description: string): void {
    const level = this.levelAt(depth);
    const inner = this.levels.splice(depth + 1).flatMap(({ tests }) => tests);
    const title = description.replace(DIRECTIVE, '').replace(/\\([#\\])/g, '$1') || 'unnamed';
    const status = DIRECTIVE.exec(description)?.[1] ? 'skip' : isFailure ? 'fail' : 'pass';
    const test: TestCase = { file: null, path: [title], status, message: '' };
    level.points++;
    this.points++;
    this.last = test;
    for (const one of inner) level.tests.push(Object.assign(one, { path: [title, ...one.path] }));
    if (inner.length > 0) {
      // The point that ends a subtest only repeats its results, unless it fails for a reason of its own.
      if (status === 'fail' && !inner.some((one) => one.status === 'fail')) level.tests.push(test);
    } else if (depth === 0 && this.heading) this.addAssertion(this.heading, level, title, status);
    else level.tests.push(test);
  }

  private addAssertion(
    heading: { title: string; test?: TestCase },
    level: Level,
    description: string,
    status: TestCase['status'],
  ): void {
    const test = heading.test ?? { file: null, path: [heading.title], status, message: '' };
    if (!heading.test) level.tests.push(test);
    if (status === 'fail' || test.status === 'skip') test.status = status;
    if (status === 'fail' && test.message.length < MAX_MESSAGE) test.message += `${description}\n`;
    heading.test = test;
    this.last = status === 'fail' ? test : undefined;
  }

  /** Without a version or a plan, a line that starts with "ok" is only some program's message. */
  private endStream(): void {
    const [stream] = this.levels;
    if (this.hasVersion || (stream?.planned !== undefined && stream.points > 0)) {
      this.isTap = true;
      for (const test of this.levels.flatMap(({ tests }) => tests)) this.finished.push(test);
      if (stream?.planned === undefined || stream.planned !== stream.points) this.finished.push(cutShort(null));
    }
    this.levels = [];
    this.hasVersion = false;
    this.heading = undefined;
  }

  /** node-tap makes each file a subtest, with the file's path as its title. */
  private withFile(test: TestCase): TestCase {
    const [first = '', ...rest] = test.path;
    const file = first.replace(/^\.\//, '');
    return this.committed.has(file) ? { ...test, file, path: rest } : test;
  }
}
