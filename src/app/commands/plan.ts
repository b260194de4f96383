import fs from 'node:fs';
import path from 'node:path';
import { priceList } from '../../agents/prices.ts';
import type { Playbook } from '../../core/config/playbook.ts';
import { LokiError } from '../../core/errors.ts';
import type { RunState } from '../../core/run/state.ts';
import { describePlan } from '../../engine/planning/describe.ts';
import { basisOf, describeEstimate, estimate, totalOf } from '../../engine/planning/estimate.ts';
import type { Quotation } from '../../report/plan-text.ts';
import { slug } from '../../specs/words.ts';
import { workPlanText } from '../../specs/write-work-plan.ts';
import { readIfExists, sha256, writeFile } from '../../system/files.ts';
import { findRun, readRun } from '../runs/find.ts';
import { begin, type Result, type RunObserver, resume } from '../runs/session.ts';
import { earlierPlanning, PLAN_SUFFIX, plansFirst, preparedBy, withEarlierPlan } from '../setup/earlier-plan.ts';
import { loadPlaybook } from '../setup/kit.ts';
import { loadSpec } from '../setup/load-spec.ts';
import { type StartOptions, settingsFor } from './start.ts';

/** The flags that must be passed to `start` again for the quote to stay valid. */
const REPEATED_FLAGS = ['playbook', 'agent', 'model', 'budget'] as const;

export type PlanOptions = Pick<StartOptions, (typeof REPEATED_FLAGS)[number]> & { out?: string };

/** Starts a run and stops it at its quote. `quotation` is null if the run stopped before it had a plan. */
export async function plan(
  cwd: string,
  argument: string | undefined,
  options: PlanOptions,
  observer: RunObserver,
): Promise<Result & { quotation: Quotation | null }> {
  const spec = await loadSpec(argument, cwd, observer);
  const playbook = stoppingAtQuote(loadPlaybook(options.playbook ?? 'build', cwd));
  const out = options.out === undefined ? undefined : path.resolve(cwd, options.out);
  if (out && fs.statSync(out, { throwIfNoEntry: false })?.isDirectory())
    throw new LokiError(`${options.out} is a folder.`, 'Give --out the name of a file, such as plan.md.');
  const { repo, settings } = await settingsFor(cwd, spec, playbook, options, observer, PLAN_SUFFIX);
  const earlier = await earlierPlanning(repo, settings, observer);
  const isInterviewed = earlier && !earlier.plan && earlier.questions.some(({ kind }) => kind === 'interview');
  const result = isInterviewed
    ? await resume(cwd, earlier.manifest.run, false, observer)
    : await begin(repo, withEarlierPlan(settings, earlier, observer), false, observer);

  const { state } = readRun(findRun(cwd, result.status.run));
  const prepared = preparedBy(state);
  if (!prepared) return { ...result, quotation: null };
  const wanted = out ?? path.join(repo.root, '.loki', 'plans', `${slug(spec.title, 6) || 'plan'}.md`);
  const file = saveWorkPlan(wanted, workPlanText(prepared, state.spec));
  const shown = (place: string): string => path.relative(fs.realpathSync(cwd), place);
  if (file !== wanted) observer.warn(`${shown(wanted)} holds a person's edits, so the plan went to ${shown(file)}.`);
  return { ...result, quotation: await quotationOf(state, shown(file), options) };
}

function stoppingAtQuote(playbook: Playbook): Playbook {
  const { name, phases } = playbook;
  const at = phases.findIndex(({ does }) => does.includes('plan'));
  const planning = phases[at];
  if (!planning || !plansFirst(playbook))
    throw new LokiError(
      `The playbook ${name} does not begin by planning, so it cannot be planned alone.`,
      'Leave out --playbook, or use `loki start`.',
    );
  const actions = phases.flatMap(({ does }) => does);
  if (actions[actions.indexOf('plan') + 1] === 'quote') return playbook;
  const does = planning.does.toSpliced(planning.does.indexOf('plan') + 1, 0, 'quote');
  return { ...playbook, phases: phases.with(at, { ...planning, does }) };
}

async function quotationOf(state: RunState, file: string, options: PlanOptions): Promise<Quotation> {
  const quoting = { state, priceOf: priceList(state.manifest.config.models.prices) };
  const costs = await estimate(quoting);
  const items = [...costs.tasks, ...costs.reviews];
  return {
    state,
    file,
    flags: REPEATED_FLAGS.flatMap((name) => (options[name] === undefined ? [] : [`--${name}`, String(options[name])])),
    items: costs.tasks,
    range: totalOf(items),
    unpriced: items.filter(({ range }) => !range).map(({ id }) => id),
    assumptions: await basisOf(quoting, items),
    text: `${describePlan(state)}\n${await describeEstimate(quoting, costs)}`,
  };
}

const withChecksum = (text: string): string => `${text}\n<!-- as Loki wrote it: ${sha256(text).slice(0, 16)} -->\n`;

function mayReplace(file: string): boolean {
  const entry = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!entry) return true;
  const text = entry.isFile() ? (readIfExists(file) ?? '') : '';
  return text === withChecksum(text.slice(0, Math.max(0, text.lastIndexOf('\n<!--'))));
}

/** Writes to `wanted`, or beside it if anyone but Loki has written there. Returns the file. */
function saveWorkPlan(wanted: string, text: string): string {
  const { dir, name, ext } = path.parse(wanted);
  let file = wanted;
  for (let n = 2; !mayReplace(file); n++) file = path.join(dir, `${name}-${n}${ext}`);
  writeFile(file, withChecksum(text));
  return file;
}
