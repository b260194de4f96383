// The requests that change something. docs/guides/dashboard.md lists them.
import { type Context, Hono } from 'hono';
import * as z from 'zod';
import { apply } from '../app/commands/apply.ts';
import { pendingApproval, reject } from '../app/commands/approve.ts';
import { answer, pause, steer, stop } from '../app/commands/control.ts';
import { pullRequest } from '../app/commands/pull-request.ts';
import type { StoredRun } from '../app/runs/find.ts';
import { type Launched, launch } from '../app/runs/launch.ts';
import { LokiError } from '../core/errors.ts';
import { tipOf } from '../core/run/state.ts';
import { runOf, type Services, send, withWarnings } from './services.ts';

const steering = z.strictObject({ text: z.string().default(''), model: z.string().optional() });
const answering = z.strictObject({ question: z.string(), text: z.string() });
const rejecting = answering.extend({ noGo: z.boolean().default(false) });
const revising = z.strictObject({ text: z.string() });
const applying = z.strictObject({ into: z.string(), head: z.string(), squash: z.boolean().default(false) });
const proposing = z.strictObject({ head: z.string(), title: z.string().optional(), draft: z.boolean().default(false) });
const starting = z.strictObject({
  spec: z.string().default(''),
  /** The bytes of a file. */
  upload: z.base64().optional(),
  playbook: z.enum(['build', 'heal']).default('build'),
  budget: z.number().positive().optional(),
});

async function bodyOf<T>(context: Context, schema: z.ZodType<T>): Promise<T> {
  const refuse = (cause: string): never => {
    throw new LokiError(cause, 'docs/guides/dashboard.md lists what each request takes.');
  };
  const parsed = schema.safeParse(await context.req.json().catch(() => refuse("The request's body is not JSON.")));
  return parsed.success ? parsed.data : refuse(z.prettifyError(parsed.error));
}

/** One line may be a sentence, a path or an issue, as on the command line. A longer text is the spec itself. */
function startRun(cwd: string, { spec, upload, playbook, budget }: z.output<typeof starting>): Promise<Launched> {
  const flags = [`--playbook=${playbook}`, ...(budget ? [`--budget=${budget}`] : [])];
  const text = spec.trim();
  const isOneLine = upload === undefined && !/[\n\0]/.test(text) && text.length < 2000;
  if (isOneLine) return launch(cwd, ['start', ...flags, '--', text]);
  return launch(
    cwd,
    ['start', ...flags, '-'],
    upload === undefined ? Buffer.from(spec) : Buffer.from(upload, 'base64'),
  );
}

export function actions(services: Services): Hono {
  const app = new Hono();
  /** The reply is the run's entry in the list, and whatever `work` adds to it. */
  const act = (verb: string, work: (run: StoredRun, context: Context) => Promise<object | undefined>): void => {
    app.post(`/runs/:run/${verb}`, async (context) => {
      const result = await work(runOf(services, context).run, context);
      return send(context, { ...runOf(services, context).summary(), ...result });
    });
  };
  const control = (verb: string, work: (run: StoredRun, context: Context) => unknown): void =>
    act(verb, async (run, context) => void (await work(run, context)));
  // Once a run has begun, its journal tells how it goes, an error included.
  const launched = (launching: Promise<Launched>): Promise<object> =>
    launching.then(({ run, warnings }) => ({ run, warnings }));

  app.post('/runs', async (context) =>
    send(context, await launched(startRun(services.cwd, await bodyOf(context, starting)))),
  );
  app.post('/demo', async (context) => send(context, await launched(launch(services.cwd, ['demo']))));

  control('pause', ({ root, id }) => pause(root, id));
  control('stop', ({ root, id }) => stop(root, id));
  act('resume', ({ root, id }) => launched(launch(root, ['resume', id])));
  control('steer', async ({ root, id }, context) => {
    const { text, model } = await bodyOf(context, steering);
    await steer(root, id, text, model);
  });
  control('answer', async ({ root, id }, context) => {
    const { question, text } = await bodyOf(context, answering);
    await answer(root, id, question, text);
  });
  control('reject', async ({ root, id }, context) => {
    const { question, text, noGo } = await bodyOf(context, rejecting);
    await reject(await pendingApproval(root, id, question), text, noGo);
  });
  act('revise', async ({ root, id }, context) => {
    const { text } = await bodyOf(context, revising);
    return launched(launch(root, ['revise', `--run=${id}`, text.trim() ? '-' : '--text='], Buffer.from(text)));
  });

  control('preview', (run) => services.previews.start(run));
  control('end-preview', ({ id }) => services.previews.end(id));
  act('apply', async ({ root, id }, context) => {
    const { squash, ...confirmed } = await bodyOf(context, applying);
    return withWarnings(services, (observer) => apply(root, id, { squash, confirmed }, observer));
  });
  act('pull-request', async ({ root, id }, context) => {
    const { head, title, draft } = await bodyOf(context, proposing);
    if (head !== tipOf(runOf(services, context).state))
      throw new LokiError('The run has changed since you were asked. Nothing was pushed.', 'Look at it as it is now.');
    return withWarnings(services, (observer) => pullRequest(root, id, { draft, ...(title && { title }) }, observer));
  });
  return app;
}
