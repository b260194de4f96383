// What the benchmark on history records of a receipt, and how it prints those records.
import { stripVTControlCharacters } from 'node:util';

const STEPS = ['setup', 'build', 'types', 'lint', 'tests'];
const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|astro|pyi?|go|rs|java|kt|groovy|scala|[ch](pp)?|cc|cs|rb|php|swift|sh)$/;

/** Tests are code too. This is decided here, so that every version of Loki is measured on the same two sets. */
export const changesCode = (files) => files.some((file) => SOURCE.test(file));

export function readReceipt({ headline, failures, gaps, facts }) {
  const fact = (id) => facts.find((each) => each.id === id);
  const commands = STEPS.map((step) => [step, fact(step)?.commands?.[0]?.command]);
  return {
    headline,
    failures,
    problems: facts.flatMap(({ id, problems }) => problems.map((text) => ({ fact: id, text }))),
    gaps,
    notes: facts.flatMap(({ id, notes }) => notes.map((text) => ({ fact: id, text }))),
    summaries: Object.fromEntries(facts.map(({ id, status, summary }) => [id, `${status}: ${summary}`])),
    lines: fact('test-strength')?.lines ?? null,
    commands: Object.fromEntries(commands.filter(([, command]) => command)),
  };
}

function countEach(names) {
  const counts = new Map();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => `${count} ${name}`).join(', ');
}

const gapKinds = (records) => countEach(records.flatMap(({ gaps }) => gaps.map(({ id }) => id.split(':')[0])));

/** A commit's subject and a command's output are other people's text. */
export const printable = (text) => stripVTControlCharacters(text).replace(/[^\P{Cc}\n]/gu, ' ');

export function describeCommit(record) {
  const { commit, subject, headline, cpu, bare, ratio, lines, problems, error } = record;
  const cost = ratio === null ? 'no bare run' : `${ratio.toFixed(1)} times the bare ${bare.cpu.toFixed(1)} s`;
  const details = [
    record.changesCode ? 'code' : 'no code',
    `${cpu.toFixed(1)} s of CPU${record.isWarm ? '' : ' (cold)'}, ${cost}`,
    bare?.failed.length > 0 && `failed in the bare run: ${bare.failed.join(', ')}`,
    lines && `${lines.probed} of ${lines.eligible} lines probed, ${lines.unnoticed} unnoticed`,
    record.gaps.length > 0 && `gaps: ${gapKinds([record])}`,
    problems.length > 0 && `problems: ${countEach(problems.map(({ fact }) => fact))}`,
    error,
  ];
  const title = `${commit.slice(0, 8)}  ${headline.padEnd(18)}  ${subject.slice(0, 80)}`;
  return printable(`${title}\n          ${details.filter(Boolean).join('; ')}`);
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function describeCost(name, records) {
  const ratios = records.map(({ ratio }) => ratio).filter((ratio) => ratio !== null);
  if (ratios.length === 0) return `${name}: ${records.length}, and no CPU ratio`;
  const figures = `median ${median(ratios).toFixed(2)}, maximum ${Math.max(...ratios).toFixed(2)}`;
  return `${name}: ${records.length}. CPU ratio of ${ratios.length}: ${figures}`;
}

export function summarize(records) {
  const total = (key) => records.reduce((sum, { lines }) => sum + (lines?.[key] ?? 0), 0);
  const [withCode, withoutCode] = [true, false].map((kind) => records.filter((each) => each.changesCode === kind));
  return [
    `Verdicts: ${countEach(records.map(({ headline }) => headline))}`,
    `Gaps: ${gapKinds(records) || 'none'}`,
    records.some(({ lines }) => lines) &&
      `Lines: ${total('probed')} of ${total('eligible')} probed, ${total('unnoticed')} unnoticed`,
    describeCost('Commits that change code', withCode),
    describeCost('Commits that change no code', withoutCode),
  ]
    .filter(Boolean)
    .join('\n');
}
