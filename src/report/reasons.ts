// Why a run stands where it does, in the sentences that every front end shows.
import { firstFailure } from '../core/checks/check.ts';
import { blocks } from '../core/review/review.ts';
import { lastResults, openQuestions, type QuestionState, type RunState } from '../core/run/state.ts';
import { count, listSome, oneLine } from '../core/text.ts';
import { duration } from './format.ts';

export const RUNNING = 'It is running.';

/** What the journal cannot say about a run. */
export interface Situation {
  /** A process holds its lock. */
  isLive: boolean;
  /** It is the latest run, so suggested commands can leave out its id. */
  isLatest: boolean;
  /** Its own process has died, and programs that it started are still running. */
  hasOrphans?: boolean;
  /** Its branch no longer stands at the commit that was checked. */
  hasMoved?: boolean;
  receipt: string | null;
  now: number;
}

export function isDeclined({ questions, phase }: RunState): boolean {
  const last = questions.findLast(({ kind }) => kind === 'quote' || kind === 'behaviour');
  return last?.answer?.choice === 'no' && last.phase === phase;
}

/** A person has settled what the run had halted for. */
export const wasAnswered = (state: RunState): boolean =>
  ['waiting', 'blocked'].includes(state.ending?.reason ?? '') &&
  state.answeredSinceEnd.length > 0 &&
  !isDeclined(state);

/** What became of a question. */
export function describeOutcome(question: QuestionState): string {
  const { id, phase, answer } = question;
  if (!answer) return `${id} was withdrawn.`;
  const note = answer.note && `: ${oneLine(answer.note, 300).replace(/\.$/, '')}`;
  if (question.kind === 'delegation') return `${id} is answered with a reply from a chat.`;
  if (question.kind !== 'approval')
    return `${id} is answered${answer.choice === 'say' ? '' : ` "${answer.choice}"`}${note}.`;
  if (answer.choice === 'no-go') return `${phase} got a no-go${note}.`;
  if (question.veto)
    return `The veto ${question.veto.finding} is ${answer.choice === 'yes' ? 'lifted' : 'upheld'}${note}.`;
  return `${phase} is ${answer.choice === 'yes' ? 'approved' : 'sent back'}${note}.`;
}

export function reasonsFor(state: RunState, situation: Situation): string[] {
  const { ending, verdict, applied } = state;
  if (!ending) return situation.isLive ? [whileRunning(state, situation.now)] : afterCrash(situation);
  const open = listSome(openQuestions(state).map(({ id }) => id));
  if (ending.reason === 'waiting' && isDeclined(state) && !open)
    return ['You declined, so nothing more will be built.'];
  if (wasAnswered(state))
    return [
      ...state.answeredSinceEnd.map(describeOutcome),
      open ? `Resume to go on as far as it can without ${open}.` : 'Resume to go on.',
    ];
  const since = [
    ...(open && state.isIdleSinceResume ? [`It was resumed, but it cannot go on before you settle ${open}.`] : []),
    ...(applied ? [`It was applied to ${applied.into}.`] : []),
    ...(situation.hasMoved ? [aboutMove(state)] : []),
  ];
  return [...(ending.reason === 'finished' && verdict ? aboutVerdict(state) : [ending.detail]), ...since];
}

function whileRunning({ awaited, isPausing }: RunState, now: number): string {
  if (isPausing) return 'It is pausing: the work in hand will finish, and no more will start.';
  if (!awaited) return RUNNING;
  return `${awaited.why}. The next try is in ${duration(Math.max(0, Date.parse(awaited.until) - now))}, at ${awaited.until}.`;
}

const afterCrash = ({ hasOrphans }: Situation): string[] => [
  'Its process ended unexpectedly. Nothing that had finished is lost.',
  ...(hasOrphans ? ['Programs that it started are still running. Stop the run to end them, or resume it.'] : []),
];

const aboutMove = ({ manifest: { branch, given } }: RunState): string =>
  `${branch} has moved since it was checked, and the verdict does not cover that. ${given ? 'Verify it again.' : 'A revision checks the new commits.'}`;

function aboutVerdict(state: RunState): string[] {
  const { verdict, manifest, tasks, findings } = state;
  const against = [...(verdict?.failures ?? []), ...(verdict?.blockers ?? [])];
  if (manifest.checker && against.length === 0)
    return [tasks.size > 0 ? 'The checker passes.' : 'The checker passes already, so nothing was changed.'];
  if (manifest.checker && tasks.size === 0) return firstFailure(lastResults(state))?.problems ?? against;
  const good = verdict?.gaps.length
    ? 'No check failed, but Loki could not prove everything.'
    : 'Every fact that applies passed.';
  const waived = [...findings.values()]
    .filter((finding) => finding.status === 'waived' && blocks(finding))
    .map(({ id, severity, title }) => `A person waived the ${severity} finding ${id}: ${oneLine(title)}`);
  return [...(against.length > 0 ? against : [good]), ...waived, ...unprobedLines(state)];
}

function unprobedLines(state: RunState): string[] {
  const { eligible = 0, probed = 0 } = lastResults(state).find(({ lines }) => lines)?.lines ?? {};
  const share = `${eligible - probed} of ${count(eligible, 'changed line')}`;
  return probed < eligible ? [`Loki did not probe ${share}. The receipt names them.`] : [];
}
