import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { getMimeType } from 'hono/utils/mime';
import { Previews } from '../app/dashboard/previews.ts';
import { NotFoundError, RunCatalog } from '../app/dashboard/run-catalog.ts';
import { pageFiles, usualPort } from '../app/dashboard/site.ts';
import { rootOf } from '../app/runs/find.ts';
import { refuseInsideRun } from '../app/runs/inside-run.ts';
import { explain, LokiError } from '../core/errors.ts';
import { actions } from './actions.ts';
import { needsToken, ownPageOnly, strictHeaders } from './guards.ts';
import type { Services } from './services.ts';
import { views } from './views.ts';

export interface Dashboard {
  /** With the token in its fragment, which a browser sends to no server. */
  url: string;
  token: string;
  /** Also ends the previews, and any landing that is under way. */
  close(): Promise<void>;
}

const MAX_BODY_BYTES = 4_000_000;
const TOO_LARGE = { error: 'The request is larger than 4 MB.', remedy: 'Give a long text as a file, in a terminal.' };

function site(services: Services, token: string): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.use(strictHeaders, ownPageOnly);
  app.use('/api/*', needsToken(token));
  app.post('/api/*', bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (context) => context.json(TOO_LARGE, 413) }));
  app.use('/api/*', (_, next) => services.catalog.lookAtBranches().then(next));
  app.route('/api', views(services)).route('/api', actions(services));
  for (const [name, text] of pageFiles()) {
    const headers = { 'Content-Type': getMimeType(name) ?? 'text/plain' };
    app.get(name === 'index.html' ? '/' : `/${name}`, (context) => context.body(text, 200, headers));
  }
  app.notFound((context) =>
    context.json({ error: 'There is no such address.', remedy: 'docs/guides/dashboard.md lists the API.' }, 404),
  );
  app.onError((error, context) => {
    const { message, remedy } = explain(error);
    const status = error instanceof NotFoundError ? 404 : error instanceof LokiError ? 400 : 500;
    if (status === 500 && process.env.LOKI_DEBUG) console.error(error);
    return context.json({ error: message, remedy }, status);
  });
  return app;
}

/** Port 0 is any free one. By default it takes the project's usual port, or a free one if that is in use. */
export async function serveDashboard(cwd: string, port?: number): Promise<Dashboard> {
  refuseInsideRun();
  const root = rootOf(cwd);
  const token = randomBytes(24).toString('base64url');
  const closing = new AbortController();
  const previews = new Previews();
  const app = site({ cwd, catalog: new RunCatalog(root), previews, closing: closing.signal }, token);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const listen = (on: number): Promise<unknown> => once(server.listen(on, '127.0.0.1'), 'listening');
  await listen(port ?? usualPort(root)).catch(({ code, message }: NodeJS.ErrnoException) => {
    if (port === undefined) return listen(0);
    throw new LokiError(
      code === 'EADDRINUSE' ? `Port ${port} is in use.` : `The dashboard cannot listen on port ${port}: ${message}`,
      'Give another with --port, or leave it out to get a free one.',
    );
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/#token=${token}`,
    token,
    async close() {
      closing.abort();
      server.close().closeAllConnections();
      await previews.endAll();
    },
  };
}
