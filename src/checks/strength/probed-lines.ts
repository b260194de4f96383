// Each changed line's result, for showing beside the diff.
import type { ProbedFile } from '../../core/checks/check.ts';
import { unique } from '../../core/text.ts';
import type { Mutant } from './mutants.ts';
import type { Undoing } from './undoing.ts';
import { whyUnnoticed } from './unproven.ts';

export type ProbeResult = 'noticed' | 'unnoticed' | 'unprobed';

interface Probe {
  file: string;
  line: number;
  result: ProbeResult;
  why?: string;
}

/** If `areTestsMissing`, a test that could not run might have noticed what the others did not. */
export function resultOfMutant({ outcome }: Mutant, areTestsMissing: boolean): ProbeResult {
  if (outcome === 'killed') return 'noticed';
  return !areTestsMissing && (outcome === 'survived' || outcome === 'unreached') ? 'unnoticed' : 'unprobed';
}

function probeOfMutant(mutant: Mutant, areTestsMissing: boolean): Probe {
  const result = resultOfMutant(mutant, areTestsMissing);
  return {
    file: mutant.source.file,
    line: mutant.line,
    result,
    ...(result === 'unnoticed' && { why: whyUnnoticed(mutant) }),
  };
}

/** A hunk is undone whole, so its result stands at its first line. */
function probesOfUndoing({ changed, hunk, outcome }: Undoing): Probe[] {
  const result = outcome === 'killed' ? 'noticed' : outcome === 'survived' ? 'unnoticed' : 'unprobed';
  return (hunk ? [hunk] : changed.hunks).map(({ now: [first] }) => ({
    ...{ file: changed.file, line: first + 1, result },
    why: 'every test still passes when this change is undone',
  }));
}

/** A line with several probes has the worst of their results. */
export function probedFiles(
  mutants: readonly Mutant[],
  undoings: readonly Undoing[],
  areTestsMissing: boolean,
  mask: (text: string) => string,
): ProbedFile[] {
  const probes = [
    ...mutants.map((mutant) => probeOfMutant(mutant, areTestsMissing)),
    ...undoings.flatMap(probesOfUndoing),
  ];
  return unique(probes.map(({ file }) => file)).map((file) => {
    const own = probes.filter((probe) => probe.file === file);
    const taken = new Set<number>();
    const take = (wanted: ProbeResult): Probe[] =>
      own.filter(({ line, result }) => result === wanted && !taken.has(line) && taken.add(line));
    const unnoticed = take('unnoticed').map(({ line, why = '' }) => ({ line, why: mask(why) }));
    const unprobed = take('unprobed').map(({ line }) => line);
    return { file, unnoticed, unprobed, noticed: take('noticed').map(({ line }) => line) };
  });
}
