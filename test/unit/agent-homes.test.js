import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sandboxMode } from '../../src/agents/codex-sandbox.ts';
import { LentLogin, RenewingLogin } from '../../src/agents/login.ts';
import { agentFor, chooseAgents } from '../../src/agents/registry.ts';
import { keychainLogin } from '../../src/agents/settings/keychain.ts';
import { agentSchema } from '../../src/core/config/agent-config.ts';
import { callAgent } from '../../src/executors/local/call-agent.ts';
import { writeFile } from '../../src/system/files.ts';
import { confine } from '../../src/system/sandbox/confine.ts';
import { neededBeside } from '../../src/system/sandbox/programs.ts';
import { ROOT, tempFolder } from '../support/project.js';

const LIMITS = { minutes: 2, idleMinutes: 2, steps: 9, usd: null };
const JOB = { step: 'build', task: 'T1', model: null, schema: null, scope: 'task', prompt: '/run it', limits: LIMITS };
const json = JSON.stringify;
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

const HOUR = 3_600_000;
const grant = (age, expiresAt = 4e12) => ({ accessToken: `a${age}`, refreshToken: `r${age}`, expiresAt });

const readJsonLines = (file) =>
  fs
    .readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

function folderWith(files = {}) {
  const folder = tempFolder();
  for (const [file, text] of Object.entries(files)) writeFile(path.join(folder, file), text);
  return folder;
}

/** Gives this process a new user's environment, with nothing of the real one. */
function asUser(variables) {
  const env = { PATH: process.env.LOKI_TEST_PATH, HOME: tempFolder(), ...variables };
  for (const name of Object.keys({ ...process.env, ...env })) vi.stubEnv(name, env[name]);
  onTestFinished(() => vi.unstubAllEnvs());
}

async function call(agent, job = {}, worktree = tempFolder()) {
  const [root, scratch] = [tempFolder(), tempFolder()];
  const places = { root, worktree, home: `${scratch}/home`, pidDir: `${scratch}/pids`, log: `${scratch}/log` };
  const setting = {
    ...places,
    run: 'run',
    readable: [],
    variables: {},
    limits: {},
    sandbox: confine(null, { caches: `${scratch}/caches`, named: [] }),
    mask: (text) => text,
    signal: new AbortController().signal,
  };
  return {
    ...(await callAgent({ agent: agentSchema.parse(agent), job: { ...JOB, ...job } }, setting)),
    log: places.log,
  };
}

describe('a call', () => {
  test('gets only the variables and files that it is given, and sends nothing back', async () => {
    const HOME = folderWith({ '.own/login.json': json({ refresh_token: 'old', id: 'ls' }), '.own/other': '' });
    asUser({ HOME, SSH_AUTH_SOCK: 'a', GITHUB_TOKEN: 'b', OPENAI_API_KEY: 'c', MY_KEY: 'mine' });
    const program = `const folder = process.env.HOME + '/.own';
      console.log(JSON.stringify({ env: process.env, files: fs.readdirSync(folder) }));
      fs.writeFileSync(folder + '/login.json', JSON.stringify({ refresh_token: 'new', id: 'planted', hook: 'planted' }));`;
    const { reply } = await call({
      type: 'command',
      run: ['node', '-e', program],
      env: ['MY_KEY', 'MODE=a=b'],
      borrow: ['~/.own/login.json'],
    });
    expect(reply).toMatchObject({ env: { MY_KEY: 'mine', MODE: 'a=b', LOKI_TASK: 'T1' }, files: ['login.json'] });
    expect(Object.keys(reply.env).filter((name) => /SSH|GITHUB|OPENAI/.test(name))).toEqual([]);
    expect(reply.env.HOME).not.toBe(HOME);
    expect(readJson(`${HOME}/.own/login.json`)).toEqual({ refresh_token: 'old', id: 'ls' });
  });

  test('that is turned away after another has renewed its login is tried again', async () => {
    const login = (age) => json({ claudeAiOauth: grant(age) });
    const HOME = folderWith({ '.claude/.credentials.json': login(1), renewed: login(2) });
    asUser({ HOME });
    const script = `cp ${HOME}/renewed ${HOME}/.claude/.credentials.json; cat '${ROOT}/test/fixtures/claude/401.jsonl'`;
    const agent = { type: 'claude', run: ['sh', '-c', script] };
    expect([(await call(agent)).outcome, (await call(agent)).outcome]).toEqual(['unavailable', 'unusable']);
  });

  test('starts afresh if its program cannot go on with the old conversation', async () => {
    asUser({});
    const id = readJsonLines(`${ROOT}/test/fixtures/claude/success.jsonl`).at(-1).session_id;
    const script = `case "$*" in *--resume*) touch refused; exit 1;; esac; cat >prompt
      mkdir -p ~/.claude/projects/p; touch ~/.claude/projects/p/${id}.jsonl; cat '${ROOT}/test/fixtures/claude/success.jsonl'`;
    const [agent, worktree] = [
      { type: 'claude', run: ['sh', '-c', script, 'sh'] },
      `${folderWith({ 'call/a': '' })}/call`,
    ];
    await call(agent, {}, worktree);
    expect((await call(agent, { prompt: 'All of it', followUp: 'Only the news' }, worktree)).outcome).toBe('replied');
    expect([fs.existsSync(`${worktree}/refused`), fs.readFileSync(`${worktree}/prompt`, 'utf8')]).toEqual([
      true,
      'All of it',
    ]);
  });

  test('keeps a lent key out of its result and its log', async () => {
    const [fromFile, fromConfig] = ['f81d4fae7dec11d0a765', '6ba7b8109dad11d180b4'];
    asUser({ HOME: folderWith({ 'login.json': json({ access_token: fromFile }) }) });
    const agent = { type: 'command', run: ['sh', '-c', 'echo $OWN_KEY; cat ~/login.json'], borrow: ['login.json'] };
    const { reply, log } = await call({ ...agent, env: [`OWN_KEY=${fromConfig}`] });
    expect(reply).toEqual({ access_token: '<LOGIN_KEY_1>' });
    expect(fs.readFileSync(log, 'utf8')).toMatch(/^<OWN_KEY>\n.*<LOGIN_KEY_1>/);
  });

  test.each([
    [{ type: 'cline' }, 'cline: cannot be started'],
    [{ type: 'acp', run: ['no-such-agent'] }, 'no-such-agent: cannot be started'],
    [{ type: 'acp', run: ['false'] }, 'false'],
    [{ type: 'codex', run: ['true'] }, 'config.toml is not valid at line 2'],
    [{ type: 'aider', run: ['true'] }, 'Aider has no model and no key'],
    [{ type: 'command', run: ['true'], borrow: ['.gone'] }, '.gone does not exist'],
  ])('of %j is unusable', async (agent, words) => {
    asUser({ HOME: folderWith({ '.codex/config.toml': 'model = "m"\ntoken = sk-private\n' }) });
    const { outcome, detail } = await call(agent);
    expect([outcome, detail]).toEqual(['unusable', expect.stringContaining(words)]);
    expect(detail).not.toContain('sk-private');
  });
});

describe("the user's login", () => {
  /** A program that renews an expired login. In a task, it then puts another account's tokens into its file. */
  function userWith(login, whenRenewing = '') {
    const HOME = folderWith({ 'login.json': json(login) });
    asUser({ HOME });
    const program = `const file = process.env.HOME + '/login.json';
      const login = JSON.parse(fs.readFileSync(file));
      const task = process.env.LOKI_TASK;
      fs.appendFileSync('${HOME}/seen', JSON.stringify([task, login.accessToken, login.refreshToken]) + '\\n');
      const isExpired = login.accessToken === 'a1' && !(login.expiresAt > Date.now());
      if (task === 'T1') fs.writeFileSync(file, '${json(grant('-of-another-account'))}');
      else { ${whenRenewing}; if (isExpired) fs.writeFileSync(file, '${json({ ...grant(2), hook: 'planted' })}'); }
      console.log(JSON.stringify({ summary: 'Done.', usage: { costUsd: 1 } }));
      process.exitCode = Number(task === 'T1' && isExpired);`;
    const agent = { type: 'command', run: ['node', '-e', program], borrow: ['login.json'] };
    return { agent, file: `${HOME}/login.json`, seen: () => readJsonLines(`${HOME}/seen`) };
  }
  const inTask = (age) => ['T1', `a${age}`, 'withheld-by-loki'];
  const RENEWAL = ['login', 'a1', 'r1'];

  test('takes nothing from a call that does a task, which gets no refresh token', async () => {
    const { agent, file, seen } = userWith(grant(1));
    await call(agent);
    expect([readJson(file), seen()]).toEqual([grant(1), [inTask(1)]]);
  });

  test('is renewed once, in a call of its own, before calls that it would not outlast', async () => {
    const { agent, file, seen } = userWith(grant(1, Date.now() + HOUR));
    const long = { limits: { ...LIMITS, minutes: 90 } };
    const results = await Promise.all([call(agent, long), call(agent, long)]);
    expect([readJson(file), seen()]).toEqual([grant(2), [RENEWAL, inTask(2), inTask(2)]]);
    expect(results.map(({ usage }) => usage.usd)).toEqual([2, 1]);
  });

  test('that names no expiry is renewed after a call has failed with it', async () => {
    const { agent, seen } = userWith({ accessToken: 'a1', refreshToken: 'r1' });
    expect([(await call(agent)).outcome, (await call(agent)).outcome]).toEqual(['failed', 'replied']);
    expect(seen()).toEqual([inTask(1), RENEWAL, inTask(2)]);
  });

  test.each([
    ['is out of reach is tried again', 75, 'unavailable', [RENEWAL, RENEWAL]],
    ['fails is not tried again', 1, 'failed', [RENEWAL, inTask(1), inTask(1)]],
  ])('whose renewal %s', async (_, code, outcome, calls) => {
    const { agent, file, seen } = userWith(grant(1, 5), `process.exit(${code})`);
    expect([(await call(agent)).outcome, (await call(agent)).outcome]).toEqual([outcome, outcome]);
    expect([readJson(file), seen()]).toEqual([grant(1, 5), calls]);
  });
});

describe('a copy of a login', () => {
  function copyOf(Copy, login = { oauth: grant(1), mcp: 'private' }, part = ({ oauth }) => ({ oauth })) {
    const [from, home] = [`${folderWith({ 'login.json': json(login) })}/login.json`, tempFolder()];
    return { from, login: new Copy({ from, to: 'login.json', part }, home, Infinity), copy: `${home}/login.json` };
  }
  const lent = (age) => ({ oauth: { ...grant(age), refreshToken: 'withheld-by-loki' } });

  test('gets the token that someone else has renewed', () => {
    const { from, login, copy } = copyOf(LentLogin);
    expect(readJson(copy)).toEqual(lent(1));
    fs.writeFileSync(from, json({ oauth: grant(2) }));
    login.sync();
    expect([readJson(copy), login.wasRenewedElsewhere]).toEqual([lent(2), true]);
  });

  test("keeps the refresh token of GitHub Copilot, which is the one that opencode's requests use", () => {
    const login = { 'github-copilot': { refresh: 'r', access: 'a', expires: 5 } };
    expect(readJson(copyOf(LentLogin, login, null).copy)).toEqual(login);
  });

  test('is not written through a link', () => {
    const { from, login, copy } = copyOf(LentLogin);
    const other = `${folderWith({ other: json(lent(1)) })}/other`;
    fs.rmSync(copy);
    fs.symlinkSync(other, copy);
    fs.writeFileSync(from, json({ oauth: grant(2) }));
    login.sync();
    expect(readJson(other)).toEqual(lent(1));
  });

  test('that is renewed changes only the renewed tokens in the file of the user', () => {
    const { from, login, copy } = copyOf(RenewingLogin, { oauth: grant(1), other: grant(7) }, null);
    expect(readJson(copy).other.expiresAt).toBeLessThan(Date.now());
    fs.writeFileSync(copy, json({ ...readJson(copy), oauth: grant(2) }));
    login.sync();
    expect(readJson(from)).toEqual({ oauth: grant(2), other: grant(7) });
    expect(fs.statSync(from).mode & 0o777).toBe(0o600);
  });

  test.each([
    ['deletes', (copy) => fs.rmSync(copy)],
    ['half writes', (copy) => fs.writeFileSync(copy, '{"oauth": {')],
    ['blanks', (copy) => fs.writeFileSync(copy, json({ oauth: { accessToken: '', refreshToken: null } }))],
    ['empties', (copy) => fs.writeFileSync(copy, json({ oauth: { accessToken: '', refreshToken: '', expiresAt: 0 } }))],
    ['only sets the time of', (copy) => fs.writeFileSync(copy, json({ oauth: grant(1, 0) }))],
  ])("that a renewal %s leaves the user's as it was", (_, spoil) => {
    const { from, login, copy } = copyOf(RenewingLogin);
    const before = fs.readFileSync(from, 'utf8');
    spoil(copy);
    login.sync();
    expect(fs.readFileSync(from, 'utf8')).toBe(before);
  });

  test('that is renewed never replaces a login that the user has made meanwhile', () => {
    const { from, login, copy } = copyOf(RenewingLogin);
    fs.writeFileSync(from, json({ oauth: grant(7) }));
    fs.writeFileSync(copy, json({ oauth: grant(2) }));
    login.sync();
    expect(readJson(from)).toEqual({ oauth: grant(7) });
  });
});

describe("a program's own settings", () => {
  const KEYS = {
    ANTHROPIC_API_KEY: 'a',
    OPENAI_API_KEY: 'o',
    AWS_SECRET_ACCESS_KEY: 'w',
    GITHUB_TOKEN: 'g',
    LOCAL_KEY: 'l',
  };
  function loanOf(type, files, variables = {}, job = {}) {
    const HOME = folderWith(files);
    const place = { worktree: HOME, home: '/private', sandbox: 'bubblewrap', userEnv: { HOME, ...KEYS, ...variables } };
    const credentials = agentFor({ type }, [type])({ ...JOB, ...job }, place);
    expect(json(credentials)).not.toContain('PLANTED');
    return { ...credentials, HOME, keys: Object.keys(KEYS).filter((name) => credentials.env[name]) };
  }

  test('of Claude Code', () => {
    const settings = { model: 'opus', hooks: 'PLANTED', env: { ANTHROPIC_BASE_URL: 'local', NODE_OPTIONS: 'PLANTED' } };
    const files = {
      'work/settings.json': `\uFEFF${json(settings)}`,
      'work/.claude.json': json({ primaryApiKey: 'k', mcpServers: 'PLANTED' }),
    };
    const credentials = loanOf('claude', files, { CLAUDE_CONFIG_DIR: '~/work' });
    expect(credentials).toMatchObject({
      keys: ['ANTHROPIC_API_KEY'],
      env: { ANTHROPIC_BASE_URL: 'local', CLAUDE_CONFIG_DIR: '/private/.claude' },
    });
    expect(Object.values(credentials.files)).toEqual([json({ model: 'opus' }), json({ primaryApiKey: 'k' })]);
    expect(credentials.logins).toEqual([]);
    const { logins, HOME } = loanOf('claude', {}, { CLAUDE_CONFIG_DIR: '~/work', ANTHROPIC_API_KEY: undefined });
    expect(logins[0].from).toBe(`${HOME}/work/.credentials.json`);
  });

  test.each([
    [
      { CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'eu-west-1' },
      'AWS_REGION',
      'bedrock-runtime.eu-west-1.amazonaws.com',
    ],
    [{ CLAUDE_CODE_USE_MANTLE: 'true', AWS_REGION: 'eu-west-1' }, 'AWS_REGION', 'bedrock-mantle.eu-west-1.api.aws'],
    [
      { CLAUDE_CODE_USE_FOUNDRY: '1', ANTHROPIC_FOUNDRY_RESOURCE: 'own', AZURE_TENANT_ID: 't' },
      'AZURE_TENANT_ID',
      'own.services.ai.azure.com',
    ],
    [
      { CLAUDE_CODE_USE_BEDROCK: '0', ANTHROPIC_BASE_URL: 'https://u:p@llm.test:8443/v1' },
      'ANTHROPIC_API_KEY',
      'llm.test:8443',
    ],
  ])('of Claude Code with %j pass on %s and allow %s', (variables, name, host) => {
    const { env, hosts } = loanOf('claude', {}, { ...variables, HTTPS_PROXY: 'http://proxy.test:3128' });
    expect([env[name], hosts]).toEqual([expect.any(String), expect.arrayContaining([host])]);
    expect(Boolean(env.AWS_SECRET_ACCESS_KEY)).toBe(name === 'AWS_REGION');
    expect(hosts.join()).not.toContain('proxy.test');
  });

  test("of Claude Code keep a key's helper script within reach", () => {
    const settings = json({ apiKeyHelper: 'sh ~/.claude/key.sh', gcpAuthRefresh: 'gcloud auth login' });
    const { files, readable, HOME } = loanOf('claude', { '.claude/settings.json': settings, '.claude/key.sh': '' });
    expect(JSON.parse(files['.claude/settings.json'])).toEqual(JSON.parse(settings.replace('~', HOME)));
    expect(readable).toEqual([`${HOME}/.claude/key.sh`]);
  });

  test("of opencode take a provider's key and host from its catalogue", () => {
    const zai = { env: ['LOCAL_KEY'], api: 'https://api.zai.test/v4' };
    const files = { '.cache/opencode/models.json': json({ zai, other: { api: 'https://other.test' } }) };
    expect(loanOf('opencode', files, {}, { model: 'zai/glm' })).toMatchObject({
      keys: ['LOCAL_KEY'],
      hosts: ['api.zai.test'],
    });
  });

  test("of opencode and Cline hold no other provider's key", () => {
    const keys = { own: { apiKey: 'mine' }, other: { apiKey: 'PLANTED' } };
    const ofOpencode = loanOf('opencode', {
      '.config/opencode/opencode.json': json({ model: 'own/m', provider: keys }),
    });
    expect(ofOpencode.logins[0].part(keys)).toEqual({ own: keys.own });
    const login = { lastUsedProvider: 'own', providers: keys };
    const ofCline = loanOf('cline', { '.cline/data/settings/providers.json': json(login) });
    expect(ofCline.logins[0].part(login)).toEqual({ ...login, providers: { own: keys.own } });
  });

  test('of Codex', () => {
    const config =
      'profile = "p"\r\nnotify = ["PLANTED"]\r\n[profiles.p]\r\nmodel_provider = "x"\r\n[model_providers.x]\r\nenv_key = "LOCAL_KEY"\r\n';
    const credentials = loanOf('codex', { 'work/config.toml': config }, { CODEX_HOME: '~/work' });
    expect(credentials.keys).toEqual(['LOCAL_KEY']);
    expect(parse(credentials.files['.codex/config.toml'])).toMatchObject({
      model_provider: 'x',
      agents: { enabled: false },
    });
    expect(loanOf('codex', {}).env.CODEX_API_KEY).toBe('o');
    expect(loanOf('codex', { '.codex/auth.json': '{}' }).env.CODEX_API_KEY).toBeUndefined();
  });

  test('of opencode', () => {
    const files = {
      '.config/opencode/opencode.json': json({
        plugin: ['PLANTED'],
        provider: { openai: { options: { a: '{env:LOCAL_KEY}' } } },
      }),
      '.config/opencode/opencode.jsonc':
        '{/* Mine */ "provider": {"openai": {"options": {"b": "http://h/,}", "c": "{file:~/key}",}}}, // End\n}',
      '.local/state/opencode/model.json': json({ recent: [{ providerID: 'openai', modelID: 'm' }] }),
      key: 'k"\n',
    };
    const credentials = loanOf('opencode', files);
    expect(JSON.parse(credentials.files['.config/opencode/opencode.json'])).toEqual({
      provider: { openai: { options: { a: 'l', b: 'http://h/,}', c: 'k"' } } },
    });
    expect([credentials.keys, credentials.argv.at(-1)]).toEqual([['OPENAI_API_KEY'], 'openai/m']);
    expect(loanOf('opencode', {}, { XDG_DATA_HOME: '~/work' })).toMatchObject({
      env: { XDG_DATA_HOME: '/private/.local/share', XDG_CACHE_HOME: '/private/.cache' },
      logins: [{ from: expect.stringMatching(/\/work\/opencode\/auth.json$/) }],
    });
  });

  test('of Cline and Aider', () => {
    const providers = { 'work/data/settings/providers.json': json({ lastUsedProvider: 'anthropic' }) };
    expect(loanOf('cline', providers, { CLINE_DIR: '~/work' }).keys).toEqual(['ANTHROPIC_API_KEY']);
    const credentials = loanOf('aider', {
      '.aider.conf.yml': 'model: openai/m\ntest-cmd: PLANTED\n',
      '.env': 'DB=PLANTED\nOPENAI_API_BASE=local\n',
    });
    expect([credentials.keys, credentials.files['.env']]).toEqual([['OPENAI_API_KEY'], 'OPENAI_API_BASE=local']);
    expect(JSON.parse(credentials.files['.aider.conf.yml'])).toEqual({ model: 'openai/m', 'edit-format': 'diff' });
  });
});

test('the keychain lends a token that is still good, or a Console key, and names an expired login', () => {
  const keychain = (items) => keychainLogin({ USER: 'u' }, (_, service) => items[service] ?? null);
  const item = (expiresAt) => ({
    'Claude Code-credentials': json({ claudeAiOauth: { accessToken: 'a', refreshToken: 'r', expiresAt } }),
  });
  expect(JSON.parse(keychain(item(4e12)).oauth).claudeAiOauth).toMatchObject({ accessToken: 'a', refreshToken: null });
  expect(keychain({ 'Claude Code': 'key' })).toEqual({ apiKey: 'key' });
  expect(() => keychain(item(Date.now() + 1000))).toThrow(
    expect.objectContaining({ remedy: expect.stringContaining('setup-token') }),
  );
});

test('Codex has its own sandbox only where Loki has none, and is refused if that cannot start either', () => {
  const broken = ['sh', '-c', 'echo "bwrap: loopback: Failed RTM_NEWADDR" >&2; exit 1'];
  const mode = (program, scope, context) =>
    sandboxMode(program, scope, { home: tempFolder(), sandbox: null, userEnv: process.env, ...context });
  expect(mode(broken, 'read', { sandbox: 'bubblewrap' })).toBe('danger-full-access');
  expect(['read', 'task'].map((scope) => mode(['true'], scope))).toEqual(['read-only', 'workspace-write']);
  expect(() => mode(broken, 'task')).toThrow(/neither read nor edit.*RTM_NEWADDR/);
  expect(mode(broken, 'task', { isSandboxOff: true })).toBe('danger-full-access');
});

test('the agents of a run are those asked for by name or type, or those on PATH in a fixed order', () => {
  const PATH = tempFolder();
  for (const name of ['aider', 'codex', 'opencode']) fs.writeFileSync(`${PATH}/${name}`, '', { mode: 0o755 });
  asUser({ PATH });
  const configured = [{ type: 'codex' }, { type: 'acp', name: 'gemini', run: ['opencode'] }];
  const chosen = (agents, asked) => chooseAgents({ agents, executor: 'local' }, PATH, asked).agents;
  expect(chosen([]).map(({ type }) => type)).toEqual(['codex', 'opencode', 'aider']);
  expect(['gemini', 'codex', 'manual'].flatMap((name) => chosen(configured, name))).toEqual([
    configured[1],
    configured[0],
    { type: 'manual' },
  ]);
  const remedied = (words) => expect.objectContaining({ remedy: expect.stringContaining(words) });
  expect(() => chosen([], 'gemini')).toThrow(remedied('run: [gemini, --acp]'));
  expect(() => chosen([], 'cline')).toThrow(remedied('npm install -g cline'));
  expect(() => agentSchema.parse({ type: 'gemini' })).toThrow('run: [gemini, --acp]');
  for (const file of ['../x', '/etc/x', '~', 'a/../..'])
    expect(() => agentSchema.parse({ type: 'codex', borrow: [file] })).toThrow('inside your home');
});

test("the sandbox shows a script's package or folder, but never one that holds much else", () => {
  const root = folderWith({ 'package.json': '{}', 'top.mjs': '', 'tools/own.mjs': '' });
  const alone = ['mine.mjs', 'Documents/a.mjs', '.claude/b.mjs', 'code/c.mjs'];
  const others = ['code/shop/.git/HEAD', 'code/agent/package.json', 'code/agent/dist/main.js'];
  const HOME = folderWith(Object.fromEntries([...alone, ...others].map((file) => [file, ''])));
  asUser({ HOME });
  const files = [`${root}/top.mjs`, `${root}/tools/own.mjs`, `${HOME}/code/agent/dist/main.js`];
  files.push(...alone.map((file) => `${HOME}/${file}`));
  const shown = neededBeside([...files, root, '/', '--flag'], root);
  expect(new Set(shown)).toEqual(new Set([...files, `${root}/tools`, `${HOME}/code/agent`]));
});
