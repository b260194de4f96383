import * as z from 'zod';
import { type Dilemma, dilemmaSchema } from '../../core/agents/replies.ts';
import type { Phase, PhaseDocument } from '../../core/config/playbook.ts';
import { passOf, pathOf, phaseLabel, phaseNamed, phasesOf } from '../../core/lifecycle/phases.ts';
import { lastResults, type RunState, type TaskState } from '../../core/run/state.ts';
import { clip } from '../../core/text.ts';
import { describeDecision, earlierChoice, failureAfterVote, workAfterVote } from '../council/task-vote.ts';
import type { Work } from '../loop.ts';
import { loopRoleOf } from '../loop.ts';
import { bullets, part, quoted, quotedList, withLineNumbers } from '../prompts.ts';
import { documentRequest } from '../requests.ts';
import type { Run } from '../run.ts';

const MAX_SPEC = 30_000;

const documentReply = z.object({ summary: z.string().trim().default(''), vote: dilemmaSchema.optional() });

const FORMS: Record<PhaseDocument['form'], string> = {
  prose: '',
  tasks: '',
  ears:
    'Under the heading "Requirements", one list item for each, with an id and in EARS form: "- R1: When TRIGGER, the SYSTEM shall RESPONSE. (spec line 5)". ' +
    'The other forms are "The … shall …", "While …, the … shall …", "Where …, the … shall …" and "If …, then the … shall …". A test must be able to prove each. ' +
    'Cite every list item of the spec by its line, there or under "Out of scope".',
  openapi:
    'Valid OpenAPI 3, with no reference to another file. A product with no HTTP interface has `paths: {}`, and its description says so.',
  checklist:
    'Items of the form "- [x] what was checked: the evidence". Tick only what you checked; an open box fails the gate.',
  backlog:
    'Items of the form "- [ ] a change that a test could prove", the most valuable first. The next run builds them as they stand.',
};

/** One persona's documents as work for the loop. */
export function writing(run: Run, task: TaskState): Work<z.output<typeof documentReply>> {
  const { state, kit, executor, control } = run;
  const goal = (): string => describeWriting(state, phaseNamed(state, state.phase ?? ''), task);
  const promptAfter = (history: string, choice: Dilemma | undefined): string =>
    kit.prompt('document', { task: goal(), history: `${history}\n${describeDecision(state, task, choice)}` });
  return {
    ...loopRoleOf(task, 'document'),
    reply: documentReply,
    goal,
    prompt: (history) => promptAfter(history, earlierChoice(state, task)),
    async verify(report, attempt, first) {
      const { vote } = report;
      const prompt = (): string => promptAfter('', vote);
      const draft = { step: 'document', attempt, work: first, prompt, reply: documentReply } as const;
      const decided =
        vote && !earlierChoice(state, task) ? await workAfterVote(run, task, vote, draft) : { work: first };
      if (!decided) return null;
      const { work } = decided;
      if ('problem' in decided) return { ...work, report, results: [failureAfterVote(decided.problem)] };
      const request = documentRequest(state, attempt.onto, work?.commit ?? attempt.from, task.paths);
      return { ...work, report, results: await executor.check(request, control.signal) };
    },
  };
}

function describeWriting(state: RunState, phase: Phase, task: TaskState): string {
  const { note } = passOf(state, phase.name);
  const owed = phase.documents.filter((document) => task.paths.includes(pathOf(document)));
  const earlier = phasesOf(state).filter(({ name }) => state.finishedPhases.includes(name));
  const facts = state.outcomes.get(phase.name) ?? lastResults(state);
  const describe = (document: PhaseDocument): string =>
    [
      `### ${pathOf(document)}`,
      document.sections.length > 0 && `Headings: ${document.sections.join('; ')}.`,
      FORMS[document.form],
    ]
      .filter(Boolean)
      .join('\n');
  return [
    `# ${phaseLabel(phase)}\n`,
    part('Write these files, or bring them up to date', owed.map(describe).join('\n\n')),
    part('Why this is done again', note ? quoted('reason', note) : ''),
    part('Documents of earlier phases', bullets(earlier.flatMap(({ documents }) => documents.map(pathOf)))),
    part(
      'What programs have shown',
      quotedList(
        'facts',
        facts.map(({ id, status, summary }) => `${id}: ${status}, ${summary}`),
      ),
    ),
    part('The idea, with numbered lines', quoted('spec', clip(withLineNumbers(state.originalSpec.text), MAX_SPEC))),
  ]
    .filter(Boolean)
    .join('\n');
}
