// Reads a run's diff from git, one file at a time, so that a large change stays quick.
import { parsePatch } from 'diff';
import type { CheckResult } from '../../core/checks/check.ts';
import type { FindingState } from '../../core/review/review.ts';
import { diffstatOf } from '../../core/run/diffstat.ts';
import { resultsAtTip, tipOf } from '../../core/run/state.ts';
import {
  type ChangedFile,
  type ChangesView,
  comparisonPointsOf,
  type FileView,
  type PlacedFinding,
  standingFindings,
} from '../../report/dashboard/changes.ts';
import { plainCode } from '../../report/plain.ts';
import { fileStats } from '../../system/git/diffstat.ts';
import { readablePatch } from '../../system/git/patch.ts';
import type { Repo } from '../../system/git/repo.ts';
import { projectMask } from '../../workspace/secrets/project-mask.ts';
import { finishedAttempt, known } from './details.ts';
import type { FollowedRun } from './follow.ts';

/** Gives a request's parameter by its name, or an empty text. */
export type Query = (name: string) => string;

interface Comparison {
  base: string;
  head: string;
  results: CheckResult[];
  findings: FindingState[];
}

/** More lines of context than a file that is shown can have. */
const WHOLE_FILE = '--unified=3000000';
/**
 * A file's lines are masked together, as only its first and last line give a private key away. The tab keeps a known
 * value of several lines from being replaced by a single label, which would shift the lines after it.
 */
const BETWEEN_LINES = '\n\t';

/** Compares either a task's `attempt` with its start, or the run's latest commit with the point that `since` names. */
function comparisonFor(followed: FollowedRun, query: Query): Comparison {
  const { state } = followed;
  if (query('task')) {
    const { onto, commit, results } = finishedAttempt(followed, query('task'), query('attempt'));
    return { base: onto, head: commit, results, findings: [] };
  }
  const since = query('since') || 'base';
  const point = known(
    comparisonPointsOf(state).find(({ id }) => id === since),
    followed,
    `revision or approval "${since}"`,
  );
  return { base: point.commit, head: tipOf(state), results: resultsAtTip(state), findings: standingFindings(state) };
}

export async function changesOf(followed: FollowedRun, query: Query): Promise<ChangesView> {
  const { base, head, results, ...rest } = comparisonFor(followed, query);
  const repo = await followed.repo();
  const [stats, before, after] = await Promise.all([fileStats(repo, base, head), repo.list(base), repo.list(head)]);
  const findings = await Promise.all(rest.findings.map((finding) => placed(repo, finding, head)));
  const strength = results.find(({ id }) => id === 'test-strength');
  const probes = new Map(strength?.probes?.map(({ file, ...lines }) => [file, lines]));
  const files = stats.map((stat): ChangedFile => {
    const [old, now] = [before.get(stat.from ?? stat.path), after.get(stat.path)];
    return {
      ...stat,
      change: stat.from ? 'renamed' : !old ? 'added' : now ? 'changed' : 'removed',
      version: [old, now].map((entry) => entry?.id.slice(0, 12)).join('..'),
      probes: probes.get(stat.path) ?? null,
      findings: findings.filter(({ file }) => file === stat.path),
    };
  });
  return {
    base,
    head,
    files,
    total: diffstatOf(stats).total,
    comparisonPoints: comparisonPointsOf(followed.state),
    findings: findings.filter(({ file }) => !stats.some(({ path }) => path === file)),
    strength: strength ? { status: strength.status, summary: strength.summary } : null,
  };
}

async function placed(repo: Repo, finding: FindingState, head: string): Promise<PlacedFinding> {
  const { id, severity, title, scenario, by, status, ruling, file, line, commit } = finding;
  const blobIn = async (tree: string): Promise<string | undefined> => (await repo.list(tree)).get(file ?? '')?.id;
  const isStale = commit === null || (await blobIn(commit)) !== (await blobIn(head));
  return { id, severity, title, scenario, by, status, ruling, file, line, isStale };
}

/** One file of a diff: `path`, which was called `from` if it was renamed. */
export async function fileOf(followed: FollowedRun, query: Query): Promise<FileView> {
  const { run, state } = followed;
  const { base, head } = comparisonFor(followed, query);
  const isWanted = (file: string): boolean => file === query('path') || file === query('from');
  const patch = await readablePatch(await followed.repo(), base, head, { isWanted, flags: [WHOLE_FILE] });
  known(patch || undefined, followed, `change to "${query('path')}"`);
  const mask = projectMask(run.root, state.manifest.config.checks, state.originalSpec.text);
  const lines = parsePatch(patch).flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  // A carriage return is shown only where it is not on every line, since only there can it be the change.
  const isMixed = lines.some((line) => !line.endsWith('\r') && !line.startsWith('\\'));
  const code = lines.map((line) => line.slice(1).replace(/\r$/, isMixed ? '␍' : ''));
  const masked = mask.text(code.join(BETWEEN_LINES)).split(BETWEEN_LINES);
  return {
    lines: lines.map((line, at) => line.charAt(0) + plainCode(masked[at] ?? '')),
    remark: lines.length > 0 ? null : whyNoLines(patch),
  };
}

function whyNoLines(patch: string): string {
  const size = /^\(a file of (.*), not shown\)$/m.exec(patch)?.[1];
  if (size) return `This file has ${size}, which is too large to show.`;
  if (/^Binary files /m.test(patch)) return 'This is a binary file.';
  const mode = /^new mode (\d+)$/m.exec(patch)?.[1];
  if (mode) return `Its mode is now ${mode}, and its lines are the same.`;
  return /^rename from /m.test(patch) ? 'Only its name has changed.' : 'This file is empty.';
}
