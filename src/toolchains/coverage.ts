// Line coverage, from every toolchain's own measurement and from the reports that the tests write.
import path from 'node:path';
import { PROJECTS } from './index.ts';
import { languageOf } from './languages.ts';
import type { CoverageSupport, Variables } from './project.ts';
import type { Measure, Traces } from './shared/coverage/measure.ts';
import { reportMeasure } from './shared/coverage/reports.ts';

const SUPPORTED = PROJECTS.flatMap(({ coverage }) => coverage ?? []);

export const coverageSupportOf = (file: string): CoverageSupport | undefined =>
  SUPPORTED.find(({ sources }) => sources.test(file));

/** The variables that make the tests write their coverage in `folder`. */
export const coverageVariables = (folder: string): Variables =>
  Object.assign({ LOKI_COVERAGE: folder }, ...SUPPORTED.map(({ variables }) => variables?.(folder)));

export function measuresOf(traces: Traces): Measure[] {
  const own = SUPPORTED.flatMap(({ sources, read }) => (read ? { sources, ...read(traces) } : []));
  const mayHaveRunAsCopy = (file: string): boolean =>
    own.some(({ sources, ranBuiltCode }) => ranBuiltCode && sources.test(file));
  const facts = { languageOf: (file: string) => languageOf(file)?.id ?? path.extname(file), mayHaveRunAsCopy };
  return [...own.map(({ measure }) => measure), reportMeasure(traces, facts)];
}
