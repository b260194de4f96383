// What reaches the real agent programs, as the scripted model sees it in their requests.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CAPABILITIES } from '../../src/core/agents/capabilities.ts';
import { doneReply, planFor, source, testOf } from '../support/library.js';
import { pinned } from '../support/programs.js';
import { exits, ROOT } from '../support/project.js';
import {
  BUILD,
  buildWith,
  callEach,
  lokiWith,
  PLAN,
  projectWith,
  REAL,
  REVIEW,
  stepsFor,
  TEST,
} from '../support/real-agents.js';

const PLANNING = { when: PLAN, steps: [{ reply: planFor({ 2: {} }) }] };
const RETRY = 'Attempt 1 failed';
const DONE = { reply: { summary: 'Done.' } };
const skill = (description, body) => `---\ndescription: ${description}\n---\n${body}\n`;

const PROJECT_FILES = {
  'AGENTS.md': `${'- Keep functions short.\n'.repeat(2000)}- RULE-AT-THE-END\n`,
  'CLAUDE.md': 'RULE-OF-CLAUDE. See @docs/style.md\n',
  'docs/style.md': 'RULE-IMPORTED\n',
  'src/CLAUDE.md': 'RULE-NESTED\n',
  '.claude/rules/tests.md': '---\npaths: ["test/**"]\n---\nRULE-FOR-TESTS\n',
  '.claude/skills/arithmetic/SKILL.md': skill('SKILL-DESCRIBED', 'SKILL-BODY'),
};
const USER_FILES = {
  '.claude/CLAUDE.md': 'PRIVATE-TO-claude\n',
  '.codex/AGENTS.md': 'PRIVATE-TO-codex\n',
  '.config/opencode/AGENTS.md': 'PRIVATE-TO-opencode\n',
  '.agents/skills/tone/SKILL.md': skill('SKILL-OF-THE-USER', 'Be brief.'),
};
const RULES = ['AT-THE-END', 'OF-CLAUDE', 'IMPORTED', 'NESTED', 'FOR-TESTS'].map((end) => `RULE-${end}`);
const MCP = {
  glossary: {
    run: ['node', path.join(ROOT, 'test/support/mcp-server.mjs')],
    env: ['WORD=quince'],
    personas: ['builder'],
  },
};

test.for(Object.keys(REAL))(
  '%s builds a spec through the proxy, with instructions, skills and MCP tools',
  async (name) => {
    const { write, run, key } = REAL[name];
    const able = CAPABILITIES[name];
    const p = projectWith([name], { files: PROJECT_FILES, config: { mcp: MCP }, isProviderFar: name !== 'acp' });
    p.write(Object.fromEntries(Object.entries(USER_FILES).map(([file, text]) => [path.join(p.home, file), text])));
    const first = [
      ...(able.shell ? [run('cat .loki/skills/arithmetic/SKILL.md')] : []),
      ...(able.mcp ? [{ tool: 'look_up', input: {} }] : []),
      write('src/add2.js', source(2, able.continues ? 'return x + 3;' : undefined)),
      write('test/add2.test.js', testOf(2)),
      { reply: doneReply(2) },
    ];
    const second = able.shell ? [run("sed -i 's/+ 3/+ 2/' src/add2.js"), { reply: doneReply(2) }] : [];
    const isWhole = name === 'claude' || name === 'codex';
    const scripts = [
      { when: RETRY, steps: second },
      { when: BUILD, steps: stepsFor(name, first) },
      { when: TEST, steps: [DONE] },
      { when: REVIEW, steps: [{ reply: { findings: [] } }] },
      PLANNING,
    ];
    const { result, requests } = await buildWith(p, scripts, '--playbook', isWhole ? 'build' : 'quick');

    const status = exits(result, 0);
    expect(status).toMatchObject({ headline: 'VERIFIED', tasks: [{ id: 'T2', attempts: able.continues ? 2 : 1 }] });
    expect(p.git('diff', '--name-only', 'main', status.branch)).toBe('src/add2.js\ntest/add2.test.js');
    expect(new Set(requests().map((request) => request.key))).toEqual(new Set([key]));
    for (const [file, text] of p.logins) expect(p.read(file)).toBe(text);
    expect(p.events('call.finished').flatMap(({ refused = [] }) => refused)).toEqual([]);

    for (const step of [PLAN, BUILD, ...(isWhole ? [TEST, REVIEW] : [])])
      expect([step, RULES.filter((rule) => !requests(step)[0].raw.includes(rule))]).toEqual([step, []]);
    const personal = new Set(requests().flatMap(({ raw }) => raw.match(/(?<=PRIVATE-TO-)[a-z]+/g) ?? []));
    expect([...personal]).toEqual(['claude', 'codex', 'opencode'].filter((owner) => owner === name));
    const built = requests(BUILD).at(-1).raw;
    const arrived = (words) => words.filter((word) => built.includes(word));
    const ofSkills = ['SKILL-DESCRIBED', 'SKILL-BODY', 'SKILL-OF-THE-USER'];
    if (able.shell) expect(arrived(ofSkills)).toEqual(ofSkills);
    // As an ACP agent, Cline ignores the servers that it is given.
    if (able.mcp && name !== 'acp') expect(arrived(['day is quince'])).toHaveLength(1);
    expect(requests(PLAN)[0].raw).not.toContain('look_up');
    const searches = (step) => requests(step)[0].tools.some((tool) => /web_?search/i.test(tool));
    if (isWhole) expect([PLAN, BUILD].map(searches)).toEqual([true, false]);

    if (!able.continues) return;
    // The retry holds the first attempt's steps, and is charged for its own two answers only.
    expect(requests(RETRY)[0].raw).toContain('SKILL-BODY');
    const [, retry] = p.events('call.started').filter(({ step }) => step === 'build');
    const { usage } = p.events('call.finished').find(({ id }) => id === retry.id);
    expect(usage).toMatchObject({ inputTokens: 2400, outputTokens: 100 });
    if (name === 'codex') expect([usage.isAssumed, status.cost.isAssumed]).toEqual([true, true]);
  },
);

test("Claude Code edits settings files and obeys deny rules, and its sub-agent has only its parent's tools", async () => {
  const p = projectWith(['claude']);
  const settings = path.join(p.home, '.claude/settings.json');
  p.write({
    [settings]: JSON.stringify({ ...JSON.parse(p.read(settings)), permissions: { deny: ['Bash(touch *)'] } }),
  });
  const { write, run } = REAL.claude;
  const delegate = { tool: 'Agent', input: { description: 'Help', prompt: 'This is case <helper>.' } };
  const { results, requests } = await callEach(p, REAL.claude.agent, {
    builder: { steps: [write('.npmrc', 'fund=false\n'), run('touch denied'), DONE] },
    planner: { steps: [delegate, DONE], job: { scope: 'read' } },
    helper: { steps: [write('made.txt', 'Made.\n'), { text: 'Helped.' }], isCalledByAnother: true },
  });
  const newFiles = (task) => p.git('-C', results[task].worktree, 'status', '--porcelain');
  expect([newFiles('builder'), newFiles('planner')]).toEqual(['?? .npmrc', '']);
  expect(requests('helper')[0].tools.join()).not.toMatch(/Write|Edit|Bash/);
  expect(results.planner).toMatchObject({ outcome: 'replied', usage: { outputTokens: 4 * 50 } });
});

test("Codex from its own installer starts in the sandbox, and works through its default model's code tool", async () => {
  const p = projectWith(['codex']);
  const vendor = path.resolve(pinned('codex'), `../../../codex-linux-${process.arch}/vendor`);
  const standalone = path.join(p.home, '.codex/packages/standalone');
  fs.mkdirSync(path.join(standalone, 'releases'), { recursive: true });
  p.sh('cp', '-r', path.join(vendor, fs.readdirSync(vendor)[0]), path.join(standalone, 'releases/1'));
  fs.symlinkSync('releases/1', path.join(standalone, 'current'));
  fs.mkdirSync(path.join(p.home, '.local/bin'), { recursive: true });
  fs.symlinkSync(path.join(standalone, 'current/bin/codex'), path.join(p.home, '.local/bin/codex'));
  p.env.PATH = `${p.home}/.local/bin:${process.env.LOKI_TEST_PATH}`;
  const config = path.join(p.home, '.codex/config.toml');
  p.write({ [config]: p.read(config).replace('model = "scripted"\n', '') });

  const code = `text(await tools.exec_command({cmd: "rg --version >found.txt"}))`;
  const { results } = await callEach(p, REAL.codex.agent, {
    builder: { steps: [{ tool: 'exec', input: code }, DONE] },
  });
  expect(results.builder).toMatchObject({ outcome: 'replied', model: expect.stringMatching(/^gpt-/) });
  expect(p.read(path.join(results.builder.worktree, 'found.txt'))).toContain('ripgrep');
});

test('an ACP agent is given the MCP servers', async () => {
  const agent = { type: 'acp', run: ['opencode', 'acp'], borrow: Object.keys(REAL.opencode.home) };
  const p = projectWith(['opencode'], { config: { agents: [agent], mcp: MCP } });
  const { requests } = await lokiWith(
    p,
    [{ when: 'short trial', steps: [{ tool: 'look_up', input: {} }, DONE] }],
    'doctor',
    '--live',
  );
  expect(requests().at(-1).raw).toContain('day is quince');
});

test('doctor --live says what works, and what a wrong key or a shell that is not used means', async () => {
  const p = projectWith(['claude', 'codex']);
  const when = 'short trial of your tools';
  const live = async (ofClaude, ofCodex) => {
    const scripts = [
      { when, api: 'messages', steps: ofClaude },
      { when, api: 'responses', steps: ofCodex },
    ];
    const { result } = await lokiWith(p, scripts, 'doctor', '--live');
    return [result.code, ...result.json.checks.filter(({ name }) => name.startsWith('live'))];
  };
  const working = (name) => [
    REAL[name].run('sh trial.sh; echo edited >>note.txt; cat note.txt'),
    { replyWith: 'word[0-9a-f]{8}' },
  ];
  const allWork = {
    status: 'ok',
    detail: expect.stringContaining('the login, the shell, a temporary file, an edit and the reply all work'),
  };
  expect(await live(working('claude'), working('codex'))).toMatchObject([0, allWork, allWork]);
  expect(
    await live([{ status: 401, error: { type: 'authentication_error', message: 'Wrong key' } }], [DONE]),
  ).toMatchObject([
    3,
    { name: 'live claude', status: 'missing', remedy: expect.stringContaining('its login or key') },
    { name: 'live codex', status: 'missing', detail: expect.stringContaining('it ran no shell command') },
  ]);
  expect(p.leftovers()).toEqual([]);
});
