// Loki's side of the folder through which it sets the mutants' switches. kit/probes/mutants/README.md has the format.
import fs from 'node:fs';
import path from 'node:path';
import { removeFolder } from '../../system/files.ts';
import { readWithin } from '../../system/within.ts';
import type { TestCase } from '../../toolchains/shared/test-case.ts';
import type { Mutant } from './mutants.ts';

/** What the switches and the trials of one test run logged. */
export interface TrialLog {
  killed: Set<number>;
  survived: Set<number>;
  /** The mutants that were reached where no trial could judge them, with the test files. An unknown file is ''. */
  untried: Map<number, Set<string>>;
  constants: Map<number, string>;
  /** The trials that have started and not ended. Id 0 stands for a run with every switch off. */
  unfinished: Trial[];
  hadTrials: boolean;
}

export interface Trial {
  ids: number[];
  limitMs: number;
  /** Its line in the log. */
  index: number;
}

const POLL_MS = 1000;

export class Switchboard {
  constructor(readonly folder: string) {}

  /** Prepares a run with the switches `on`, or one in which the test runner may try `todo` until the deadline. */
  async reset(on: readonly Mutant[], todo: readonly Mutant[] = [], deadline = 0): Promise<void> {
    await this.remove();
    fs.mkdirSync(this.folder);
    this.write(
      'on',
      on.map(({ id, constant = '' }) => `${id}\t${constant}`),
    );
    this.write('todo', [Math.round(deadline), ...todo.map(({ id }) => id)]);
  }

  /** Tells a trial script which tests it may use. */
  listTests(tests: readonly TestCase[]): void {
    this.write(
      'tests',
      tests.map(({ file, path: titles }) => `${file ?? ''}\t${titles.at(-1) ?? ''}`),
    );
  }

  /** Tests can write to the folder, so a link that one has put there is not followed. */
  private write(name: string, lines: readonly unknown[]): void {
    const file = path.join(this.folder, name);
    fs.rmSync(file, { force: true, recursive: true });
    fs.writeFileSync(file, lines.map((line) => `${line}\n`).join(''), { flag: 'wx' });
  }

  remove(): Promise<void> {
    return removeFolder(this.folder);
  }

  read(): TrialLog {
    const log: TrialLog = {
      killed: new Set(),
      survived: new Set(),
      untried: new Map(),
      constants: new Map(),
      unfinished: [],
      hadTrials: false,
    };
    const lines = (readWithin(this.folder, 'log') ?? '').split('\n').slice(0, -1);
    for (const [index, line] of lines.entries()) {
      const [event, listed = '', detail = ''] = line.split('\t');
      const ids = listed.split(' ').map(Number);
      if (event === 'trying') log.unfinished.push({ ids, limitMs: Number(detail), index });
      if (event === 'tried') {
        const at = log.unfinished.findLastIndex((trial) => trial.ids.join(' ') === listed);
        if (at >= 0) log.unfinished.splice(at, 1);
      }
      log.hadTrials ||= event === 'trying';
      for (const id of ids) {
        if (event === 'killed' || event === 'survived') log[event].add(id);
        if (event === 'ran') log.untried.set(id, (log.untried.get(id) ?? new Set<string>()).add(detail));
        if (event === 'settled') log.untried.delete(id);
        if (event === 'constant') log.constants.set(id, detail);
      }
    }
    return log;
  }

  /** Runs the tests, and ends them if one trial overruns its limit. That trial is returned as `hung`. */
  async watch<T>(run: (giveUp: AbortSignal) => Promise<T>): Promise<{ result: T; hung: Trial | undefined }> {
    const giveUp = new AbortController();
    const firstSeen = new Map<number, number>();
    let hung: Trial | undefined;
    const poll = setInterval(() => {
      const { unfinished } = this.read();
      for (const { index } of unfinished) if (!firstSeen.has(index)) firstSeen.set(index, Date.now());
      hung ??= unfinished.find(({ index, limitMs }) => Date.now() - (firstSeen.get(index) ?? 0) > limitMs);
      if (hung) giveUp.abort();
    }, POLL_MS);
    const result = await run(giveUp.signal).finally(() => clearInterval(poll));
    return { result, hung };
  }
}
