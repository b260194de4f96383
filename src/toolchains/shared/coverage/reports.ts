// LCOV and Cobertura reports that this run of the tests wrote.

import fs from 'node:fs';
import path from 'node:path';
import { isManifest } from '../../../core/checks/file-roles.ts';
import { toText } from '../../../system/text-file.ts';
import { filesBelow, isCopyOfCommitted } from '../runners/report-files.ts';
import { fileIn } from '../runners/runner.ts';
import { parseCobertura, parseLcov } from './formats.ts';
import { type Measure, readEach, type Traces } from './measure.ts';

const USUAL_PLACE = /\.(info|lcov)$|(^|\/)lcov[^/]*\.(dat|txt)$|(cov|cobertura).*\.xml$/i;

interface FileFacts {
  /** Any name that is the same for the files of one language. */
  languageOf(file: string): string;
  /** The tests ran what a build wrote, so a report may not show that this source ran. */
  mayHaveRunAsCopy(file: string): boolean;
}

export function reportMeasure(traces: Traces, { languageOf, mayHaveRunAsCopy }: FileFacts): Measure {
  const reported = hitsByFile(traces);
  const projects = new Set([...traces.committed.keys()].filter(isManifest).map(path.posix.dirname));
  const groupOf = (file: string): string =>
    `${languageOf(file)} ${foldersAbove(file).find((one) => projects.has(one))}`;
  const groups = new Set([...reported.keys()].map(groupOf));

  return (target) => {
    const hits = reported.get(target.file);
    if (mayHaveRunAsCopy(target.file) && ![...(hits?.values() ?? [])].some(Boolean)) return null;
    // Most tools list only the files that were loaded.
    if (!hits) return groups.has(groupOf(target.file)) ? readEach(target, () => false) : null;
    // Lines that the file does not have are those of its compiled form.
    const length = target.text.split('\n').length;
    if ([...hits.keys()].some((line) => line > length)) return null;
    return target.spots.map(({ line, statement }) => {
      const listed = [line, ...statement.lines].find((one) => hits.has(one));
      if (listed === undefined) return target.isParsed ? 'missed' : 'inert';
      return hits.get(listed) ? 'ran' : 'missed';
    });
  };
}

function hitsByFile(traces: Traces): Map<string, Map<number, number>> {
  const reported = new Map<string, Map<number, number>>();
  for (const { report, text } of freshReports(traces)) {
    for (const { names, hits } of /\.xml$/i.test(report) ? parseCobertura(text) : parseLcov(text)) {
      // A relative name starts from where the tool ran, which is somewhere above its report.
      const file = foldersAbove(report)
        .flatMap((folder) => names.map((name) => (/^(\/|file:\/\/\/)/.test(name) ? name : path.join(folder, name))))
        .map((name) => fileIn(traces.checkout, name) ?? '')
        .find((name) => traces.committed.has(name));
      if (!file) continue;
      const sums = reported.get(file) ?? new Map<number, number>();
      for (const [line, count] of hits) sums.set(line, (sums.get(line) ?? 0) + count);
      reported.set(file, sums);
    }
  }
  return reported;
}

/** The probes' folder `reports` is laid out like the checkout. */
function freshReports({ checkout, folder, committed, sinceMs }: Traces): { report: string; text: string }[] {
  const asked = filesBelow(folder, '').filter((file) => file.startsWith('reports/'));
  const places = [
    ...asked.map((file) => ({ report: path.relative('reports', file), place: path.join(folder, file) })),
    ...filesBelow(checkout, '').map((report) => ({ report, place: path.join(checkout, report) })),
  ];
  return places.flatMap(({ report, place }) => {
    if (!USUAL_PLACE.test(report) || committed.has(report) || fs.statSync(place).ctimeMs < sinceMs) return [];
    const content = fs.readFileSync(place);
    return isCopyOfCommitted(content, committed) ? [] : { report, text: toText(content) };
  });
}

/** The nearest first, and `.` last. */
function foldersAbove(file: string): string[] {
  const folder = path.posix.dirname(file);
  return folder === '.' ? [folder] : [folder, ...foldersAbove(folder)];
}
