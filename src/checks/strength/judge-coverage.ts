import type { CheckOutput, Gap } from '../../core/checks/check.ts';
import { count, listSome, unique } from '../../core/text.ts';
import type { Reading } from '../../toolchains/shared/coverage/reports.ts';

export interface Measured {
  file: string;
  lines: { line: number; reading: Reading }[];
}

/** It fails only if the share would fall short even with every unmeasured line run, and passes only with none unmeasured. */
export function judgeCoverage(files: readonly Measured[], wanted: number): CheckOutput {
  const all = files.flatMap(({ lines }) => lines).filter(({ reading }) => reading !== 'inert');
  const [ran = 0, unknown = 0] = ['ran', 'unknown'].map((one) => all.filter(({ reading }) => reading === one).length);
  if (all.length === 0) return NOTHING_TO_RUN;
  const having = (one: Reading): Measured[] =>
    files.filter(({ lines }) => lines.some(({ reading }) => reading === one));
  const changed = count(all.length, 'changed line');
  const share = `the tests run ${ran} of ${changed} (${Math.floor((ran * 100) / all.length)}%)`;
  const missed = having('missed').map(({ file, lines }) => `${file}:${rangesOf(lines)}`);
  const isShort = (ran + unknown) * 100 < wanted * all.length;
  return {
    summary: unknown > 0 ? `${unknown} of ${changed} could not be measured` : share,
    problems: isShort
      ? missed.map(
          (place) => `No test runs ${place}. Add tests that do: \`checks.coverage\` asks for ${wanted}%, and ${share}.`,
        )
      : [],
    gaps: unknown > 0 ? [unmeasured(having('unknown').map(({ file }) => file))] : [],
    notes: !isShort && missed.length > 0 ? [`No test runs ${listSome(missed, 20)}.`] : [],
  };
}

const NOTHING_TO_RUN: CheckOutput = { summary: 'no executable line is new or changed', applies: false };

/** A range goes on across lines that do not count. */
function rangesOf(lines: Measured['lines']): string {
  const counted = lines.filter(({ reading }) => reading !== 'inert');
  const isMissed = (index: number): boolean => counted[index]?.reading === 'missed';
  const firsts = counted.filter((_, index) => isMissed(index) && !isMissed(index - 1));
  const lasts = counted.filter((_, index) => isMissed(index) && !isMissed(index + 1));
  return listSome(
    firsts.map(({ line }, index) => unique([line, lasts[index]?.line]).join('-')),
    40,
  );
}

const unmeasured = (files: readonly string[]): Gap => ({
  id: 'coverage-unmeasured',
  reason: `Loki cannot tell which lines of ${listSome(files, 10)} the tests run.`,
  remedy:
    'For code that Loki cannot parse, make `commands.test` write an LCOV or Cobertura report, such as lcov.info or coverage.xml.',
});
