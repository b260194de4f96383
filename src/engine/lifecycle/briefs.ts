// What writers and the judge are told about a phase's documents.
import type { CheckResult } from '../../core/checks/check.ts';
import type { Phase, PhaseDocument } from '../../core/config/playbook.ts';
import { settingsUsedBy } from '../../core/config/playbook-traits.ts';
import { finishedDocuments, isJudgePanel, pathOf } from '../../core/lifecycle/phases.ts';
import { testerReportOf, withTesterFact } from '../../core/product/tester.ts';
import { assessmentsOf } from '../../core/review/review.ts';
import { askedText } from '../../core/revision/request.ts';
import { lastResults, type RunState } from '../../core/run/state.ts';
import { clip, listSome, oneLine } from '../../core/text.ts';
import { bullets, part, quoted, quotedList, withLineNumbers } from '../prompts.ts';
import type { Run } from '../run.ts';

const MAX_SPEC = 30_000;

export const latestFacts = (state: RunState): CheckResult[] =>
  withTesterFact(lastResults(state), testerReportOf(state));

export const numberedIdea = (state: RunState): string =>
  quoted('spec', clip(withLineNumbers(askedText(state)), MAX_SPEC));

/** A document's path, its brief, and all that its gate checks. */
export function describeDocument({ state, kit }: Run, document: PhaseDocument): string {
  const { brief, sections, form } = document;
  const files = form === 'deployment' ? (state.deploy.files ?? []) : [];
  return [
    `### ${pathOf(document)}`,
    brief,
    sections.length > 0 && `Headings: ${sections.join('; ')}.`,
    !['prose', 'tasks', 'deployment'].includes(form) && kit.prompt(`form-${form}`, {}).trim(),
    files.length > 0 && kit.prompt('form-deployment', { files: bullets(files) }).trim(),
  ]
    .filter(Boolean)
    .join('\n');
}

/** A result as one item of a list, with its problems, gaps and notes beneath. */
export function describeResult({ id, status, summary, problems, gaps, notes }: CheckResult): string {
  const details = [...problems, ...gaps.map(({ reason }) => reason), ...notes].map((text) => oneLine(text, 600));
  return [`${id}: ${status}, ${summary}`, bullets(details)].filter(Boolean).join('\n');
}

/** The deploy settings that some phases use, one on each line. */
export function describeSettings({ state: { deploy }, mask }: Run, phases: readonly Phase[]): string[] {
  return phases.flatMap(settingsUsedBy).flatMap((name) => {
    const value = deploy[name];
    const isSet = Array.isArray(value) ? value.length > 0 : name === 'healthyMinutes' ? deploy.production : value;
    return isSet ? mask(`${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`) : [];
  });
}

/** What a phase's documents must rest on: the earlier ones, what the run has found so far, and the idea. */
export function describeSources(run: Run, phase: Phase): string {
  const { state } = run;
  const facts = [...latestFacts(state), ...[...state.outcomes.values()].flat()];
  const proofs = facts
    .flatMap(({ proofs: own = [] }) => own)
    .map(({ requirement, status, evidence }) => `${requirement}: ${status}, by ${listSome(evidence) || 'nothing'}`);
  const reviews = assessmentsOf(state).filter(({ id }) => !isJudgePanel(state, id));
  const settings = settingsUsedBy(phase).length > 0 ? describeSettings(run, state.manifest.playbook.phases) : [];
  return [
    part('Documents of earlier phases', bullets(finishedDocuments(state).map(pathOf))),
    part('What programs have shown', quotedList('facts', facts.map(describeResult))),
    part('The evidence for each requirement', quotedList('evidence', proofs)),
    part("The reviewers' findings, and what became of each", quotedList('findings', reviews.map(describeResult))),
    part('The deploy settings in loki.yaml', quotedList('settings', settings)),
    part('The idea, with numbered lines', numberedIdea(state)),
  ]
    .filter(Boolean)
    .join('\n');
}
