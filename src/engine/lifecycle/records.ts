import type { CheckResult } from '../../core/checks/check.ts';
import type { Phase } from '../../core/config/playbook.ts';
import { pathOf, phaseLabel } from '../../core/lifecycle/phases.ts';
import { assessmentsOf } from '../../core/review/review.ts';
import { type RunState, tipOf } from '../../core/run/state.ts';
import { oneLine } from '../../core/text.ts';
import type { TreeEntry } from '../../system/git/repo.ts';
import { hold, syncBranch } from '../branch.ts';
import { bullets } from '../prompts.ts';
import type { Run } from '../run.ts';

const resultsOf = (state: RunState, phase: Phase): CheckResult[] =>
  (phase.does.includes('verify') ? state.checked?.results : state.outcomes.get(phase.name)) ?? [];

/** Commits the documents that Loki writes itself from the journal, without a model. */
export async function recordDocuments(run: Run, phase: Phase): Promise<void> {
  const { state, repo, journal } = run;
  const tip = tipOf(state);
  const entries = new Map<string, TreeEntry>();
  for (const document of phase.documents.filter(({ by }) => !by)) {
    const text = `# ${phaseLabel(phase)}\n\nLoki wrote this from the run's journal.\n\n${document.form === 'tasks' ? taskList(state) : results(state, phase)}\n`;
    entries.set(pathOf(document), { mode: '100644', id: await repo.store(run.mask(text)) });
  }
  const tree = await repo.edit(tip, entries, journal.paths.work);
  if (tree === (await repo.treeOf(tip))) return;
  const commit = await hold(
    run,
    await repo.commit(tree, [tip], `Record ${phaseLabel(phase)}\n\nLoki-Run: ${state.manifest.run}`),
  );
  journal.record({ type: 'documents.committed', commit, by: 'loki', paths: [...entries.keys()] });
  await syncBranch(run);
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
  return bullets(
    [...resultsOf(state, phase), ...reviews].map(({ id, status, summary, problems, gaps, notes }) => {
      const details = [...problems, ...gaps.map(({ reason }) => reason), ...notes].map((text) => oneLine(text, 400));
      return [`${id}: ${status}, ${summary}`, bullets(details)].filter(Boolean).join('\n');
    }),
  );
}
