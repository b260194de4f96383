import { hasClosedNetwork } from '../../core/agents/capabilities.ts';
import { isManifest } from '../../core/checks/file-roles.ts';
import { personalReaders } from '../../core/config/config.ts';
import type { Playbook } from '../../core/config/playbook.ts';
import { explain } from '../../core/errors.ts';
import { count, listSome, oneLine, unique } from '../../core/text.ts';
import { helpfulServers } from '../../memory/mcp-hints.ts';
import { selectSkills } from '../../memory/select-skills.ts';
import { loadSkills } from '../../memory/skills.ts';
import { Store } from '../../memory/store.ts';
import { subjectOfSpec } from '../../memory/subject.ts';
import type { Repo } from '../../system/git/repo.ts';
import { readRun, recentBuilds, storedRun } from '../runs/find.ts';
import type { RunSettings } from './manifest.ts';

/** How many runs to check for unfinished work. Each costs a journal read, and older runs are probably abandoned. */
const RECENT_RUNS = 5;
const PERSONA_BY_ACTION: Record<string, string> = { pin: 'pinner', plan: 'planner', build: 'builder', test: 'tester' };

/** What a run is about to use, in a few lines. The run's own first line gives the base and the caps. */
export async function preflight(repo: Repo, { base, spec, playbook, config }: RunSettings): Promise<string> {
  const { skills } = await loadSkills({ repo, commit: base }, personalReaders(config, config.agents));
  const subject = subjectOfSpec(spec);
  const likely = unique([...selectSkills(skills, 'plan', subject), ...selectSkills(skills, 'build', subject)]).map(
    ({ name }) => name,
  );
  const manifests = async (): Promise<string> => {
    const inRoot = [...(await repo.list(base)).keys()].filter((file) => !file.includes('/') && isManifest(file));
    return (await Promise.all(inRoot.map((file) => repo.read(base, file)))).join('\n');
  };
  const configured = Object.keys(config.mcp ?? {});
  const hints = (await helpfulServers(subject.text, manifests)).filter(({ name }) => !configured.includes(name));
  const rows = {
    State: [memoryState(repo.root), ...otherRuns(repo.root)].join('; '),
    Skills:
      likely.length > 0
        ? `${listSome(likely)}, for the tasks that call for them`
        : 'none for the spec as a whole; a task may still call for one',
    Personas: personasOf(playbook),
    MCP: listSome(configured),
  };
  const advice = hints.map(
    ({ name, why, setting, hosts }) =>
      `  Tip      The MCP server ${name} could help, as ${why}. Add it to loki.yaml:\n             mcp: {${name}: ${setting}}` +
      (hosts ? `\n             network: {allow: ${JSON.stringify(hosts)}}` : ''),
  );
  if (config.checks.network && !config.network && config.agents.some(hasClosedNetwork))
    advice.push(
      "  Tip      Your tests use the network, and the agents' is closed. Name what they need in loki.yaml:\n" +
        '             network: {allow: ["localhost:5432"]}',
    );
  const lines = Object.entries(rows).flatMap(([label, text]) =>
    text ? `  ${label.padEnd(9)}${oneLine(text, 600)}` : [],
  );
  return [...lines, ...advice].join('\n');
}

function memoryState(root: string): string {
  try {
    const { size } = new Store(root).files();
    return size > 0 ? `${count(size, 'note')} in memory` : 'nothing in memory yet';
  } catch (error) {
    return `memory cannot be read (${explain(error).message})`;
  }
}

function otherRuns(root: string): string[] {
  const unfinished = recentBuilds(root, RECENT_RUNS).flatMap((id) => {
    try {
      const { state, status } = readRun(storedRun(root, id));
      return state.ending?.reason === 'finished' || state.applied ? [] : [`${id} (${status.state})`];
    } catch {
      return [`${id} (unreadable; \`loki why ${id}\` says why)`];
    }
  });
  return unfinished.length > 0 ? [`unfinished: ${listSome(unfinished.reverse(), 3)}`] : [];
}

function personasOf({ phases }: Playbook): string {
  const sure = phases.flatMap(({ does, persona, panels, documents }) => [
    ...does.flatMap((action) => (['clarify', 'test'].includes(action) && persona) || PERSONA_BY_ACTION[action] || []),
    ...documents.flatMap(({ by }) => by ?? []),
    ...panels.filter(({ debate }) => !debate).flatMap(({ personas }) => personas),
  ]);
  const critics = phases.flatMap(({ panels }) =>
    panels.filter(({ debate }) => debate).flatMap(({ personas }) => personas),
  );
  return unique(sure).join(', ') + (critics.length > 0 ? `; ${count(critics.length, 'critic')} if needed` : '');
}
