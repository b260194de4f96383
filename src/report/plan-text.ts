import { describeRoute, type Route } from '../core/agents/route.ts';
import type { RunState } from '../core/run/state.ts';
import { shellQuote } from '../core/text.ts';
import type { Style } from './format.ts';
import { plain } from './plain.ts';

type Range = [number, number] | null;

export interface Quotation {
  state: RunState;
  /** The work plan. */
  file: string;
  flags: string[];
  items: { id: string; route: Route | null; range: Range }[];
  range: Range;
  /** The tasks and reviewers that `range` leaves out. */
  unpriced: string[];
  assumptions: string;
  text: string;
}

const nextOf = ({ file, flags }: Quotation): string =>
  ['loki', 'start', file.startsWith('-') ? `./${file}` : file, ...flags].map(shellQuote).join(' ');

const rounded = (range: Range): number[] | null => range?.map((usd) => Number(usd.toFixed(4))) ?? null;

/** The public output of `loki plan --json`. */
export function planJson(quotation: Quotation): object {
  const { state, file, items, range, unpriced, assumptions } = quotation;
  return {
    run: state.manifest.run,
    file,
    objective: state.plan?.objective,
    requirements: state.plan?.requirements.map(({ id, text }) => ({ id, text })),
    tasks: items.map(({ id, route, range: usd }) => {
      const { title, requirements, dependsOn, paths } = state.tasks.get(id) ?? {};
      return {
        id,
        title,
        requirements,
        dependsOn,
        paths,
        model: route && describeRoute(state, route),
        usd: rounded(usd),
      };
    }),
    setAside: state.plan?.setAside,
    cost: { usd: rounded(range), unpriced, assumptions },
    next: nextOf(quotation),
  };
}

export const planText = (quotation: Quotation, style: Style): string =>
  [
    plain(quotation.text),
    '',
    `Nothing was built. The work plan is yours to edit: ${plain(quotation.file)}`,
    `Next: ${style.cyan(plain(nextOf(quotation)))}`,
  ].join('\n');
