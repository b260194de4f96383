// The fact `app` on real frameworks, each with a sound change and a broken one. No start command is configured.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { NO_PROBES } from '../support/library.js';
import { fact, project } from '../support/project.js';
import { REGISTRY_VARIABLES } from '../support/real-tools.js';
import { need, pathWith, SHARED_GO_CACHE } from '../support/site.js';
import { page, server } from '../support/web-app.js';

const product = (files, { env, checks, ...config } = {}) =>
  project({ files, env, config: { sandbox: 'required', ...config, checks: { ...NO_PROBES, ...checks } } });

async function expectSoundThenBroken(p, sound, broken, fault) {
  const good = fact((await p.verify(sound)).json, 'app');
  expect(good.status, JSON.stringify(good)).toBe('pass');
  const bad = await p.verify(broken);
  expect([bad.code, fact(bad.json, 'app').problems.join('\n')]).toEqual([2, expect.stringMatching(fault)]);
  return good;
}

test('a Vite app with an API server on a port of its own', async () => {
  const main = (route) => `document.body.append('Visits: ', await (await fetch('${route}')).json());\n`;
  const p = product(
    {
      'package.json': JSON.stringify({ private: true, scripts: { dev: 'vite', server: 'node api.cjs' } }),
      'vite.config.mjs':
        "export default { server: { proxy: { '/count': 'http://localhost:3001', '/broken': 'http://localhost:3001' } } };\n",
      'api.cjs': server({ port: 'process.env.PORT ?? 3001' }),
      'index.html': page('<script type="module" src="/main.js"></script>'),
      'main.js': '',
    },
    { env: { PATH: pathWith('.', 'vite') } },
  );
  const good = await expectSoundThenBroken(
    p,
    { 'main.js': main('/count') },
    { 'main.js': main('/broken') },
    /gets 500 for GET \/broken/,
  );
  expect(good).toMatchObject({
    summary: '`npm run server` beside `npm run dev` starts, and a browser loads /',
    product: { port: 5173 },
  });
});

test('a Flask app that renders its pages from PostgreSQL', async () => {
  need('ls /usr/lib/postgresql/*/bin/initdb');
  const bin = `/usr/lib/postgresql/${fs.readdirSync('/usr/lib/postgresql').at(-1)}/bin`;
  // PostgreSQL refuses to run as root.
  const asUser = process.getuid() === 0 ? 'unshare --map-user=65534 --map-group=65534 ' : '';
  const services = [
    `${asUser}${bin}/initdb --no-sync --auth trust --username shop /tmp/data`,
    `${asUser}${bin}/postgres -D /tmp/data -k /tmp -F`,
    `${bin}/psql -h localhost -U shop postgres -c "create table items (name text); insert into items values ('Tea')"`,
  ];
  const app = (query) => `import pg8000.native
from flask import Flask, render_template_string

app = Flask(__name__)


@app.get("/")
def items():
    rows = pg8000.native.Connection("shop", database="postgres").run("${query}")
    return render_template_string('${page('{{ rows }}').trim()}', rows=rows)
`;
  const p = product(
    { 'requirements.txt': 'flask==3.1.2\npg8000==1.31.5\n', 'app.py': app('select 1') },
    { app: { services }, env: REGISTRY_VARIABLES },
  );
  await expectSoundThenBroken(
    p,
    { 'app.py': app('select name from items') },
    { 'app.py': app('select title from items') },
    /answers 500.*column "title" does not exist/s,
  );
});

test('a Go service', async () => {
  need('go version');
  const main = (...routes) => `package main

import (
	"log"
	"net/http"
)

func main() {
${routes.map((route) => `	http.HandleFunc("${route}", func(w http.ResponseWriter, _ *http.Request) { w.Write([]byte("ok")) })\n`).join('')}	log.Fatal(http.ListenAndServe(":8080", nil))
}
`;
  const p = product(
    { 'go.mod': 'module example.test/shop\n\ngo 1.19\n', 'cmd/shop/main.go': main('/health') },
    { checks: SHARED_GO_CACHE, env: { GOPROXY: 'off' } },
  );
  const change = (...routes) => ({ 'cmd/shop/main.go': main('/health', ...routes) });
  await expectSoundThenBroken(p, change('/items'), change('/health'), /`go run .\/cmd\/shop` exited with 1.*panic/s);
});
