import { describeRefused } from '../core/agents/hosts.ts';
import { ABOUT_CAUTIOUS_PRICE } from '../core/agents/price.ts';
import { describeRoute } from '../core/agents/route.ts';
import { type CheckResult, firstFailure } from '../core/checks/check.ts';
import { causeOf } from '../core/checks/failure-text.ts';
import { describeObjection } from '../core/commits/rule.ts';
import { required } from '../core/errors.ts';
import { describePhase, phaseLabel, phaseNamed } from '../core/lifecycle/phases.ts';
import { blocks, type Finding } from '../core/review/review.ts';
import type { Entry } from '../core/run/events.ts';
import { describeMissingFormatter, notCommitted } from '../core/run/executor.ts';
import { allQuestions, loopId, type RunState } from '../core/run/state.ts';
import { count, dollars, listSome, oneLine } from '../core/text.ts';
import { plain } from './plain.ts';
import { describeOutcome } from './reasons.ts';

export interface LogLine {
  text: string;
  /** `detail` is only for the audit log; a run's progress shows the rest. */
  tone: 'detail' | 'news' | 'good' | 'bad';
}

const nameOf = (loop: string): string => loop.replace(loopId(''), '').replace(/^plan@\w+$/, 'plan');
const short = (commit: string): string => commit.slice(0, 8);
const named = (findings: readonly Finding[], most: number): string =>
  listSome(
    findings.map(({ id, title }) => `${id} ${title}`),
    most,
  );

const why = ({ id, problems, summary }: CheckResult): string => `${id}: ${causeOf(problems[0] ?? summary)}`;

function describeResults(results: readonly CheckResult[]): string {
  const isWorthNaming = ({ id, status }: CheckResult): boolean =>
    status !== 'n/a' && (status !== 'pass' || ['tests', 'app', 'journeys', 'checker'].includes(id));
  const others = results.filter((result) => result.status === 'pass' && !isWorthNaming(result)).length;
  const shown = results.filter(isWorthNaming).map(({ id, summary }) => `${id}: ${summary}`);
  return [...shown, ...(others > 0 ? [`${count(others, 'other fact')} passed`] : [])].join('; ');
}

/** One event in words. */
export function logLine(entry: Entry, state: RunState): LogLine {
  const [tone, text] = describe(entry, state);
  return { tone, text: plain(oneLine(text, 500)) };
}

function describe(entry: Entry, state: RunState): [LogLine['tone'], string] {
  switch (entry.type) {
    case 'run.started': {
      const from = `${short(entry.base)}${entry.folder ? `, in ${entry.folder}` : ''}`;
      if (entry.given?.uncommitted) return ['news', `Verifying the working tree against ${from}.`];
      if (entry.given) return ['news', `Verifying ${entry.branch} at ${short(entry.given.head)} against ${from}.`];
      const { budget, calls, hours } = entry.config.limits;
      const caps = `${dollars(budget)}, ${count(calls, 'agent call')} or ${count(hours, 'hour')}`;
      const { checker, playbook } = entry;
      const locked =
        checker && listSome(['loki.yaml', ...(checker.locksRules ? ['scripts and settings'] : []), ...checker.locked]);
      const contract = checker
        ? ` Entry and exit check: ${checker.command}. At most ${count(playbook.attempts, 'iteration')}. Locked: ${locked}.`
        : '';
      return ['news', `Run ${entry.run} starts from ${from}. It stops at ${caps}.${contract}`];
    }
    case 'run.resumed':
      return ['news', `Run ${state.manifest.run} resumes.`];
    case 'run.pausing':
      return ['news', 'A pause is asked for. The work in hand will finish first.'];
    case 'run.confined':
      return ['detail', entry.sandbox ? `The sandbox is ${entry.sandbox}.` : 'There is no sandbox.'];
    case 'spec.revised':
      return ['news', `The run is now to follow ${entry.spec.source ?? 'a changed spec'} as it stands.`];
    case 'vote.held':
      return [
        'news',
        `A vote on "${oneLine(entry.question, 120)}" ${entry.winner ? `chose "${oneLine(entry.winner, 120)}"` : 'is tied'} (${Object.values(entry.tally).join(' to ')}).`,
      ];
    case 'plan.revised':
      return ['news', `The plan now has ${count(entry.plan.tasks.length, 'task')}: ${entry.why}`];
    case 'run.revised': {
      const { text, findings, intake } = entry;
      const parts = [
        intake && `The branch now stands at ${short(intake.commit)}, on ${short(intake.base)}.`,
        findings &&
          `${listSome(findings.ids)}: ${findings.choice === 'waive' ? 'waived' : 'to be fixed'}. ${findings.note}`,
        text,
      ];
      return ['news', `Run ${state.manifest.run} is revised. ${parts.filter(Boolean).join(' ')}`];
    }
    case 'merge.resolved':
      return ['good', `The conflicts are resolved in the merge ${short(entry.commit)}.`];
    case 'advice.followed':
      return entry.outdated.length > 0
        ? ['news', `The code of ${listSome(entry.outdated)} has changed, so that advice is outdated.`]
        : ['detail', `The lines of ${listSome(Object.keys(entry.lines))} have moved.`];
    case 'run.steered':
      return ['news', `Note for the coming prompts: ${entry.text}`];
    case 'run.ended':
      return ['paused', 'stopped', 'archived'].includes(entry.reason)
        ? ['news', entry.detail]
        : ['detail', `The run ends (${entry.reason}). ${entry.detail}`];
    case 'run.applied':
      return ['good', `Applied to ${entry.into} as ${short(entry.commit)}${entry.forced ? ', by force' : ''}.`];
    case 'phase.started': {
      const phase = phaseNamed(state, entry.phase);
      if (!phase.goal) return ['detail', `Phase ${entry.phase} starts.`];
      const sentences = describePhase(phase).map((row) => row.replace(/\.?$/, '.'));
      return ['news', `${phaseLabel(phase)} starts. ${sentences.join(' ')}`];
    }
    case 'phase.reopened':
      return ['news', `The run goes back to ${entry.phase}. ${entry.note ?? ''}`];
    case 'phase.requested':
      return ['news', `${entry.phase} was asked for.`];
    case 'phase.checked':
      return [
        firstFailure(entry.results) ? 'bad' : 'news',
        `${entry.phase}: ${entry.results.map(({ id, summary }) => `${id}: ${summary}`).join('; ')}.`,
      ];
    case 'run.rolledBack':
      return ['news', `The run is rolled back to the end of ${entry.phase}, with commit ${short(entry.commit)}.`];
    case 'documents.committed':
      if (entry.paths.length === 0)
        return ['detail', `The spec changed, so the branch is checked anew as ${short(entry.commit)}.`];
      return [
        entry.by === 'person' ? 'news' : 'detail',
        `${entry.by === 'person' ? 'A person' : 'Loki'} wrote ${listSome(entry.paths)}, in ${short(entry.commit)}.`,
      ];
    case 'message.unchecked':
      return ['bad', describeObjection(entry, entry.subject)];
    case 'deploy.changed':
      return ['news', 'The deploy settings in loki.yaml have changed. No command of theirs runs until you sign them.'];
    case 'action.started':
      return ['news', `${entry.key.split('/').at(-1)}: ${entry.command}`];
    case 'action.finished':
      return ['detail', `${entry.key} ended with exit ${entry.exitCode}.`];
    case 'answer.refused':
      return ['bad', `An answer to ${entry.id} was refused, as no approver had signed it.`];
    case 'phase.finished':
      return [
        'detail',
        `Phase ${entry.phase} is finished${entry.checkpoint ? `, with checkpoint ${short(entry.checkpoint.hash)}` : ''}.`,
      ];
    case 'base.checked':
      return ['news', `Checked the starting commit. ${describeResults(entry.results)}.`];
    case 'plan.accepted':
      return [
        'good',
        `The plan has ${count(entry.plan.requirements.length, 'requirement')} in ${count(entry.plan.tasks.length, 'task')}.`,
      ];
    case 'call.started':
      return ['detail', `Call ${entry.id}: ${entry.persona} for ${entry.task}, on ${describeRoute(state, entry)}.`];
    case 'call.finished': {
      const cost = entry.usage.usd === null ? 'cost unknown' : dollars(entry.usage.usd);
      const isTrouble =
        ['unavailable', 'unusable'].includes(entry.outcome) || (entry.outcome === 'replied' && entry.detail !== '');
      const leftOut = entry.outcome === 'replied' ? notCommitted(entry) : [];
      const isFirstAssumed = state.calls.find(({ result }) => result?.usage.isAssumed)?.id === entry.id;
      const isFirstUnformatted = state.calls.find(({ result }) => result?.missingFormatter)?.id === entry.id;
      const news = [
        ...(isFirstUnformatted ? [describeMissingFormatter(entry.missingFormatter ?? '')] : []),
        ...(entry.refused ? [describeRefused(entry.refused)] : []),
        ...(isFirstAssumed ? [ABOUT_CAUTIOUS_PRICE] : []),
        ...leftOut,
      ];
      const text = [`Call ${entry.id} ended: ${entry.outcome}, ${cost}.`, ...news, entry.detail, entry.formatting].join(
        ' ',
      );
      return [isTrouble ? 'bad' : news.length > 0 ? 'news' : 'detail', text];
    }
    case 'agents.awaited':
      return ['news', `${entry.task} waits: ${entry.why}. The next try is at ${entry.until.slice(11, 19)} UTC.`];
    case 'model.pinned':
      return ['news', entry.pin ? `The model is pinned to ${entry.pin}.` : 'The model is no longer pinned.'];
    case 'attempt.started':
      return [
        'news',
        `${nameOf(entry.loop)}: attempt ${entry.n} starts${entry.follows ? ` from attempt ${entry.follows}` : ''}.`,
      ];
    case 'attempt.finished': {
      const failure = firstFailure(entry.results);
      const attempt = `${nameOf(entry.loop)}: attempt ${entry.n}`;
      const others = entry.results
        .filter((result) => result.status === 'fail' && result !== failure)
        .map(({ id }) => id);
      const also = others.length > 0 ? ` It also fails ${listSome(others)}.` : '';
      return failure ? ['bad', `${attempt} fails ${why(failure)}${also}`] : ['detail', `${attempt} passes its checks.`];
    }
    case 'attempt.bounced':
      return ['bad', `${nameOf(entry.loop)}: attempt ${entry.n} cannot land: ${entry.result.summary}.`];
    case 'research.noted':
      return ['news', `${nameOf(entry.loop)}: research note: ${oneLine(entry.note)}`];
    case 'task.added':
      return ['news', `New task ${entry.task.id}: ${entry.task.title}`];
    case 'task.amended':
      return ['news', `${entry.task} may now write ${listSome(entry.paths)}, by ${entry.by}: ${entry.reason}`];
    case 'task.blocked':
      return ['bad', `${entry.task} is blocked: ${entry.why}.`];
    case 'tasks.landed':
      return ['good', `${entry.tasks.map(({ id, commit }) => `${id} landed as ${short(commit)}`).join(', ')}.`];
    case 'question.asked':
      return [entry.kind === 'quote' ? 'detail' : 'news', `${entry.id} asks: ${entry.text.split('\n')[0]}`];
    case 'question.answered': {
      const question = allQuestions(state).find(({ id }) => id === entry.id);
      // Without a message from a person, it is the answer of `--yes`.
      return [entry.message ? 'news' : 'detail', describeOutcome({ ...required(question, entry.id), answer: entry })];
    }
    case 'tester.finished': {
      const { outcome, why: cause, tests, findings } = entry;
      if (outcome === 'failed') return ['bad', `The tester added no tests, as ${cause}`];
      if (outcome !== 'wrote') return ['news', 'The tester wrote nothing.'];
      const added = `The tester added ${count(tests.length, 'test')}`;
      if (findings.length === 0) return ['good', `${added}, and none fails.`];
      return ['bad', `${added}: ${named(findings, 3)}.`];
    }
    case 'tests.removed':
      return ['news', `After ${listSome(entry.findings)}, the tester's ${listSome(entry.tests)} is removed.`];
    case 'panel.met': {
      const blocking = entry.findings.filter(blocks);
      const advice = entry.findings.filter((finding) => !blocks(finding));
      const rest = [
        advice.length > 0 ? ` Advice: ${named(advice, 10)}.` : '',
        entry.withdrawn ? ` Withdrawn: ${listSome(entry.withdrawn, 10)}.` : '',
      ].join('');
      if (blocking.length > 0) return ['bad', `${entry.panel} objects: ${named(blocking, 3)}.${rest}`];
      return ['good', `${entry.panel}: ${count(entry.reviewers, 'reviewer')} found nothing that blocks.${rest}`];
    }
    case 'finding.ruled':
      return ['news', `${entry.id} was disputed and ${entry.isOverturned ? 'overturned' : 'upheld'}: ${entry.ruling}`];
    case 'best.kept':
      return ['news', `The best iteration, ${entry.n}, is kept as ${short(entry.commit)}.`];
    case 'question.flagged':
      return ['news', `${entry.id} has waited for more than a day.`];
    case 'head.checked': {
      const text = `Checked ${short(entry.commit)}. ${describeResults(entry.results)}.`;
      if (firstFailure(entry.results)) return ['bad', text];
      return [entry.results.some(({ status }) => status === 'gap') ? 'news' : 'good', text];
    }
    case 'verdict.reached':
      return ['detail', `The verdict is ${entry.headline}.`];
  }
}
