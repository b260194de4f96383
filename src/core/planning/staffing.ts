// Chooses the persona for each task of a plan. The same manifest and plan always give the same choice.
import { TIERS } from '../agents/agent.ts';
import { describeRecord, type Persona, type TrackRecord } from '../config/persona.ts';
import type { RunState } from '../run/state.ts';
import { listSome, suggest } from '../text.ts';
import { type Fit, fitOf, pathsBeyond } from './fit.ts';
import type { Plan, Task } from './plan.ts';

type Staffing = Required<Pick<Task, 'persona' | 'staffing'>>;

/** A persona's track record counts only once it has this many tasks. */
const MIN_TO_JUDGE = 3;

export function staffingProblems({ manifest: { personas } }: RunState, plan: Plan): string[] {
  return plan.tasks.flatMap((task) => {
    const { id, persona: name } = task;
    if (!name) return [];
    const persona = Object.hasOwn(personas, name) ? personas[name] : undefined;
    const remedy = 'Leave "persona" out to have one chosen.';
    if (!persona) return `${id} names the unknown persona ${name}. ${suggest(name, Object.keys(personas))} ${remedy}`;
    if (persona.scope === 'read') return `${id} names ${name}, who only reads. ${remedy}`;
    const beyond = pathsBeyond(persona.scope, task);
    return beyond.length > 0
      ? `${id} names ${name}, who writes only ${persona.scope}, so not ${listSome(beyond)}. ${remedy}`
      : [];
  });
}

/** The plan with a persona for each task, and the reason for it. */
export function staffed(state: RunState, plan: Plan): Plan {
  const personas = Object.values(state.manifest.personas);
  const staff = (task: Task): Staffing => {
    if (!task.persona) return choose(personas, plan, task);
    const known = state.tasks.get(task.id);
    const earlier = known?.persona === task.persona ? known.staffing : undefined;
    return { persona: task.persona, staffing: task.staffing ?? earlier ?? 'the plan names it' };
  };
  return { ...plan, tasks: plan.tasks.map((task) => ({ ...task, ...staff(task) })) };
}

function choose(personas: readonly Persona[], plan: Plan, task: Task): Staffing {
  const usual = (staffing: string): Staffing => ({
    persona: task.category === 'research' ? 'investigator' : 'builder',
    staffing,
  });
  const requirements = plan.requirements.filter(({ id }) => task.requirements.includes(id));
  const needsCode = requirements.some(({ proof }) => proof === 'test');
  const fits = personas
    .filter((persona) => persona.words.length > 0 && isEligible(persona, task, needsCode))
    .map((persona) => fitOf(persona, task, requirements));
  const clear = fits.filter(({ isClear }) => isClear).sort(byMerit);
  const [best, next] = clear.filter(({ persona }) => !hasFailed(persona));
  if (!best) {
    const passed = clear[0]?.persona;
    return usual(
      passed ? `${passed.name} fits, but here ${describeRecord(passed.record)}` : 'no specialist clearly fits',
    );
  }
  const { name, record, scope, tier } = best.persona;
  if (next && byMerit(best, next) === 0) return usual(`${name} and ${next.persona.name} fit equally`);
  const other = fits.find(({ paths }) => paths.some((path) => !best.paths.includes(path)));
  if (other) return usual(`it spans the fields of ${name} and ${other.persona.name}`);
  const signs = [...best.words.map((word) => `"${word}"`).slice(0, 3), ...best.paths.slice(0, 2)];
  return {
    persona: name,
    staffing: `fits ${signs.join(', ')}; scope ${scope}; usual tier ${tier}; ${describeRecord(record)}`,
  };
}

/** Whether a persona may be given a task. Its scope must cover the task, and it must not hold a veto. */
function isEligible({ scope, veto }: Persona, task: Task, needsCode: boolean): boolean {
  if (veto) return false;
  if (task.category === 'research') return scope === 'documents';
  return scope === 'task' || (scope === 'tests' && !needsCode && pathsBeyond(scope, task).length === 0);
}

const NO_RECORD: TrackRecord = { landed: 0, blocked: 0, attempts: 0 };

const hasFailed = ({ record: { landed, blocked } = NO_RECORD }: Persona): boolean =>
  landed + blocked >= MIN_TO_JUDGE && blocked > landed;

/** The share of a persona's attempts that landed a task, smoothed so that a new persona starts at one half. */
const successOf = ({ record: { landed, attempts } = NO_RECORD }: Persona): number => (landed + 1) / (attempts + 2);

const byMerit = (a: Fit, b: Fit): number =>
  b.relevance - a.relevance ||
  successOf(b.persona) - successOf(a.persona) ||
  TIERS.indexOf(a.persona.tier) - TIERS.indexOf(b.persona.tier);
