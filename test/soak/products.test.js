import { expect, test } from 'vitest';
import { exits, fact } from '../support/project.js';
import { COUNTS_ONE, journey, page, server, webApp } from '../support/web-app.js';

test('a product that speaks only HTTPS has its pages loaded and its journeys run', async () => {
  const secure = server().replace(
    "require('node:http').createServer(",
    "require('node:https').createServer({ key: fs.readFileSync('tls/key'), cert: fs.readFileSync('tls/cert') }, ",
  );
  const p = webApp({ files: { 'server.js': secure, 'public/index.html': page(), 'tls/.keep': '' } });
  const selfSigned = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=localhost'];
  p.sh('openssl', ...selfSigned, '-keyout', 'tls/key', '-out', 'tls/cert');
  const operation = { get: { responses: { 200: { description: 'The count' } } } };
  const api = { openapi: '3.0.3', info: { title: 'Counter', version: '1' }, paths: { '/broken': operation } };
  p.commit({ 'loki/journeys/count.journey.mjs': journey('counts one', COUNTS_ONE) });
  const change = { 'public/index.html': page('<script>missing()</script>'), 'openapi.yaml': JSON.stringify(api) };
  const result = exits(await p.verify(change), 2);

  expect(fact(result, 'app')).toMatchObject({
    problems: [expect.stringContaining('missing is not defined')],
    product: { isSecure: true },
  });
  expect(fact(result, 'journeys').status).toBe('pass');
  expect(fact(result, 'api').problems).toEqual([expect.stringContaining('500')]);
});

test('data that a product keeps in its home is gone at its next start', async () => {
  const before =
    "const folder = process.env.HOME + '/.counter';\nfs.mkdirSync(folder, { recursive: true });\nprocess.chdir(folder);";
  const journeys = ['a', 'b'].map((name) => [`loki/journeys/${name}.journey.mjs`, journey('counts one', COUNTS_ONE)]);
  const p = webApp({ files: { 'server.js': server({ before }), ...Object.fromEntries(journeys) } });
  expect(fact((await p.verify({ 'notes.json': '{}\n' })).json, 'journeys')).toMatchObject({ status: 'pass', gaps: [] });
});
