// Reads what kit/probes/python/loki_coverage.py wrote.
import path from 'node:path';
import { parseJson } from '../../system/files.ts';
import { readWithin } from '../../system/within.ts';
import type { CoverageSupport } from '../project.ts';
import { type Measure, readEach, type Traces } from '../shared/coverage/measure.ts';

interface TraceEvent {
  /** `loaded`: some file of the checkout ran. `copy`: an installed copy of `file` did. `displaced`: tracing was cut off. */
  event: 'line' | 'loaded' | 'copy' | 'displaced';
  file?: string;
  line?: number;
}

export const coverage: CoverageSupport = {
  sources: /\.py$/,
  indentationMatters: true,
  read: (traces) => ({ measure: pythonMeasure(traces) }),
  remedy:
    'For Python, install the project as editable; if the tests run under coverage.py, add `--cov-report=xml` or `coverage xml`.',
};

function pythonMeasure({ checkout, folder }: Traces): Measure {
  const lines = new Set((readWithin(folder, 'python') ?? '').split('\n'));
  const events = [...lines].flatMap((line) => (parseJson(line) as TraceEvent | undefined) ?? []);
  return (target) => {
    if (!target.isParsed || !target.file.endsWith('.py') || !events.some(({ event }) => event === 'loaded'))
      return null;
    const own = events.filter(({ file }) => file === path.join(checkout, target.file));
    const ran = new Set(own.map(({ line }) => line));
    const isPartial = events.some(({ event }) => event === 'displaced') || own.some(({ event }) => event === 'copy');
    const readings = readEach(target, ({ statement }) => statement.lines.some((line) => ran.has(line)));
    return readings.map((reading) => (isPartial && reading === 'missed' ? 'unknown' : reading));
  };
}
