import type { Check, CheckOutput, Gap } from '../../core/checks/check.ts';
import { isLokiFile, isTestFile } from '../../core/checks/file-roles.ts';
import type { GapId } from '../../core/checks/ids.ts';
import { matcher } from '../../core/paths.ts';
import type { Product } from '../../core/product/product.ts';
import { appOf, isServer, nameOf } from '../../product/app.ts';
import { whyDown } from '../../product/live.ts';
import type { App, Down, Report, Up } from '../../product/protocol.ts';
import { isDocsOrCi } from '../change/influence.ts';
import type { CheckContext } from '../context.ts';
import { digestOutput } from '../digest.ts';
import { describeFailure } from '../failures.ts';
import { ABOUT_SETTINGS, judgePages } from './pages.ts';
import { runProduct } from './run-product.ts';

const STACK_TRACE = /^\s+at .*:\d+|^Traceback |^panic: |panicked at /m;

const USAGE = /^[ \t]*usage\b/im;

const notStarted = (summary: string): CheckOutput => ({ summary, applies: false });

/** The product starts, and its pages load without a fault that the base does not have. */
export const app: Check<CheckContext> = {
  id: 'app',
  stages: ['baseline', 'attempt', 'merge', 'handover', 'final'],
  async run(context) {
    const { request, trees } = context;
    if (request.project.app === false) return notStarted('loki.yaml says that there is no product to start');
    const [now, old] = await Promise.all([appIn(context, trees.head), appIn(context, trees.onto)]);
    if (!now) return old && isServer(old) ? judgeLostStart(context, old) : notStarted('there is no product to start');
    if (leavesProductAlone(context)) return notStarted('only documents changed');
    // A task that only sets a new product up may leave it unable to start.
    const isInTask = request.stage === 'attempt' || request.stage === 'merge';
    if (isInTask && !old && request.claims.length === 0)
      return notStarted('a new product starts with its first requirement');
    if (!(await context.isSetUp(trees.head))) return notStarted('not started, as set-up failed');

    const ran = await runProduct(context, trees.head, now, { is: 'pages' });
    const { report } = ran;
    if (!report?.startup) {
      const gap: Gap = {
        id: 'app-not-run',
        reason: `Loki could not try the product. ${describeFailure(ran)}`,
        remedy: ABOUT_SETTINGS,
      };
      return { summary: 'could not be tried', gaps: [gap] };
    }
    if (report.startup.is !== 'up') return judgeDown(context, now, report.startup);
    const dropped = report.startup.ports.length === 0 && (await judgeSilence(context, report));
    if (dropped) return dropped;
    return {
      ...(await judgePages(context, now, report, () => reportOnBase(context))),
      product: await describeProduct(context, now, report.startup),
      ...(request.stage === 'final' && ran.artifacts.length > 0 && { artifacts: ran.artifacts }),
    };
  },
};

export const appIn = (context: CheckContext, tree: string): Promise<App | null> =>
  context.once(`app of ${tree}`, async () => {
    const { repo, request, trees } = context;
    // The planned start may not work before this change, and the base knows nothing of the plan.
    const { start: _start, ...ofEarlierWork } = request.plannedApp ?? {};
    const planned = tree === trees.base ? {} : tree === trees.head ? request.plannedApp : ofEarlierWork;
    const found = await appOf(repo, request.project, tree, planned);
    const kept = found?.pages?.filter((page) => !request.expectedChanges.includes(page));
    return found && { ...found, pages: kept?.length ? kept : null };
  });

/** Markdown in other folders may be a site's content. */
export const leavesProductAlone = ({ changed }: CheckContext): boolean =>
  changed.length > 0 && changed.every((file) => isDocsOrCi(file) && /^([^/]+$|\.|docs?\/)/.test(file));

/** What the product does without the change. Null if there is none, or it could not be tried. */
export async function reportOnBase(context: CheckContext): Promise<Report | null> {
  const { onto } = context.trees;
  const old = await appIn(context, onto);
  return old && (await context.isSetUp(onto)) ? (await runProduct(context, onto, old, { is: 'pages' })).report : null;
}

/** A product whose ports give no HTTP answer may speak another protocol. Null unless something shows that it is broken. */
async function judgeSilence(context: CheckContext, { log }: Report): Promise<CheckOutput | null> {
  const before = await reportOnBase(context);
  const answered = before?.startup?.is === 'up' && before.startup.ports.length > 0;
  if (!answered && (!STACK_TRACE.test(log) || STACK_TRACE.test(before?.log ?? ''))) return null;
  const problem = `The product closes the connection without an answer:\n${digestOutput(log).text}`;
  return { summary: 'the product does not answer', problems: [problem.trim().replace(/:$/, '.')] };
}

async function judgeLostStart(context: CheckContext, old: App): Promise<CheckOutput> {
  if ((await reportOnBase(context))?.startup?.is !== 'up') return notStarted('there is no product to start');
  const reason = `The base starts with ${nameOf(old)}. Loki cannot tell how the change starts.`;
  const remedy = 'Set `app.start` in loki.yaml, or `app: false` if the product is meant to be gone.';
  return { summary: 'no way to start it was found', gaps: [{ id: 'app-start-unknown', reason, remedy }] };
}

async function judgeDown(context: CheckContext, now: App, down: Down): Promise<CheckOutput> {
  const old = await appIn(context, context.trees.onto);
  const why = whyDown(down);
  const hasEndedWell = ({ is, exitCode }: Down): boolean => is === 'ended' && exitCode === 0;
  const plain = notStarted(`${why}, so it is no server`);
  const isHarmless = hasEndedWell(down) || down.is === 'silent';
  if (isHarmless && !isServer(now) && !(old && isServer(old))) return plain;

  const was = (await reportOnBase(context))?.startup;
  const what = `${why}:\n${digestOutput(down.output).text}`.trim().replace(/:$/, '.');
  const failure = { summary: 'the product does not start', problems: [`The product does not start: ${what}`] };
  const gap = (id: GapId, summary: string, reason: string): CheckOutput => ({
    summary,
    gaps: [{ id, reason, remedy: ABOUT_SETTINGS }],
  });
  if (was?.is === 'up') return failure;
  // A new server may catch its own crash, and exit with 0.
  if (hasEndedWell(down)) return !was && STACK_TRACE.test(down.output) && isServer(now) ? failure : plain;
  if (USAGE.test(down.output) && !STACK_TRACE.test(down.output) && down.is === 'ended') return plain;
  if (down.is === 'no-service')
    return gap('app-cannot-run', 'a service does not start', `Loki could not try the product, as ${what}`);
  // A command-line tool that is given no arguments may print its usage and fail.
  if (!isServer(now)) return was && hasEndedWell(was) && STACK_TRACE.test(down.output) ? failure : plain;
  if (was && !hasEndedWell(was))
    return gap(
      'app-red-on-base',
      'it does not start on the base either',
      `The product does not start, on the base either: ${what}`,
    );
  if (down.exitCode === 127 && !was && !context.request.hasPlan)
    return gap('app-cannot-run', 'its program is missing', `Loki could not try the product, as ${what}`);
  return failure;
}

async function describeProduct(context: CheckContext, { programs, services, site }: App, up: Up): Promise<Product> {
  const needsBuild = programs.some(({ buildsItself }) => !buildsItself);
  const steps = await Promise.all(
    (needsBuild ? (['setup', 'build'] as const) : (['setup'] as const)).map((name) =>
      context.command(context.trees.head, name),
    ),
  );
  // A static site that nothing builds is made only of the files in its folder.
  const isOnlyFolder = site !== null && !(await context.command(context.trees.head, 'build'));
  const changed = isOnlyFolder ? context.changed.filter(matcher([site])) : context.changed;
  return {
    install: [...steps.flatMap((step) => step?.line ?? []), ...programs.flatMap(({ download }) => download ?? [])],
    services,
    start: programs.map(({ command }) => command),
    ...(site !== null && { site }),
    port: up.followsPort ? null : (up.ports[0] ?? null),
    ...(up.host && { host: up.host }),
    ...(up.securePorts?.includes(up.ports[0] ?? 0) && { isSecure: true }),
    servesPages: up.servesPages,
    isChanged: changed.some((file) => !isTestFile(file) && !isDocsOrCi(file) && !isLokiFile(file)),
  };
}
