// Reads the profiles of `go test -coverprofile`, in which kit/probes/go.cjs has put paths for the names of packages.
import path from 'node:path';
import { readWithin } from '../../system/within.ts';
import type { CoverageSupport } from '../project.ts';
import { type Measure, readEach, type Traces } from '../shared/coverage/measure.ts';

export const coverage: CoverageSupport = {
  sources: /\.go$/,
  read: (traces) => ({ measure: goMeasure(traces) }),
  remedy: 'For Go, start `go test` by that name, from the PATH.',
};

function goMeasure({ checkout, folder }: Traces): Measure {
  const blocks = [...(readWithin(folder, 'go') ?? '').matchAll(/^(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ (\d+)$/gm)];
  return (target) => {
    if (!target.isParsed || !target.file.endsWith('.go') || blocks.length === 0) return null;
    const lines = target.text.split('\n');
    const place = path.join(checkout, target.file);
    const ran = blocks
      .filter((block) => block[1] === place && block[6] !== '0')
      .map((block) => block.slice(2, 6).map(Number));
    return readEach(target, ({ statement: { line, column } }) => {
      // Go counts columns in bytes, from 1.
      const byte = Buffer.byteLength(lines[line - 1]?.slice(0, column) ?? '') + 1;
      return ran.some(
        ([firstLine = 0, firstByte = 0, lastLine = 0, endByte = 0]) =>
          (line - firstLine || byte - firstByte) >= 0 && (line - lastLine || byte - endByte) < 0,
      );
    });
  };
}
