// V8's own coverage, which every Node process writes under NODE_V8_COVERAGE. It counts offsets in the text that V8 ran.
import fs from 'node:fs';
import path from 'node:path';
import { isTestFile } from '../../core/checks/file-roles.ts';
import { listFolder, parseJson } from '../../system/files.ts';
import { readWithin } from '../../system/within.ts';
import type { CoverageSupport } from '../project.ts';
import { type Measure, readEach, type Traces } from '../shared/coverage/measure.ts';
import { fileIn } from '../shared/runners/runner.ts';

const RUNS_AS_WRITTEN = /\.([cm]?js|jsx)$/;

interface Range {
  startOffset: number;
  endOffset: number;
  count: number;
}

interface Script {
  url: string;
  functions: { ranges: Range[] }[];
}

/** For each file of the checkout, the ranges of each time that it was loaded. The first range is the whole script. */
type Loads = ReadonlyMap<string, Range[][]>;

export const coverage: CoverageSupport = {
  sources: /\.([cm]?[jt]s|[jt]sx)$/,
  variables: (folder) => ({ NODE_V8_COVERAGE: path.join(folder, 'v8') }),
  read(traces) {
    const loads = loadsOf(traces);
    return { measure: v8Measure(traces, loads), ranBuiltCode: ranBuiltCode(traces, loads) };
  },
  remedy:
    'For Vitest, install @vitest/coverage-v8 and add `--coverage --coverage.reporter=lcov`; for other compiled JavaScript, use `c8 --reporter=lcov` with source maps.',
};

/** Whether Node ran what a build wrote, which may be a copy of any source. */
const ranBuiltCode = ({ committed }: Traces, loads: Loads): boolean =>
  [...loads.keys()].some((file) => !committed.has(file));

function v8Measure({ checkout, folder, committed }: Traces, loads: Loads): Measure {
  const texts = new Map([...loads.keys()].map((file) => [file, readWithin(checkout, file) ?? '']));
  const ranAsWritten = (file: string): boolean =>
    committed.has(file) && (loads.get(file) ?? []).every((ranges) => shiftOf(ranges, texts.get(file) ?? '') !== null);
  // Where anything was compiled, a file that V8 did not see may still have run, as a copy.
  const seesAll =
    !listFolder(folder).includes('transforms') &&
    [...loads.keys()].some(isTestFile) &&
    [...loads.keys()].every(ranAsWritten);

  return (target) => {
    const own = loads.get(target.file);
    const text = texts.get(target.file) ?? '';
    if (!target.isParsed) return null;
    if (!own) return seesAll && RUNS_AS_WRITTEN.test(target.file) ? readEach(target, () => false) : null;
    if (!ranAsWritten(target.file) || text.replaceAll('\r', '') !== target.text.replaceAll('\r', '')) return null;
    const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
    return readEach(target, ({ line, column }) =>
      own.some((ranges) => countAt(ranges, (starts[line - 1] ?? 0) + column - (shiftOf(ranges, text) ?? 0)) > 0),
    );
  };
}

function loadsOf({ checkout, folder }: Traces): Loads {
  const loads = new Map<string, Range[][]>();
  for (const name of listFolder(path.join(folder, 'v8'))) {
    // A process that is killed while it writes leaves half a file, and then has shown nothing.
    const report = parseJson(readWithin(folder, path.join('v8', name)) ?? '') as { result?: Script[] } | undefined;
    for (const { url, functions } of report?.result ?? []) {
      const file = /^(file:\/\/)?\//.test(url) ? fileIn(checkout, url) : null;
      if (!file || /^\.\.\/|(^|\/)(node_modules|\.yarn)\/|\.pnp\./.test(file)) continue;
      loads.set(file, [...(loads.get(file) ?? []), functions.flatMap(({ ranges }) => ranges)]);
    }
  }
  // A script that a test or a tool wrote for a moment is no build's.
  return new Map([...loads].filter(([file]) => fs.existsSync(path.join(checkout, file))));
}

/** 1 if Node dropped a byte order mark. Null if it ran a text of another length, whose offsets mean nothing here. */
function shiftOf([whole]: Range[], text: string): number | null {
  const shift = whole?.startOffset === 0 ? text.length - whole.endOffset : null;
  return shift === 0 || (shift === 1 && text.startsWith('\uFEFF')) ? shift : null;
}

/** Ranges nest, and the innermost one counts. */
function countAt(ranges: readonly Range[], offset: number): number {
  const width = ({ startOffset, endOffset }: Range): number => endOffset - startOffset;
  const around = ranges.filter(({ startOffset, endOffset }) => startOffset <= offset && offset < endOffset);
  return around.sort((a, b) => width(b) - width(a)).at(-1)?.count ?? 0;
}
