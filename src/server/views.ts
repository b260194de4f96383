// The requests that only read. docs/guides/dashboard.md lists them.
import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { positionOf } from '../app/commands/apply.ts';
import { previewPullRequest } from '../app/commands/pull-request.ts';
import { changesOf, fileOf, type Query } from '../app/dashboard/changes.ts';
import { callDetails, diffOf, documentsOf, receiptOfRun, screenshotOf, taskDetails } from '../app/dashboard/details.ts';
import type { FollowedRun } from '../app/dashboard/follow.ts';
import { listMemory, searchMemory } from '../app/knowledge/memory.ts';
import { requirementsViewOf } from '../report/dashboard/requirements.ts';
import { plainly } from '../report/plain.ts';
import { runOf, type Services, send, withWarnings } from './services.ts';

const POLL_MS = 400;

export function views(services: Services): Hono {
  const app = new Hono();
  const { catalog, previews } = services;
  const read = (path: string, find: (run: FollowedRun, query: Query) => object): void => {
    app.get(`/runs/:run${path}`, async (context) =>
      send(context, await find(runOf(services, context), (name) => context.req.query(name) ?? '')),
    );
  };

  app.get('/runs', (context) => send(context, catalog.list()));
  app.get('/events', (context) =>
    streamSSE(context, async (stream) => {
      // Each event is the whole list, so a client that was away has missed nothing.
      for (let sent = ''; !stream.aborted; await stream.sleep(POLL_MS)) {
        await catalog.lookAtBranches();
        const data = JSON.stringify(plainly(catalog.list()));
        if (data !== sent) await stream.writeSSE({ data });
        sent = data;
      }
    }),
  );
  app.get('/memory', async (context) => {
    const query = context.req.query('q')?.trim();
    return send(context, query ? await searchMemory(catalog.root, query, Infinity) : listMemory(catalog.root));
  });

  read('', (run) => run.view());
  read('/task', (run, query) => taskDetails(run, query('id')));
  read('/call', (run, query) => callDetails(run, query('id')));
  read('/diff', (run, query) => diffOf(run, query('task'), query('attempt')));
  read('/changes', changesOf);
  read('/file', fileOf);
  read('/requirements', ({ state }) => requirementsViewOf(state));
  read('/documents', async (run, query) => ({ documents: await documentsOf(run, query('question')) }));
  read('/receipt', receiptOfRun);
  read('/screenshot', (run, query) => screenshotOf(run, query('sha256')));
  read('/preview', ({ run }) => previews.viewOf(run));
  read('/apply', async (run) => ({ into: (await positionOf(await run.repo())).into }));
  read('/pull-request', ({ run }) =>
    withWarnings(services, (observer) => previewPullRequest(run.root, run.id, {}, observer)),
  );
  return app;
}
