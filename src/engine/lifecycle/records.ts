import type { CheckResult } from '../../core/checks/check.ts';
import type { Phase } from '../../core/config/playbook.ts';
import { pathOf, phaseLabel } from '../../core/lifecycle/phases.ts';
import { assessmentsOf } from '../../core/review/review.ts';
import type { RunState } from '../../core/run/state.ts';
import { oneLine } from '../../core/text.ts';
import { commitOwnFiles } from '../branch.ts';
import { bullets } from '../prompts.ts';
import type { Run } from '../run.ts';
import { describeResult, latestFacts } from './briefs.ts';

const resultsOf = (state: RunState, phase: Phase): CheckResult[] =>
  phase.does.includes('verify') ? latestFacts(state) : (state.outcomes.get(phase.name) ?? []);

/** Commits the documents that Loki writes itself from the journal, without a model. */
export async function recordDocuments(run: Run, phase: Phase): Promise<void> {
  const { state } = run;
  const texts = new Map<string, string>();
  for (const document of phase.documents.filter(({ by }) => !by)) {
    const text = `# ${phaseLabel(phase)}\n\nLoki wrote this from the run's journal.\n\n${document.form === 'tasks' ? taskList(state) : results(state, phase)}\n`;
    texts.set(pathOf(document), run.mask(text));
  }
  await commitOwnFiles(run, texts, {
    kind: 'docs',
    title: `Record ${phaseLabel(phase)}`,
    why: "Later phases and their approvers rely on this record. Loki wrote it from the run's journal.",
  });
}

/**
 * The plan's tasks as Markdown. Plan validation has already shown that they have no cycle and cover every requirement.
 */
const taskList = ({ tasks }: RunState): string =>
  [...tasks.values()]
    .filter(({ origin }) => origin === 'plan')
    .map(({ id, title, persona, requirements, after, paths, acceptance }) => {
      const facts = [
        `Persona: ${persona}`,
        `Requirements: ${requirements.join(', ')}`,
        `After: ${after.join(', ') || 'nothing'}`,
        `Paths: ${paths.join(', ')}`,
      ];
      return `## ${id}: ${oneLine(title)}\n\n${bullets([...facts, ...acceptance.map((criterion) => `Done when: ${criterion}`)])}`;
    })
    .join('\n\n');

function results(state: RunState, phase: Phase): string {
  const reviews = assessmentsOf(state).filter(({ id }) => phase.panels.some(({ name }) => name === id));
  return bullets([...resultsOf(state, phase), ...reviews].map(describeResult));
}
