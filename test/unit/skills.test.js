import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { openPromptContext } from '../../src/app/knowledge/prompt-context.ts';
import { helpfulServers } from '../../src/memory/mcp-hints.ts';
import { selectSkills } from '../../src/memory/select-skills.ts';
import { loadSkills } from '../../src/memory/skills.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { stateOf } from '../support/charter.js';
import { subject } from '../support/memory.js';
import { project } from '../support/project.js';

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
  ['build', subject('Add a prefix', 'A dependency-free build, with fixtures', ['src/**', '**']), []],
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
      'loki/skills/broken/SKILL.md': 'No front matter',
    },
  });
  fs.symlinkSync('CLAUDE.md', path.join(p.repo, 'AGENTS.md'));
  const state = stateOf({ 2: { title: 'Fix a bug', paths: ['billing/a.js'] }, 3: { title: 'Send a newsletter' } });
  state.manifest.base = p.commit({});
  p.commit({ 'billing/AGENTS.md': 'EDITED', 'loki/skills/ledger/SKILL.md': skill('description: x', 'EDITED') });
  const warnings = [];
  const guide = await openPromptContext(await Repo.find(p.repo), { state }, (text) => warnings.push(text));
  const advise = (task, agent) => guide.advise({ step: 'build', persona: 'builder', task, agent });
  const marks = async (...args) => (await advise(...args)).match(/\w+ (RULE|SKILL)|EDITED|Skill: bug-fix/g);

  expect(await marks('T2', 'claude')).toEqual(['ROOT RULE', 'BILLING RULE', 'LEDGER SKILL']);
  expect(await marks('T2', 'codex')).toEqual(['BILLING RULE', 'LEDGER SKILL']);
  expect(await marks('T3', 'command')).toEqual(['ROOT RULE', 'MAIL SKILL']);
  expect((await advise('T2', 'claude')).match(/<\/instructions>/g)).toHaveLength(1);
  expect(warnings).toEqual([
    expect.stringMatching(/broken\/SKILL.md is left out: description/),
    expect.stringMatching(/typo.*Did you mean "loki-words"/),
  ]);
});

test.each([
  ['Match https://www.figma.com/design/abc', '', ['Figma']],
  ['A settings page', '{"dependencies": {"vue": "3"}}', ['Playwright']],
  ['Count the pages of a PDF, by a schema', '{}', []],
])('MCP servers for %j', async (spec, manifests, names) => {
  expect((await helpfulServers(spec, async () => manifests)).map((server) => server.split(' ')[0])).toEqual(names);
});
