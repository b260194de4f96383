import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { projectInstructions, userInstructions } from '../../src/memory/instructions.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { project } from '../support/project.js';

async function read(reader, p) {
  const own = { HOME: p.home, CLAUDE_CONFIG_DIR: undefined, CODEX_HOME: undefined, XDG_CONFIG_HOME: undefined };
  for (const [name, value] of Object.entries(own)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const warnings = [];
  const agents = [{ type: 'codex' }, { type: 'claude' }];
  const found = await reader(
    await Repo.find(p.repo),
    p.git('rev-parse', 'HEAD'),
    (text) => warnings.push(text),
    agents,
  );
  return { found, warnings, files: found.map(({ file, paths }) => [file, ...paths].join(' ')) };
}

test('imports are followed within the commit, once each, and not from code', async () => {
  const p = project({
    files: {
      'AGENTS.md': 'Shared.',
      'CLAUDE.md':
        '@AGENTS.md\n\nSee @docs/my\\ style.md, `@a.md` and me@a.md.\n\n```\n@a.md\n```\n@~/key @../home/key @missing',
      'docs/my style.md': 'Style. @__deep__.md',
      'docs/__deep__.md': 'Deep. @../CLAUDE.md',
      'a.md': 'Not imported.',
      '../home/key': 'Private.',
    },
  });
  const { files, warnings } = await read(projectInstructions, p);
  expect([files, warnings]).toEqual([['AGENTS.md', 'CLAUDE.md', 'docs/my style.md', 'docs/__deep__.md'], []]);
});

test('nested files and rules are for their own paths, however they were saved', async () => {
  const p = project({
    files: {
      '.claude/CLAUDE.md': Buffer.from('\uFEFFRoot.\r\n', 'utf16le'),
      '.claude/rules/all.md': 'All.',
      '.claude/rules/api/types.md': '---\r\npaths:\r\n  - **/*.ts\r\n  - "api/{a,b}/**"\r\n---\r\nTypes.',
      'web/.claude/rules/css.md': '---\npaths: *.css, ui/**\n---\nStyles.',
      'web/AGENTS.md': 'Web.',
      'vendor/lib/AGENTS.md': 'Theirs.',
      'old/CLAUDE.md': Buffer.from('caf\xe9', 'latin1'),
    },
  });
  const { found, files, warnings } = await read(projectInstructions, p);
  expect(files).toEqual([
    '.claude/CLAUDE.md',
    '.claude/rules/all.md',
    '.claude/rules/api/types.md **/*.ts api/{a,b}/**',
    'web/AGENTS.md web',
    'web/.claude/rules/css.md web/*.css web/ui/**',
  ]);
  expect(found.map(({ text }) => text)).toEqual(['Root.', 'All.', 'Types.', 'Web.', 'Styles.']);
  expect(warnings).toEqual([expect.stringMatching(/old\/CLAUDE.md is left out: it is not in UTF-8.*choose UTF-8/)]);
});

test("the user's own files may import from their home, and a committed file never counts as theirs", async () => {
  const p = project({
    files: {
      '../home/.claude/CLAUDE.md': 'Mine. @~/notes.md',
      '../home/notes.md': 'Notes.',
      '../home/.claude/rules/tone.md': 'Tone.',
      '../home/.codex/AGENTS.md': 'Codex.',
      '../home/key': 'Private.',
    },
  });
  const ofHome = ['~/.codex/AGENTS.md', '~/.claude/CLAUDE.md', '~/notes.md', '~/.claude/rules/tone.md'];
  fs.writeFileSync(path.join(p.repo, 'CLAUDE.local.md'), 'Local.');
  expect((await read(userInstructions, p)).files).toEqual([...ofHome, path.join(p.repo, 'CLAUDE.local.md')]);
  p.commit({ 'CLAUDE.local.md': '@~/key' });
  expect((await read(userInstructions, p)).files).toEqual(ofHome);
});
