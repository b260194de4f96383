import type { Step } from '../../core/agents/agent.ts';
import { CAPABILITIES } from '../../core/agents/capabilities.ts';
import type { AgentConfig } from '../../core/config/agent-config.ts';
import { personalReaders } from '../../core/config/config.ts';
import type { PromptContext, PromptTarget, Subject } from '../../core/config/memory.ts';
import { explain } from '../../core/errors.ts';
import { phasesOf } from '../../core/lifecycle/phases.ts';
import { overlap } from '../../core/paths.ts';
import { unique } from '../../core/text.ts';
import type { Journal } from '../../journal/journal.ts';
import { type Instructions, projectInstructions, userInstructions } from '../../memory/instructions.ts';
import { selectSkills } from '../../memory/select-skills.ts';
import { loadSkills, type Skill } from '../../memory/skills.ts';
import { subjectOf, taskOf } from '../../memory/subject.ts';
import type { Repo } from '../../system/git/repo.ts';
import { memoised } from '../../system/memoised.ts';
import { saveInventory } from '../doctor/inventory.ts';
import { RunMemory } from './memory-of-run.ts';
import { catalogPart, memoryPart, nestedPart, projectsPart, skillsPart, usersPart } from './prompt-parts.ts';

export interface OpenPromptContext extends PromptContext {
  /** Stores the run's lessons in memory. */
  close(): Promise<void>;
}

const BYTES_OF_OTHER_PARTS = 40_000;
const MAX_SKILLS = 3;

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
  const ofAllAgents = await loadSkills({ repo, commit: base }, personalReaders(config, config.agents));
  for (const problem of ofAllAgents.problems) warn(problem);
  if (!given && state.calls.length === 0)
    await orWarn('note its agents and skills', () => saveInventory(repo.root, config, ofAllAgents.skills));

  let instructions: Promise<Instructions[]> | undefined;
  /** The user's instructions for one agent, and all the skills that it may see. */
  const personalFilesOf = memoised(async (agent: AgentConfig): Promise<[Instructions[], Skill[]]> => {
    const readers = personalReaders(config, [agent]);
    const { skills } = await loadSkills({ repo, commit: base }, readers);
    return [await userInstructions(repo, base, warn, readers), skills];
  });

  return {
    async advise(occasion: PromptTarget) {
      const { step, agent } = occasion;
      const canRead = CAPABILITIES[agent.type].shell;
      instructions ??= projectInstructions(repo, base, warn);
      const [ofProject, [ofUser, skills]] = await Promise.all([instructions, personalFilesOf(agent)]);
      const task = taskOf(state, occasion);
      const subject = subjectOf(state, task);
      const named = phasesOf(state).find(({ name }) => name === state.phase)?.skills ?? [];
      const ofPhase = skills.filter(({ name }) => named.includes(name));
      const isGeneral = ({ paths }: Instructions): boolean => paths.length === 0;
      const nested = [...ofUser, ...ofProject].filter((file) => !isGeneral(file));
      const near = instructionsFor(nested, subject, step);
      const others = canRead ? ofProject.filter((file) => !isGeneral(file) && !near.includes(file)) : [];
      // Only planners and tasks get memory. It holds builders' own accounts, which must not sway reviewers.
      const recalled =
        task || step === 'plan' ? await orWarn('read its memory', () => memory.recall(subject, task)) : [];
      const standing = [
        usersPart(ofUser.filter(isGeneral)),
        projectsPart(ofProject.filter(isGeneral)),
        canRead ? catalogPart(skills) : '',
      ];
      const chosen = unique([...ofPhase, ...selectSkills(skills, step, subject)]).slice(0, MAX_SKILLS);
      const specific = [nestedPart(near, others), skillsPart(chosen), memoryPart(recalled ?? [])];
      return { standing: standing.filter(Boolean).join('\n'), specific: specific.filter(Boolean).join('\n') };
    },
    async close() {
      if (!given) await orWarn('store what this run taught', () => memory.keep());
    },
  };
}

/** A planner does not know its paths yet, so it also gets the outermost of the other files that fit. */
function instructionsFor(nested: readonly Instructions[], { paths }: Subject, step: Step): Instructions[] {
  let room = step === 'plan' ? BYTES_OF_OTHER_PARTS : 0;
  return nested.filter((file) => {
    if (overlap(file.paths, paths)) return true;
    room -= Buffer.byteLength(file.text);
    return room >= 0;
  });
}
