// The sandbox around real processes. Every file, socket and server that they aim at is the test's own.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { configSchema } from '../../src/core/config/config.ts';
import { link } from '../../src/system/files.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { supervise } from '../../src/system/process/supervise.ts';
import { processTable } from '../../src/system/process/table.ts';
import { sandboxFor } from '../../src/workspace/confinement.ts';
import { createHome } from '../../src/workspace/home/private-home.ts';
import { setUp } from '../../src/workspace/setup/set-up.ts';
import { noise } from '../support/made-up-secrets.js';
import { project, tempFolder } from '../support/project.js';
import { site, statuses } from '../support/site.js';

async function listening(...address) {
  const server = net.createServer((socket) => socket.end()).listen(...address);
  onTestFinished(() => server.close());
  await once(server, 'listening');
  return server.address();
}

const connect = (...address) =>
  `node -e 'require("net").connect(...${JSON.stringify(address)}).on("connect", () => process.exit())'`;
const OWN_SERVER = `node -e 'const n = require("net"), s = n.createServer().listen(0, "127.0.0.1", () =>
  n.connect(s.address().port, "127.0.0.1", () => process.exit()))'`;

/** The names of the shell commands that succeed. */
async function possible(run, attempts) {
  const lines = Object.entries(attempts).map(([name, line]) => `(${line}) >/dev/null 2>&1 && echo ${name}`);
  return (await run(lines.join('\n'))).output.split('\n').filter(Boolean);
}

test('a check has its checkout, a home and its toolchains, and nothing of the user or of Loki', async () => {
  const secret = noise(24);
  const { p, site: checkout } = await site({ 'a.txt': 'a' }, { env: { OPENAI_API_KEY: secret } });
  const [home, linked] = [path.join.bind(null, p.home), path.join(p.home, 'linked')];
  p.git('worktree', 'add', '--quiet', '--detach', linked);
  const keys = ['.ssh/id', '.aws/credentials', '.config/gh/hosts.yml', '.netrc', '.local/state/loki/keys/receipt.pem'];
  const others = ['code/shop/.env', 'Documents/passwords.txt', '.local/share/app/db', '.cargo/credentials.toml'];
  const hidden = [
    ...[...keys, ...others].map((key) => home(key)),
    `${p.repo}/.env`,
    `${linked}/.env`,
    `${p.root}/other-call/file`,
  ];
  p.write(Object.fromEntries([...hidden, home('.pyenv/version')].map((file) => [file, 'private'])));
  const [socket, { port }] = [await listening(home('agent.sock')), await listening(0, '127.0.0.1')];

  const allowed = {
    checkout: 'touch new',
    home: 'touch ~/new',
    tmp: `mkdir -p ${p.root}-private`,
    history: 'git log --oneline && git show HEAD:a.txt',
    toolchain: 'grep private "$PYENV_ROOT/version"',
    loopback: OWN_SERVER,
  };
  const forbidden = {
    ...Object.fromEntries(hidden.map((file) => [file, `grep private ${file}`])),
    ...Object.fromEntries([p.repo, `${p.repo}/.git/objects`, p.home].map((to) => [to, `touch ${to}/stray`])),
    gitConfig: `cat ${p.repo}/.git/config`,
    socket: connect(socket),
    port: connect(port, '127.0.0.1'),
    environment: `grep -a ${secret} /proc/[0-9]*/environ`,
    loki: `test -e /proc/${process.pid}/environ`,
  };
  expect(await possible((line) => checkout.run(line), { ...allowed, ...forbidden })).toEqual(Object.keys(allowed));
  expect(fs.existsSync(`${p.root}-private`)).toBe(false);

  await checkout.close();
  expect(fs.readdirSync(path.dirname(checkout.folder))).toEqual(['.gitignore']);
});

test("a submodule's history and an active .venv in the user's checkout can be used, and no more of it", async () => {
  const inner = project({ files: { 'inner.txt': 'inner' } });
  const prepare = (p) => {
    p.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', inner.repo, 'inner');
    p.commit({});
    p.write({ '.venv/pyvenv.cfg': '', '.venv/lib/part': 'part', '.env': 'private' });
    p.write({ '.venv/bin/tool': '#!/bin/sh\ncat "$(dirname "$0")/../lib/part"\n' });
    fs.chmodSync(`${p.repo}/.venv/bin/tool`, 0o755);
    p.env.PATH = `${p.repo}/.venv/bin:${p.env.PATH}`;
  };
  const { p, site: checkout } = await site({ 'a.txt': 'a' }, { prepare });
  const attempts = { submodule: 'git -C inner show HEAD:inner.txt', tool: 'tool', rest: `cat ${p.repo}/.env` };
  expect(await possible((line) => checkout.run(line), attempts)).toEqual(['submodule', 'tool']);
});

test('toolchains in the home work with no setting, and the data beside them stays hidden', async () => {
  // For each installer: the folder that it puts on PATH, and a file elsewhere that its programs need.
  const layouts = {
    nvm: ['.nvm/versions/node/v22/bin', '.nvm/versions/node/v22/lib/node_modules/npm/cli.js'],
    fnm: ['.local/state/fnm_multishells/1/bin', '.local/share/fnm/node-versions/v22/installation/lib/part'],
    volta: ['.volta/bin', '.volta/tools/image/node/22/bin/node'],
    asdf: ['.asdf/shims', '.asdf/installs/nodejs/22/bin/node'],
    mise: ['.local/share/mise/shims', '.local/share/mise/installs/node/22/bin/node'],
    pyenv: ['.pyenv/shims', '.pyenv/versions/3.13/bin/python'],
    uv: ['.local/bin', '.local/share/uv/python/cpython-3.13/bin/python'],
    rustup: ['.cargo/bin', '.rustup/toolchains/stable/bin/rustc'],
    sdkman: ['.sdkman/candidates/java/current/bin', '.sdkman/candidates/java/21/lib/modules'],
    homebrew: ['.linuxbrew/bin', '.linuxbrew/Cellar/node/22/lib/part'],
    conda: ['miniforge3/bin', 'miniforge3/ssl/cacert.pem'],
    unknown: ['tools/zig/bin', 'tools/zig/lib/std.zig'],
  };
  const secrets = ['.local/share/uv/credentials/login', 'bin/../src/shop/.env', 'tools/notes.txt'];
  const prepare = (p) => {
    const links = {
      '.local/state/fnm_multishells/1': '../../share/fnm/aliases/default',
      '.local/share/fnm/aliases/default': '../node-versions/v22/installation',
      '.sdkman/candidates/java/current': '21',
    };
    const files = [
      ...Object.values(layouts).map(([, needed]) => needed),
      ...secrets,
      'lib/a',
      'miniforge3/conda-meta/a',
    ];
    p.write(Object.fromEntries(files.map((file) => [path.join(p.home, file), 'content'])));
    for (const [name, target] of Object.entries(links)) link(path.join(p.home, name), target);
    for (const [name, [bin, needed]] of Object.entries(layouts)) {
      p.write({ [`${p.home}/${bin}/${name}`]: `#!/bin/sh\ngrep content ${p.home}/${needed}\n` });
      fs.chmodSync(`${p.home}/${bin}/${name}`, 0o755);
    }
    const folders = [...Object.values(layouts).map(([bin]) => bin), 'bin', '.'];
    fs.mkdirSync(`${p.home}/bin`);
    p.env.PATH = [...folders.map((folder) => path.join(p.home, folder)), p.env.PATH].join(':');
  };
  const { p, site: checkout } = await site({ 'a.txt': 'a' }, { prepare });
  const programs = Object.keys(layouts).map((name) => [name, name]);
  const looks = secrets.map((file) => [file, `grep content ${path.join(p.home, file)}`]);
  const attempts = Object.fromEntries([...programs, ...looks]);
  expect(await possible((line) => checkout.run(line), attempts)).toEqual(Object.keys(layouts));
});

test('the checks settings give a variable, a cache, a socket and a server', async () => {
  const shared = tempFolder();
  const checks = { env: ['STAGE=x'], readable: ['~/data'], writable: [shared, '~/.m2'], network: true };
  const prepare = (p) => p.write({ [`${p.home}/data/rates.csv`]: 'rates' });
  const { p, site: checkout } = await site({ 'a.txt': 'a' }, { checks, prepare });
  const [socket, { port }] = [await listening(`${shared}/db.sock`), await listening(0, '127.0.0.1')];
  const attempts = {
    variable: 'test "$STAGE" = x',
    data: 'grep rates ~/data/rates.csv && ! touch ~/data/new',
    cache: 'touch ~/.m2/kept',
    socket: connect(socket),
    port: connect(port, '127.0.0.1'),
  };
  expect(await possible((line) => checkout.run(line), attempts)).toEqual(Object.keys(attempts));
  expect(fs.readdirSync(`${p.home}/.m2`)).toEqual(['kept']);
});

test("only set-up has the network and the registry's login, and its downloads last", async () => {
  const { p, site: checkout } = await site({ 'a.txt': 'a' });
  p.write({ [`${p.home}/.npmrc`]: 'registry=http://mirror.invalid/\n//mirror.invalid/:_authToken=hush\n' });
  const attempts = {
    registry: 'grep mirror.invalid ~/.npmrc',
    login: `cat ~/.npmrc ${p.home}/.npmrc | grep hush`,
    port: connect((await listening(0, '127.0.0.1')).port, '127.0.0.1'),
  };
  expect(await possible((line) => setUp(checkout, line), attempts)).toEqual(['registry', 'login', 'port']);
  expect(await possible((line) => checkout.run(line), attempts)).toEqual(['registry']);
  const keep = 'for cache in "$GOMODCACHE" "$GOCACHE" ~; do mkdir -p "$cache" && basename "$cache" > "$cache/a"; done';
  await checkout.run(keep, { downloads: true });
  await checkout.removeHome();
  expect((await checkout.run('cat "$GOMODCACHE/a" "$GOCACHE/a" ~/a 2>/dev/null')).output).toBe('go-modules\n');
});

test('a login in checks.env or checks.copy is kept from a download that may not have logins', async () => {
  const checks = { env: ['COMPANY=hush', 'STAGE=x'], copy: ['.npmrc'] };
  const prepare = (p) => p.write({ '.npmrc': '//a.invalid/:_authToken=hush\n//b.invalid/:_authToken=$COMPANY\n' });
  const { site: checkout } = await site({ 'a.txt': 'a' }, { checks, prepare });
  const attempts = { file: 'grep hush .npmrc', variable: 'test "$COMPANY" = hush', other: 'test "$STAGE" = x' };
  expect(await possible((line) => checkout.run(line, { downloads: true }), attempts)).toEqual(['other']);
  expect(await possible((line) => setUp(checkout, line), attempts)).toEqual(Object.keys(attempts));
});

test('links that a command leaves lead neither Loki nor the next command outside', async () => {
  const { p, site: checkout } = await site({ 'src/a.js': 'a' });
  const event = { event: 'test', key: 'k', file: null, path: ['leaked'], status: 'pass' };
  p.write({ [`${p.home}/.ssh/a.js`]: JSON.stringify(event) });
  const reports = '"$(node -p "JSON.parse(process.env.LOKI_PROBE).reports")"';
  const planted = await checkout.test(
    `ln -s ${p.home}/.ssh/a.js ${reports}/events-1 && mkfifo ${reports}/events-2 && rm -r src && ln -s ${p.home}/.ssh src &&
     mkdir -p node_modules/.bin && ln -s ${p.home}/.ssh/a.js node_modules/.bin/a`,
  );
  expect([planted.exitCode, statuses(planted)]).toEqual([0, {}]);
  expect((await checkout.run('cat node_modules/.bin/a')).output).not.toContain('leaked');
  fs.writeFileSync(checkout.writablePath('src/a.js'), 'edited');
  expect(p.read(`${p.home}/.ssh/a.js`)).toContain('leaked');
});

test("the user's git filters and bubblewrap itself run nothing from a checkout", async () => {
  const files = { '.gitattributes': '*.txt filter=loud\n', 'loud.sh': 'tr a-z A-Z\n', 'libcap.so.2': 'No library.' };
  const prepare = (p) => p.git('config', 'filter.loud.clean', 'sh ./loud.sh');
  const { p, site: checkout } = await site(files, { prepare, env: { LD_LIBRARY_PATH: '/no/such/folder:' } });
  const ran = await checkout.run('echo "echo planted" > loud.sh && echo words > a.txt && cp libcap.so.2 libc.so.6');
  expect([ran.exitCode, ran.output]).toEqual([0, '']);
  const blob = await checkout.worktree.git(['hash-object', '-w', 'a.txt']);
  expect(p.git('show', blob)).toBe('WORDS');
});

async function agent({ agents, home: inHome = {} } = {}) {
  const { p, site: checkout } = await site({ 'a.txt': 'a' });
  for (const [file, text] of Object.entries(inHome)) p.write({ [path.join(p.home, file)]: text });
  const sandbox = sandboxFor(await Repo.find(p.repo), configSchema.parse({ sandbox: 'required', agents }));
  const [cwd, home] = [checkout.folder, `${p.root}/agent-home`];
  const env = { PATH: p.env.PATH, ...createHome(home, sandbox.caches) };
  return (argv, launch) =>
    supervise({
      argv: sandbox.wrap(argv, env, { cwd, writable: [home], readable: [cwd], network: false }),
      ...{ cwd, env, pidDir: `${p.root}/register`, timeoutMs: 200_000, signal: new AbortController().signal },
      ...launch,
    });
}

test('a read-only persona cannot write, and exit codes pass through', async () => {
  const run = await agent();
  const exit = await run(['sh', '-c', 'cat a.txt; touch ~/note && ! touch new && exit 75']);
  expect(exit).toMatchObject({ code: 75, stdout: 'a', stderr: expect.stringContaining('Read-only') });
  expect(await run(['no-such-agent'])).toMatchObject({
    code: 127,
    stderr: expect.stringMatching(/^no-such-agent: cannot be started/),
  });
});

test('the logins that loki.yaml moves or borrows are hidden even in a folder that is shown', async () => {
  const agents = [
    { type: 'codex', env: ['CODEX_HOME=~/.pyenv/codex'] },
    { type: 'command', run: ['true'], borrow: ['.pyenv/login.json'] },
  ];
  const home = { '.pyenv/codex/auth.json': 'moved', '.pyenv/login.json': 'borrowed', '.pyenv/notes': 'shown' };
  const run = await agent({ agents, home });
  const { stdout } = await run(['cat', ...Object.keys(home).map((file) => path.join(process.env.HOME, file))]);
  expect(stdout).toBe('shown');
});

test("the time that an agent waits for Loki's checks counts against neither of its limits", async () => {
  const startedAt = Date.now();
  const launch = {
    argv: ['sleep', '1'],
    cwd: '/',
    env: process.env,
    pidDir: tempFolder(),
    timeoutMs: 100,
    idleMs: 100,
  };
  const cutOf = async (more) => (await supervise({ ...launch, signal: new AbortController().signal, ...more })).cut;
  expect(await cutOf({ pausedMs: () => Date.now() - startedAt })).toBeNull();
  expect(await cutOf({ argv: ['sleep', '600'], idleMs: Infinity, pausedMs: () => 50 })).toBe('timeout');
});

test('an agent that is cut off gets SIGINT and a moment, and leaves no process', async () => {
  const mark = `left-${noise(12, String(process.pid))}`;
  const script = `
    const stubborn = 'process.on("SIGINT", () => {}); console.log("ready"); setInterval(() => {}, 1e3)';
    require('child_process').spawn('node', ['-e', stubborn], { detached: true, stdio: 'inherit', env: { PATH: process.env.PATH, MARK: '${mark}' } });
    process.on('SIGINT', () => setTimeout(() => { console.log('cost'); process.exit(3); }, 100));`;
  const left = () => processTable().filter((row) => row.environment().includes(mark)).length;
  const seen = [];
  const exit = await (await agent())(['node', '-e', script], { onLine: () => seen.push(left()) < 0 });
  expect(exit).toMatchObject({ code: 3, cut: 'refused', stdout: 'ready\ncost\n' });
  expect([seen[0], left()]).toEqual([1, 0]);
});
