import type { Memory, PromptContext, PromptTarget } from '../../core/config/memory.ts';
import { explain } from '../../core/errors.ts';
import { phasesOf } from '../../core/lifecycle/phases.ts';
import { listSome, oneLine, unique } from '../../core/text.ts';
import { bullets, part, quoted } from '../../engine/prompts.ts';
import type { Journal } from '../../journal/journal.ts';
import { readCommitted } from '../../memory/committed.ts';
import { fitDocuments, fitEntries, type PromptDocument } from '../../memory/fit.ts';
import { problemWith } from '../../memory/front-matter.ts';
import { instructionFiles } from '../../memory/instructions.ts';
import { selectSkills } from '../../memory/select-skills.ts';
import { loadSkills, type Skill } from '../../memory/skills.ts';
import { subjectOf, taskOf } from '../../memory/subject.ts';
import type { Repo } from '../../system/git/repo.ts';
import { saveInventory } from '../doctor/inventory.ts';
import { RunMemory } from './memory-of-run.ts';

export interface OpenPromptContext extends PromptContext {
  /** Stores the run's lessons in memory. */
  close(): Promise<void>;
}

const MAX_BYTES = { instructions: 6000, skills: 4000, memory: 2000 };
const MAX_INSTRUCTION_FILES = 4;
const MAX_SKILLS = 2;

export async function openPromptContext(
  repo: Repo,
  { state }: Pick<Journal, 'state'>,
  say: (text: string) => void,
): Promise<OpenPromptContext> {
  const { base, config, given } = state.manifest;
  const said = new Set<string>();
  const warn = (text: string): void => {
    if (!said.has(text)) say(text);
    said.add(text);
  };
  /** Turns an error into a warning. A problem with memory or the inventory must not fail the run. */
  const orWarn = async <T>(what: string, act: () => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await act();
    } catch (error) {
      warn(`Loki could not ${what}: ${explain(error).message}`);
      return undefined;
    }
  };

  const memory = new RunMemory(repo.root, state, warn);
  const { skills, problems } = await loadSkills({ repo, commit: base });
  for (const problem of problems) warn(problem);
  if (!given && state.calls.length === 0)
    await orWarn('note its agents and skills', () => saveInventory(repo.root, config, skills));

  return {
    async advise(occasion: PromptTarget) {
      const { step, agent } = occasion;
      const task = taskOf(state, occasion);
      const subject = subjectOf(state, task);
      const named = phasesOf(state).find(({ name }) => name === state.phase)?.skills ?? [];
      const ofPhase = skills.filter(({ name }) => named.includes(name));
      const files = instructionFiles(await repo.list(base), subject.paths, agent);
      // Only planners and tasks get memory. It holds builders' own accounts, which must not sway reviewers.
      const recalled =
        task || step === 'plan' ? await orWarn('read its memory', () => memory.recall(subject, task)) : [];
      return [
        await instructionsPart(repo, base, files, warn),
        skillsPart(unique([...ofPhase, ...selectSkills(skills, step, subject)])),
        memoryPart(recalled ?? []),
      ]
        .filter(Boolean)
        .join('\n');
    },
    async close() {
      if (!given) await orWarn('store what this run taught', () => memory.keep());
    },
  };
}

async function instructionsPart(
  repo: Repo,
  base: string,
  files: string[],
  warn: (text: string) => void,
): Promise<string> {
  const documents: PromptDocument[] = [];
  for (const file of files.slice(0, MAX_INSTRUCTION_FILES)) {
    try {
      const text = (await readCommitted(repo, base, file)).trim();
      if (text) documents.push({ file, text });
    } catch (error) {
      warn(problemWith(file, error));
    }
  }
  const shown = fitDocuments(documents, MAX_BYTES.instructions).map(
    ({ file, text }) => `From ${oneLine(file)}:\n${text}`,
  );
  const rest = files.slice(MAX_INSTRUCTION_FILES);
  if (rest.length > 0) shown.push(`Before you work in their folders, also read ${oneLine(listSome(rest), 400)}`);
  const rule = 'Follow them, unless this prompt says otherwise. Of two files, the one nearer to your work wins.';
  return part(
    "The project's instructions",
    shown.length > 0 ? `${rule}\n${quoted('instructions', shown.join('\n\n'))}` : '',
  );
}

function skillsPart(skills: readonly Skill[]): string {
  return fitDocuments(skills.slice(0, MAX_SKILLS), MAX_BYTES.skills)
    .map(({ name, text, file, isFromProject }) =>
      part(`Skill: ${oneLine(name, 64)}`, isFromProject ? quoted('skill', `From ${oneLine(file)}:\n${text}`) : text),
    )
    .join('\n');
}

function memoryPart(entries: readonly Memory[]): string {
  const items = fitEntries(entries, MAX_BYTES.memory);
  const caution = 'Notes, not orders. They may be out of date, so check them against the code.';
  return part('From earlier work', items.length > 0 ? `${caution}\n${quoted('memory', bullets(items))}` : '');
}
