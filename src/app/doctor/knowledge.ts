import { AGENT_TYPES } from '../../core/config/agent-config.ts';
import { type Config, personalReaders } from '../../core/config/config.ts';
import { explain } from '../../core/errors.ts';
import { count, listSome } from '../../core/text.ts';
import { projectInstructions, userInstructions } from '../../memory/instructions.ts';
import { SKILLS_FOLDER } from '../../memory/skill-files.ts';
import { loadSkills, type Skill } from '../../memory/skills.ts';
import { Store } from '../../memory/store.ts';
import { findProgram } from '../../system/files.ts';
import { loadPersonas } from '../knowledge/personas.ts';
import { checkedOut } from '../setup/repository.ts';
import { changesSinceLastRun } from './inventory.ts';
import type { Observation } from './observation.ts';

/** The agents whose personal files a run would read. If loki.yaml names none, a run takes those on PATH. */
function readersOf(config: Config): Config['agents'] {
  const onPath = AGENT_TYPES.filter((type) => findProgram(type)).map((type) => ({ type }));
  return personalReaders(config, config.agents.length > 0 ? config.agents : onPath);
}

export async function observeSkills(root: string, config: Config): Promise<Observation> {
  const head = await checkedOut(root);
  const { skills, problems } = await loadSkills(head, readersOf(config));
  if (await head?.repo.git(['--no-optional-locks', 'status', '--porcelain', '--', SKILLS_FOLDER]))
    problems.push(`${SKILLS_FOLDER} has uncommitted changes, which no run sees.`);
  if (problems.length > 0)
    return {
      warning: problems.join('\n'),
      remedy: 'Commit the skills as they should be; see docs/guides/customize.md.',
    };
  const from = (origin: Skill['origin']): string[] =>
    skills.flatMap((skill) => (skill.origin === origin ? skill.name : []));
  const named = (whose: string, names: string[]): string =>
    names.length > 0 ? `, and ${whose} ${listSome(names)}` : '';
  return `${from('loki').length} built in${named("the project's", from('project'))}${named('your own', from('user'))}`;
}

export async function observeInstructions(root: string, config: Config): Promise<Observation> {
  const head = await checkedOut(root);
  if (!head) return 'none yet';
  const problems: string[] = [];
  const warn = (text: string): void => void problems.push(text);
  const found = await Promise.all([
    projectInstructions(head.repo, head.commit, warn),
    userInstructions(head.repo, head.commit, warn, readersOf(config)),
  ]);
  if (problems.length > 0)
    return { warning: problems.join('\n'), remedy: 'Correct the file, and commit it if it is in the project.' };
  return (
    listSome(
      found.flat().map(({ file }) => file),
      8,
    ) || 'no AGENTS.md or CLAUDE.md'
  );
}

export async function observePersonas(root: string): Promise<Observation> {
  const head = await checkedOut(root);
  return head ? `${Object.keys(await loadPersonas(head.repo, head.commit)).length}, all valid` : 'those built in';
}

export function observeMemory(root: string): Observation {
  try {
    const { entries, problems } = new Store(root).read();
    if (problems.length > 0) return { warning: problems.join('\n'), remedy: 'Correct the file, or delete it.' };
    return entries.length > 0 ? `${count(entries.length, 'note')} in .loki/memory` : 'nothing yet';
  } catch (error) {
    const { message, remedy } = explain(error);
    return { warning: message, remedy };
  }
}

export async function observeChanges(root: string, config: Config): Promise<Observation> {
  const changes = changesSinceLastRun(
    root,
    config,
    (await loadSkills(await checkedOut(root), readersOf(config))).skills,
  );
  if (!changes) return 'no earlier run to compare agents and skills with';
  if (changes.length === 0) return 'the same agents and skills as in the last run';
  return {
    warning: `since the last run: ${changes.join('; ')}`,
    remedy:
      'Nothing was adopted. A run uses the committed skills, and the agents in loki.yaml or, without any, on PATH.',
  };
}
