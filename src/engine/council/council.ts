import { firstFailure } from '../../core/checks/check.ts';
import { isComponent } from '../../core/checks/file-roles.ts';
import type { Panel, Phase } from '../../core/config/playbook.ts';
import { matcher } from '../../core/paths.ts';
import { isSmallChange, lastReviewed } from '../../core/review/effort.ts';
import { describeFinding, type FindingState, isOfThisRevision, openFindings } from '../../core/review/review.ts';
import { lastResults, type RunState, tasksWith, tipOf } from '../../core/run/state.ts';
import { count, oneLine } from '../../core/text.ts';
import { fileStats } from '../../system/git/diffstat.ts';
import { checkProduct } from '../conclude.ts';
import { Halt } from '../control.ts';
import { askToLift } from '../lifecycle/approvals.ts';
import { askPerson, type Run } from '../run.ts';
import { addTask, pathsForFix } from '../tasks/added-tasks.ts';
import { buildTasks } from '../tasks/build.ts';
import { followAdvice } from './advice.ts';
import { isOutlived, PANEL_OF_ONE, runPanel } from './panel.ts';

/** Reviews, fixes and reviews again, until no finding is open or the rounds are used up. */
export async function holdCouncil(run: Run, phase: Phase): Promise<void> {
  const { state } = run;
  const { panels, rounds, returnsTo } = phase;
  for (;;) {
    // Only unfinished product tasks reopen the earlier phase. After a restart, this phase's own document tasks may be
    // unfinished too.
    if (returnsTo && tasksWith(state, 'pending', 'running').some(({ origin }) => origin !== 'document'))
      return run.journal.record({ type: 'phase.reopened', phase: returnsTo, note: null });
    await buildTasks(run);
    await checkProduct(run);
    if (firstFailure(lastResults(state)) || tasksWith(state, 'skipped').length > 0) return;
    await followAdvice(run);
    const alone = await panelOfOne(run, phase);
    await runPanels(run, alone ? [alone] : panels);
    const own = state.panelResults.filter(
      ({ panel, round }) =>
        isOfThisRevision(state, round) && (panel === PANEL_OF_ONE || panels.some(({ name }) => name === panel)),
    );
    const hasRoundsLeft = new Set(own.map(({ round }) => round)).size < rounds;
    const isForBuilder = ({ panel }: FindingState): boolean =>
      hasRoundsLeft && !panels.some(({ name, asksPerson }) => name === panel && asksPerson);
    const fixable = openFindings(state).filter(
      (finding) => !finding.task && !finding.isMissingBallot && (finding.guidance !== null || isForBuilder(finding)),
    );
    const isVetoed = openFindings(state).some((finding) => needsSignature(state, finding) && finding.guidance === null);
    if (fixable.length === 0 || isVetoed || state.manifest.given) break;
    await addFixTasks(run, fixable);
  }

  const open = openFindings(state);
  const vetoes = open.filter((finding) => needsSignature(state, finding) && !finding.isMissingBallot);
  for (const finding of vetoes) askToLift(run, finding, null);
  if (vetoes.length === 0) for (const finding of open) askAbout(run, finding);
  if (open.length > 0)
    throw new Halt({ reason: 'blocked', detail: `Delivery is blocked by ${count(open.length, 'open finding')}.` });
}

/** The one reviewer of a small change, or null if the whole council must meet. */
async function panelOfOne(run: Run, { smallChangeReviewer }: Phase): Promise<Panel | null> {
  const { state, repo } = run;
  if (!smallChangeReviewer || state.manifest.given) return null;
  const { base } = state.manifest;
  const tip = tipOf(state);
  // What a merge brought in from the base branch is not this run's work.
  const own = new Set(await repo.changed(base, tip));
  const files = (await fileStats(repo, lastReviewed(state) ?? base, tip)).filter(({ path }) => own.has(path));
  const isDebated = (await debatedFiles(run)).some((file) => files.some(({ path }) => path === file));
  if (isDebated || !isSmallChange(state, files)) return null;
  return { name: PANEL_OF_ONE, personas: [smallChangeReviewer], debate: false, asksPerson: false };
}

/** In a run with approvers, a veto stands until one of them has signed or upheld it. */
const needsSignature = ({ manifest }: RunState, { isVeto }: FindingState): boolean =>
  isVeto && manifest.approvers.length > 0;

export const retriedBallots = ({ findings }: RunState): number =>
  [...findings.values()].filter(({ isMissingBallot, status }) => isMissingBallot && status === 'answered').length;

/** A round ends when the product or the spec changes, or when a person asks again for a missing ballot. */
const roundOf = (state: RunState): string =>
  `${state.checked?.since.slice(0, 12)}.${retriedBallots(state)}.${state.revision}`;

/** Runs the panels in order. The first always reviews; a later one only if no finding is open, or if it may now withdraw its own. */
async function runPanels(run: Run, panels: readonly Panel[]): Promise<void> {
  const { state } = run;
  const round = roundOf(state);
  for (const [index, panel] of panels.entries()) {
    const open = openFindings(state);
    const mayWithdraw = open.some((finding) => finding.panel === panel.name && isOutlived(state, finding));
    if (index > 0 && open.length > 0 && !mayWithdraw) continue;
    const earlier = state.panelResults.filter((result) => result.panel === panel.name);
    if (earlier.some((result) => result.round === round)) continue;
    const files = panel.debate ? await debatedFiles(run) : [];
    const isAgreed = earlier.at(-1)?.findings.every(({ id }) => state.findings.get(id)?.status !== 'answered');
    if (!panel.debate || (files.length > 0 && !isAgreed)) await runPanel(run, panel, round, files);
  }
}

/** New UI components, and what the plan marks as design-critical. */
async function debatedFiles({ state, repo }: Run): Promise<string[]> {
  const { base } = state.manifest;
  const [before, changed] = await Promise.all([repo.list(base), repo.changed(base, tipOf(state))]);
  const isCritical = matcher(
    tasksWith(state, 'done').flatMap(({ designCritical, paths }) => (designCritical ? paths : [])),
  );
  return changed.filter((file) => isCritical(file) || (isComponent(file) && !before.has(file)));
}

/** Adds one fix task for each file, as several reviewers often report one fault in different words. */
export async function addFixTasks(run: Run, findings: readonly FindingState[]): Promise<void> {
  for (const file of new Set(findings.map((finding) => finding.file))) {
    const own = findings.filter((finding) => finding.file === file);
    addTask(run, {
      id: `fix-${own[0]?.id}`,
      origin: 'review',
      title: oneLine(`Fix: ${own[0]?.title}`, 72),
      acceptance: own.map(criterionFor),
      findings: own.map(({ id }) => id),
      mostAttempts: 3,
      ...(await pathsForFix(run, file ? [file] : [])),
    });
  }
}

export const criterionFor = (finding: FindingState): string =>
  `Fix this finding: ${describeFinding(finding)}${finding.guidance ? ` A person adds: ${finding.guidance}` : ''}`;

export function askAbout(run: Run, finding: FindingState): void {
  const { id, task, ruling, isMissingBallot } = finding;
  const asked = run.state.questions.filter(
    (question) => question.kind === 'finding' && question.finding === id && question.answer,
  );
  const text = [
    describeFinding(finding),
    ...(task ? [`${task} did not fix it: ${run.state.tasks.get(task)?.why}.`] : []),
    ...(ruling ? [`The builder disputed it, and it was upheld: ${ruling}`] : []),
  ];
  const canRetry = isMissingBallot || !run.state.manifest.given;
  askPerson(
    run,
    `finding/${id}/${asked.length}`,
    { kind: 'finding', finding: id, canRetry, canWaive: !needsSignature(run.state, finding) },
    text.join('\n'),
  );
}
