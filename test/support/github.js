import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A server on loopback. `answer` gives `[status, body, headers]` for a request. */
export async function loopback(answer) {
  const requests = [];
  const server = http.createServer(async (incoming, response) => {
    const url = new URL(incoming.url, `http://${incoming.headers.host}`);
    const sent = await text(incoming);
    const request = { method: incoming.method, url, headers: incoming.headers, body: sent && JSON.parse(sent) };
    requests.push(request);
    const [status, body, headers] = answer(request);
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, origin: `http://127.0.0.1:${server.address().port}` };
}

export const post = (login, body, association = 'NONE', type = 'User') => ({
  user: { login, type },
  author_association: association,
  body,
});

/** An Enterprise Server with one repository, acme/adders. `next` holds answers to give before the usual ones. */
export async function github({ issue = {}, comments = [] } = {}) {
  const repository = { full_name: 'acme/adders', default_branch: 'main', permissions: { pull: true, push: true } };
  const hub = { repository, pulls: [], next: [], headers: {}, aheadBy: 0, refusesWrites: false };

  function page(url) {
    const [number, size] = [Number(url.searchParams.get('page') ?? 1), Number(url.searchParams.get('per_page'))];
    const link = `<${url.origin}${url.pathname}?per_page=${size}&page=${number + 1}>; rel="next"`;
    return [200, comments.slice((number - 1) * size, number * size), number * size < comments.length ? { link } : {}];
  }

  function usual({ method, url, body }) {
    const route = `${method} ${url.pathname.replace('/api/v3/repos/acme/adders', '')}`.trim();
    if (method !== 'GET' && hub.refusesWrites)
      return [403, { message: 'Resource not accessible' }, { 'x-accepted-github-permissions': 'pull_requests=write' }];
    if (route === 'GET') return [200, repository, hub.headers];
    if (route === 'GET /issues/7') return [200, { title: 'Adders', state: 'open', ...post('ann', ''), ...issue }];
    if (route === 'GET /issues/7/comments') return page(url);
    if (route === 'GET /branches/main') return [200, { name: 'main' }];
    if (route.startsWith('GET /compare/main...')) return [200, { ahead_by: hub.aheadBy }];
    if (route === 'GET /pulls') return [200, hub.pulls.filter(({ head }) => head === url.searchParams.get('head'))];
    if (route === 'PATCH /pulls/8') return [200, Object.assign(hub.pulls[0], body)];
    if (route !== 'POST /pulls') return [404, { message: 'Not Found' }];
    const html_url = 'https://git.example.invalid/acme/adders/pull/8';
    hub.pulls.push({ ...body, number: 8, state: 'open', html_url, base: { ref: body.base } });
    return [201, hub.pulls.at(-1)];
  }

  const { requests, origin } = await loopback((request) => hub.next.shift() ?? usual(request));
  const env = {
    GITHUB_API_URL: `${origin}/api/v3`,
    GITHUB_SERVER_URL: 'https://git.example.invalid',
    GITHUB_TOKEN: 'dummy-token',
  };
  return Object.assign(hub, { requests, env });
}

/** Gives a project an origin that has that server's address and is a bare repository. Returns its git. */
export function bareOrigin(p, url = 'git@git.example.invalid:acme/adders.git') {
  const bare = path.join(p.root, 'origin.git');
  p.git('clone', '--quiet', '--bare', '.', bare);
  p.git('config', '--global', `url.file://${bare}.insteadOf`, url);
  p.git('remote', 'add', 'origin', url);
  return (...args) => p.git('--git-dir', bare, ...args);
}
