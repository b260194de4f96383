import { gapsIn } from '../../core/checks/check.ts';
import type { Phase } from '../../core/config/playbook.ts';
import { LokiError } from '../../core/errors.ts';
import { type Approval, approvalsOf, type SignedContent } from '../../core/lifecycle/approval.ts';
import { describePhase, pathOf, phaseLabel, phasesOf } from '../../core/lifecycle/phases.ts';
import { describeFinding, type FindingState } from '../../core/review/review.ts';
import { lastResults, tipOf } from '../../core/run/state.ts';
import { listSome, oneLine } from '../../core/text.ts';
import { approverOf } from '../../journal/signatures.ts';
import { sha256 } from '../../system/files.ts';
import { Halt } from '../control.ts';
import { bullets } from '../prompts.ts';
import { askPerson, type Run } from '../run.ts';
import { documentHashes, productHash } from './checkpoints.ts';

/**
 * Checks every approval's signature again. Loki records no unsigned approval, but an agent without a sandbox could
 * forge the journal.
 */
export function verifySignatures({ state }: Run): void {
  for (const question of approvalsOf(state)) {
    if (question.answer?.choice !== 'yes' || approverOf(state, question, question.answer)) continue;
    throw new LokiError(
      `The approval ${question.id} of ${question.phase} is not signed by a key that this run pinned.`,
      'The journal was tampered with. Start a new run.',
    );
  }
}

/**
 * Asks a person to approve these phases as they are at the branch's tip, and halts until all that are due are signed.
 * If the files have changed since a signature, it asks again.
 */
export async function requireApprovals(run: Run, phases: readonly Phase[]): Promise<void> {
  const due: Approval[] = [];
  for (const phase of phases.filter(({ approval }) => approval)) {
    const question = await askApproval(run, phase);
    if (!phase.deferredTo || phases.some(({ name }) => name === phase.deferredTo)) due.push(question);
  }
  const unsigned = due.filter(({ answer }) => answer?.choice !== 'yes').map(({ phase }) => phase);
  if (unsigned.length > 0)
    throw new Halt({ reason: 'waiting', detail: `${listSome(unsigned)} must be approved before the run goes on.` });
}

async function askApproval(run: Run, phase: Phase): Promise<Approval> {
  const { state, repo } = run;
  const commit = tipOf(state);
  const content: SignedContent = {
    documents: await documentHashes(repo, commit, phase.documents.map(pathOf)),
    product: phase.approval === 'product' ? await productHash(repo, commit) : null,
    veto: null,
  };
  const phases = phasesOf(state);
  const following = phases[phases.findIndex(({ name }) => name === phase.name) + 1];
  const next =
    following && !following.onDemand && !phase.deferredTo && !state.finishedPhases.includes(following.name)
      ? following
      : null;
  const gaps = content.product ? gapsIn(lastResults(state)) : [];
  const text = [
    `Approve ${phaseLabel(phase)}?${phase.deferredTo ? ` This may wait until ${phase.deferredTo}.` : ''}`,
    bullets([
      ...Object.keys(content.documents).map((file) => `git show ${commit.slice(0, 12)}:${file}`),
      ...(content.product ? [`The product: git diff ${state.manifest.base.slice(0, 12)} ${commit.slice(0, 12)}`] : []),
      ...gaps.map(({ reason }) => `Not shown: ${oneLine(reason)}`),
    ]),
    ...(next ? [`Next is ${phaseLabel(next)}; \`loki approve --next\` changes it:`, bullets(describePhase(next))] : []),
  ];
  const topic = {
    kind: 'approval',
    phase: phase.name,
    commit,
    ...content,
    returnsTo: phase.returnsTo ?? phase.name,
    next: next?.name ?? null,
  } as const;
  return askPerson(
    run,
    `approval/${phase.name}/${sha256(JSON.stringify(content))}`,
    topic,
    text.join('\n'),
  ) as Approval;
}

/**
 * Asks for a signature to lift a veto. `returnsTo` is the phase whose documents were vetoed, or null for the product.
 */
export function askToLift(run: Run, finding: FindingState, returnsTo: string | null): void {
  const { state } = run;
  const veto = { finding: finding.id, text: describeFinding(finding) };
  const heard = approvalsOf(state).filter(
    (question) => question.veto?.finding === finding.id && question.answer,
  ).length;
  const topic = {
    kind: 'approval',
    phase: state.phase ?? '',
    commit: tipOf(state),
    documents: {},
    product: null,
    veto,
    returnsTo,
    next: null,
  } as const;
  askPerson(run, `veto/${finding.id}/${heard}`, topic, `A veto blocks the run. ${veto.text}`);
}
