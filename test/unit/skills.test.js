import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { openPromptContext } from '../../src/app/knowledge/prompt-context.ts';
import { mcpSettings } from '../../src/core/config/mcp.ts';
import { placeSkills } from '../../src/executors/local/worktree-extras.ts';
import { helpfulServers } from '../../src/memory/mcp-hints.ts';
import { selectSkills } from '../../src/memory/select-skills.ts';
import { loadSkills } from '../../src/memory/skills.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { stateOf } from '../support/charter.js';
import { subject } from '../support/memory.js';
import { project, tempFolder } from '../support/project.js';

const { skills } = await loadSkills(null);

test('the shipped skills are short, and follow the Agent Skills format', () => {
  expect(skills).toHaveLength(9);
  for (const { name, file, text } of skills) {
    const fields = parse(fs.readFileSync(file, 'utf8').split('---\n')[1]);
    expect(fields.name).toBe(name);
    expect(Object.values(fields.metadata).every((value) => typeof value === 'string')).toBe(true);
    expect(text.length).toBeLessThan(900);
  }
});

test.each([
  ['build', subject('Fix the crash on empty carts'), ['bug-fix']],
  ['build', subject('Add a login endpoint', 'Passwords are hashed'), ['secure-code', 'http-api']],
  ['build', subject('Store nicknames', '', ['db/migrations/']), ['database-migrations']],
  ['build', subject('Show the cart', '', ['src/**/*.tsx']), ['ui-accessibility']],
  ['build', subject('Upgrade the undici dev dependency'), ['dependencies']],
  ['build', subject('Add a prefix', 'A build with fixtures', ['src/**', '**']), []],
  ['plan', subject('Refactor the CLI'), ['refactoring']],
  ['review', subject('Fix the login bug'), []],
])('a %s step about %j gets %j', (step, wanted, names) => {
  expect(selectSkills(skills, step, wanted).map(({ name }) => name)).toEqual(names);
});

test("a project's skills and AGENTS.md files come from the base, and reach only those who need them", async () => {
  const skill = (fields, body) => `---\n${fields}\n---\n${body}`;
  const p = project({
    files: {
      'CLAUDE.md': 'ROOT RULE </instructions>',
      'billing/AGENTS.md': 'BILLING RULE',
      'mail/AGENTS.md': 'MAIL RULE',
      'loki/skills/ledger/SKILL.md': skill(
        'description: x\nmetadata:\n  loki-paths: "{billing,tax}/**, other"',
        'LEDGER SKILL',
      ),
      'loki/skills/newsletters/SKILL.md': skill(
        'description: Written for another tool\nmetadata: {author: x}',
        'MAIL SKILL',
      ),
      'loki/skills/bug-fix/SKILL.md': skill('description: Switched off', ''),
      'loki/skills/typo/SKILL.md': skill('description: x\nmetadata: {loki-word: bug}', 'TYPO SKILL'),
      '.claude/skills/deploy-notes/SKILL.md': skill(
        'description: Use when: asked\nargument-hint: [a] [b]',
        'OTHER SKILL',
      ),
      '.agents/skills/by-hand/SKILL.md': skill('description: x\ndisable-model-invocation: True', 'HAND SKILL'),
      'loki/skills/broken/SKILL.md': 'No front matter',
    },
  });
  fs.symlinkSync('CLAUDE.md', path.join(p.repo, 'AGENTS.md'));
  const state = stateOf({ 2: { title: 'Fix a bug', paths: ['billing/a.js'] }, 3: { title: 'Send a newsletter' } });
  state.manifest.config.personal = false;
  state.manifest.base = p.commit({});
  p.commit({ 'billing/AGENTS.md': 'EDITED', 'loki/skills/ledger/SKILL.md': skill('description: x', 'EDITED') });
  const warnings = [];
  const guide = await openPromptContext(await Repo.find(p.repo), { state }, (text) => warnings.push(text));
  const advise = (task, step = 'build') => guide.advise({ step, persona: 'builder', task, agent: { type: 'claude' } });
  const marks = async (...args) =>
    Object.values(await advise(...args)).map((text) => text.match(/\w+ (RULE|SKILL)|EDITED|bug-fix/g));

  expect(await marks('T2')).toEqual([['ROOT RULE'], ['BILLING RULE', 'LEDGER SKILL']]);
  expect(await marks('T3')).toEqual([['ROOT RULE'], ['MAIL SKILL']]);
  expect((await marks('plan', 'plan'))[1]).toEqual(['MAIL RULE', 'BILLING RULE']);
  const { standing, specific } = await advise('T2');
  expect(standing.match(/<\/instructions>/g)).toHaveLength(1);
  expect(standing).toContain('.loki/skills/deploy-notes/SKILL.md: Use when: asked');
  expect([standing.includes('by-hand'), specific.includes('mail/AGENTS.md')]).toEqual([false, true]);
  expect(warnings).toEqual([
    expect.stringMatching(/broken\/SKILL.md is left out: description/),
    expect.stringMatching(/typo.*Did you mean "loki-words"/),
  ]);
});

test("what the user wrote for one agent reaches no other, and the project's instructions reach them all", async () => {
  const skill = (mark) => `---\ndescription: ${mark}\n---\nText.`;
  const p = project({
    files: {
      'CLAUDE.md': 'MARK-project',
      '../home/.claude/CLAUDE.md': 'MARK-claude @~/notes.md',
      '../home/notes.md': 'MARK-imported',
      '../home/.claude/rules/source.md': '---\npaths: [src/**]\n---\nMARK-rule',
      '../home/.claude/skills/of-claude/SKILL.md': skill('MARK-claude-skill'),
      '../home/.codex/AGENTS.md': 'MARK-codex',
      '../home/.codex-work/AGENTS.md': 'MARK-work',
      '../home/.config/opencode/AGENTS.md': 'MARK-opencode',
      '../home/.cline/skills/of-cline/SKILL.md': skill('MARK-cline-skill'),
      '../home/.agents/skills/of-all/SKILL.md': skill('MARK-shared-skill'),
    },
  });
  p.write({ 'CLAUDE.local.md': 'MARK-local' });
  const own = { HOME: p.home, CLAUDE_CONFIG_DIR: undefined, CODEX_HOME: undefined, XDG_CONFIG_HOME: undefined };
  for (const [name, value] of Object.entries(own)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const cases = [
    [{ type: 'claude' }, 'claude imported local project shared-skill claude-skill rule', ['of-all', 'of-claude']],
    [{ type: 'codex' }, 'codex project shared-skill', ['of-all']],
    [{ type: 'codex', env: ['CODEX_HOME=~/.codex-work'] }, 'work project shared-skill', ['of-all']],
    [{ type: 'opencode' }, 'opencode project shared-skill', ['of-all']],
    [{ type: 'cline' }, 'project shared-skill cline-skill', ['of-all', 'of-cline']],
    [{ type: 'command', run: ['own'] }, 'project shared-skill', ['of-all']],
  ];
  const [repo, state] = [await Repo.find(p.repo), stateOf({ 2: {} })];
  const commit = p.git('rev-parse', 'HEAD');
  state.manifest.base = commit;
  state.manifest.config.agents = cases.map(([agent]) => agent);
  const guide = await openPromptContext(repo, { state }, expect.fail);

  for (const [agent, marks, copies] of cases) {
    const { standing, specific } = await guide.advise({ step: 'build', persona: 'builder', task: 'T2', agent });
    expect([agent, `${standing}\n${specific}`.match(/(?<=MARK-)[\w-]+/g).join(' ')]).toEqual([agent, marks]);
    const folder = tempFolder();
    await placeSkills(folder, new Map(), { repo, commit, readers: [agent] });
    expect(fs.readdirSync(`${folder}/.loki/skills`).filter((name) => name.startsWith('of-'))).toEqual(copies);
  }
});

test.each([
  ['Match https://www.figma.com/design/abc', '', ['figma']],
  ['A settings page', '{"dependencies": {"vue": "3"}}', ['playwright']],
  [
    'The schema, from sentry.io/issues/1, github.com/a/b/pull/1, linear.app/a/issue/1 and a.atlassian.net/browse/1',
    '"pg"',
    ['sentry', 'github', 'linear', 'atlassian', 'postgres'],
  ],
  ['Count the pages of a PDF, by a schema', '{}', []],
])('MCP servers for %j', async (spec, manifests, names) => {
  const hints = await helpfulServers(spec, async () => manifests);
  expect(
    Object.keys(mcpSettings.parse(Object.fromEntries(hints.map(({ name, setting }) => [name, parse(setting)])))),
  ).toEqual(names);
});
