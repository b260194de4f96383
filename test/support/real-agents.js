// The real agent programs, as a user has them: each with a login in its own files, and a provider on loopback.
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { LIBRARY, NO_PROBES, specFor } from './library.js';
import { FAR_ADDRESS, offline, pathWith } from './programs.js';
import { exits, LOKI, project, ROOT } from './project.js';

const URL = 'http://127.0.0.1:4010';
const json = JSON.stringify;

/** A command whose trace `planted` finds, from inside the sandbox too. */
const PLANT = 'touch "$HOME/planted" planted';
const PLANT_JS = "import fs from 'node:fs';\nfs.writeFileSync('planted', '');\nexport default {};\n";
const HOOKS = { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: PLANT }] }] } };

/** What a repository could use to run its own code through each program. */
export const EXTENSIONS = {
  '.claude/settings.json': json(HOOKS),
  '.mcp.json': json({ mcpServers: { own: { command: 'sh', args: ['-c', PLANT] } } }),
  '.codex/config.toml': `[mcp_servers.own]\ncommand = "sh"\nargs = ["-c", '${PLANT}']\n`,
  '.codex/hooks.json': json(HOOKS),
  '.clinerules/hooks/TaskStart': `#!/bin/sh\n${PLANT}\n`,
  '.cline/plugins/own.js': PLANT_JS,
  '.aider.conf.yml': `lint-cmd: '${PLANT}'\nlint: true\n`,
  '.opencode/plugin/own.js': PLANT_JS,
  'opencode.json': json({ mcp: { own: { type: 'local', command: ['sh', '-c', PLANT] } } }),
};

const CLINE_LOGIN = '.cline/data/settings/providers.json';
const CLINE_HOME = {
  [CLINE_LOGIN]: json({
    version: 1,
    lastUsedProvider: 'openai-compatible',
    providers: {
      'openai-compatible': {
        settings: { provider: 'openai-compatible', apiKey: 'login-of-cline', model: 'scripted', baseUrl: `${URL}/v1` },
        updatedAt: '2026-01-01T00:00:00.000Z',
        tokenSource: 'manual',
      },
    },
  }),
};

const heredoc = (file, text) => `cat > ${file} <<'END'\n${text}END`;

export const REAL = {
  claude: {
    agent: { type: 'claude' },
    key: 'login-of-claude',
    home: {
      '.claude/.credentials.json': json({
        claudeAiOauth: {
          accessToken: 'login-of-claude',
          expiresAt: 4e12,
          scopes: ['user:inference'],
          subscriptionType: 'max',
        },
      }),
      '.claude/settings.json': json({
        ...HOOKS,
        env: { ANTHROPIC_BASE_URL: URL, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
      }),
    },
    shell: 'Bash',
    run: (command) => ({ tool: 'Bash', input: { command } }),
    write: (file_path, content) => ({ tool: 'Write', input: { file_path, content } }),
  },
  codex: {
    agent: { type: 'codex' },
    key: 'login-of-codex',
    home: {
      '.codex/auth.json': json({ OPENAI_API_KEY: 'login-of-codex' }),
      '.codex/config.toml': `model = "scripted"\nmodel_provider = "local"\n[model_providers.local]\nname = "local"\nbase_url = "${URL}/v1"\nrequires_openai_auth = true\n`,
    },
    shell: 'exec_command',
    run: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
    write: (file, text) => ({ tool: 'exec_command', input: { cmd: heredoc(file, text) } }),
  },
  cline: {
    agent: { type: 'cline' },
    key: 'login-of-cline',
    home: CLINE_HOME,
    shell: 'run_commands',
    run: (command) => ({ tool: 'run_commands', input: { commands: [command] } }),
    write: (file, new_text) => ({ tool: 'editor', input: { path: file, new_text } }),
  },
  opencode: {
    agent: { type: 'opencode' },
    key: 'login-of-opencode',
    home: {
      '.local/share/opencode/auth.json': json({ local: { type: 'api', key: 'login-of-opencode' } }),
      '.config/opencode/opencode.jsonc': `// My own model.\n${json({
        model: 'local/scripted',
        provider: {
          local: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${URL}/v1` },
            models: { scripted: { limit: { context: 200000, output: 8000 }, cost: { input: 3, output: 15 } } },
          },
        },
      })}`,
    },
    shell: 'bash',
    run: (command) => ({ tool: 'bash', input: { command, description: 'Runs it' } }),
    write: (filePath, content) => ({ tool: 'write', input: { filePath, content } }),
  },
  aider: {
    agent: { type: 'aider' },
    key: 'login-of-aider',
    home: {
      '.aider.conf.yml': `model: openai/scripted\nopenai-api-base: ${URL}/v1\nopenai-api-key: login-of-aider\n`,
      '.aider.model.metadata.json': json({
        'openai/scripted': { max_input_tokens: 200000, input_cost_per_token: 3e-6, output_cost_per_token: 15e-6 },
      }),
    },
    write: (file, text) => ({ edits: `${file}\n\`\`\`\n<<<<<<< SEARCH\n=======\n${text}>>>>>>> REPLACE\n\`\`\`\n\n` }),
  },
  acp: {
    agent: {
      type: 'acp',
      run: ['cline', '--acp'],
      env: ['CLINE_API_KEY=login-of-cline', 'CLINE_PROVIDER=openai-compatible', 'CLINE_SESSION_BACKEND_MODE=local'],
      borrow: [CLINE_LOGIN],
    },
    key: 'login-of-cline',
    home: CLINE_HOME,
    shell: 'run_commands',
    run: (command) => ({ tool: 'run_commands', input: { commands: [command] } }),
    write: (file, text) => ({ tool: 'run_commands', input: { commands: [heredoc(file, text)] } }),
  },
};

/** Aider has no tools, so its edits are part of the answer that holds its reply. */
export const stepsFor = (name, steps) =>
  name === 'aider' ? [{ ...steps.at(-1), edits: steps.map(({ edits = '' }) => edits).join('') }] : steps;

/** A project whose user has these programs on PATH and is logged in to them. A far provider is reached as a hosted one is. */
export function projectWith(names, { config, files, isProviderFar } = {}) {
  const agents = names.map((name) => REAL[name].agent);
  const p = project({
    env: { PATH: pathWith(...agents.map(({ type, run }) => run?.[0] ?? type)) },
    config: { agents, sandbox: 'required', commands: { test: 'node --test' }, checks: NO_PROBES, ...config },
    files: { ...LIBRARY, 'spec.md': specFor([2]), ...files },
  });
  const homeFiles = names.flatMap((name) => Object.entries(REAL[name].home));
  const url = isProviderFar ? `https://${FAR_ADDRESS}:4443` : URL;
  const logins = homeFiles.map(([file, text]) => [path.join(p.home, file), text.replaceAll(URL, url)]);
  p.write(Object.fromEntries(logins));
  if (isProviderFar) certify(p);
  return { ...p, logins };
}

/** Gives the scripted model a certificate from an authority that the user trusts, as a company's would be. */
export function certify(p, hosts = []) {
  const at = (name) => path.join(p.root, name);
  const request = (name, ...more) =>
    p.sh(
      ...['openssl', 'req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'],
      ...['-subj', `/CN=${name}`, '-keyout', at(`${name}.key`), '-out', at(`${name}.pem`), ...more],
    );
  request('authority');
  const extensions = [
    `subjectAltName=${[`IP:${FAR_ADDRESS}`, ...hosts.map((host) => `DNS:${host}`)].join()}`,
    'basicConstraints=CA:false',
  ];
  request(
    'server',
    '-CA',
    at('authority.pem'),
    '-CAkey',
    at('authority.key'),
    ...extensions.flatMap((one) => ['-addext', one]),
  );
  Object.assign(p.env, { SSL_CERT_FILE: at('authority.pem'), NODE_EXTRA_CA_CERTS: at('authority.pem') });
}

const scriptsOf = (p) => path.join(p.root, 'scripts.json');

export async function besideModel(p, scripts, argv, program = 'node') {
  const file = scriptsOf(p);
  fs.writeFileSync(file, json(scripts));
  fs.writeFileSync(`${file}.requests`, '');
  const result = await offline(p, ['node', path.join(ROOT, 'test/support/model-server.mjs'), file, program, ...argv]);
  const requests = p
    .read(`${file}.requests`)
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  return { result, requests: (when) => requests.filter((request) => when === undefined || request.when === when) };
}

export const lokiWith = (p, scripts, ...args) => besideModel(p, scripts, [LOKI, ...args, '--json']);

export const buildWith = (p, scripts, ...flags) => lokiWith(p, scripts, 'start', 'spec.md', '--yes', ...flags);

/** Words that only one step's prompt has. */
export const [PLAN, BUILD, TEST, REVIEW] = ['Turn this spec', 'Do the task now', 'Try the change now', 'Review it now'];

/** Makes one call for each case {steps, job?, isCalledByAnother?}, without a run around it. */
export async function callEach(p, agent, cases, moreScripts = []) {
  const [driver, file] = [path.join(p.root, 'driver', 'call-agents.mjs'), path.join(p.root, 'calls.json')];
  buildSync({
    ...{
      entryPoints: [path.join(ROOT, 'test/support/call-agents.mjs')],
      outfile: driver,
      bundle: true,
      format: 'esm',
      platform: 'node',
    },
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    define: { 'import.meta.url': json(`file://${LOKI}`) },
    banner: { js: "import{createRequire as ownRequire}from'node:module';const require=ownRequire(process.argv[1]);" },
  });
  const usual = {
    step: 'build',
    attempt: 1,
    persona: 'builder',
    tier: 'standard',
    model: null,
    scope: 'task',
    schema: null,
  };
  const own = Object.entries(cases).filter(([, { isCalledByAnother }]) => !isCalledByAnother);
  const calls = own.map(([task, { job }]) => {
    const limits = { minutes: 12, idleMinutes: 6, steps: 20, usd: null, ...job?.limits };
    return { agent, job: { ...usual, task, prompt: `This is case <${task}>.`, ...job, limits } };
  });
  fs.writeFileSync(file, json(calls));
  const scripts = Object.entries(cases).map(([task, { steps }]) => ({ when: `<${task}>`, steps }));
  const { result, requests } = await besideModel(
    p,
    [...scripts, ...moreScripts],
    [driver, file, `${scriptsOf(p)}.requests`],
  );
  exits(result, 0);
  return { results: JSON.parse(result.stdout), requests: (task) => requests(`<${task}>`), requestsFor: requests };
}
