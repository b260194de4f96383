import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { library, specFor } from '../support/library.js';
import { exits, LOKI, project } from '../support/project.js';

async function refuses(p, args, ...words) {
  const result = await p.loki(...args, '--json');
  expect(exits(result, 3).remedy).toBeTruthy();
  for (const word of words) expect(result.stderr).toContain(word);
  expect(result.stderr).not.toMatch(/^\s+at |LOKI_DEBUG/m);
  expect(p.calls()).toEqual([]);
}

test.each([
  [['start', 'spce.md'], {}, ['spce.md does not exist', 'Did you mean "spec.md"']],
  [['start', 'my spec.md'], {}, ['does not exist']],
  [['start', ' '], {}, ['empty']],
  [['start'], { 'spec.md': '\ufeff \r\n<!-- later -->\n#\n' }, ['spec.md is empty']],
  [['start'], { 'spec.md': Buffer.from('PK\x03\x04\0\0zip') }, ['not a plain text file']],
  [['start'], { 'spec.md': '- x\n'.repeat(600_000) }, ['2 MB']],
  [['start', 'src'], {}, ['has no spec.md']],
  [['start', 'add', 'a', 'flag'], {}, ['in quotes']],
  [['start', '--parallel', '0'], {}, ['whole number']],
  [['start', '--budget', 'lots'], {}, ['amount']],
  [['start', '--playbook', 'quik'], {}, ['Did you mean "quick"']],
  [['start', '--agent', 'claud'], {}, ['Did you mean "claude"']],
  [['stat'], {}, ['Did you mean']],
  [
    ['start'],
    { 'loki.yaml': '# mine\nsandbox: off\ncomands:\n  test: x\n' },
    ['line 3', '"comands"', 'Did you mean "commands"'],
  ],
  [['start'], { 'loki.yaml': 'agents:\n  - type: command\n    rnu: [x]\n' }, ['line 3', 'Did you mean "run"']],
  [['start'], { 'loki.yaml': 'limits:\n  calls: 5\n  budget: -1\n' }, ['line 3', 'limits.budget']],
  [['start'], { 'loki.yaml': 'commands:\n\ttest: x\n' }, ['line 2']],
  [
    ['start'],
    { 'loki.yaml': 'agents: [{type: command, run: [node]}]\nsandbox:\u00a0requierd\n' },
    ['line 2', '"required"'],
  ],
  [['start'], { 'loki.yaml': null }, ['No coding agent', 'npm install -g @anthropic-ai/claude-code']],
  [['start'], { 'loki.yaml': 'agents: [{type: command, run: [no-such-agent]}]' }, ['no-such-agent was not found']],
  [['start'], { 'loki.yaml': 'agents: [{type: command, run: [node, gone.mjs]}]' }, ['gone.mjs does not exist']],
  [['status'], {}, ['no run', 'loki start']],
])('case %#, loki %j, exits 3 with the cause and the remedy', async (args, files, words) => {
  const p = library();
  p.write(files);
  await refuses(p, args, ...words);
  expect(fs.existsSync(path.join(p.repo, '.loki'))).toBe(false);
});

test.each([
  [{ commands: { setup: 'echo no registry; exit 1' } }, 'no registry'],
  [{ commands: { test: 'no-such-runner' } }, 'no-such-runner'],
])('with %j nothing is spent', async (config, words) => {
  await refuses(library({ 2: {} }, { config }), ['start', '--yes'], words);
});

test('files that were never committed are not taken for an empty project', async () => {
  const p = library({ 2: {} }, { commit: false });
  await refuses(p, ['start'], 'not a git repository', 'git init && git add');
  expect(fs.existsSync(path.join(p.repo, '.git'))).toBe(false);
  p.git('init', '--quiet');
  await refuses(p, ['start'], 'no commit yet', 'package.json');
});

test('without git, it says so', async () => {
  const p = library();
  const result = await p.start(process.execPath, [LOKI, 'start'], { env: { PATH: p.home } });
  exits(result, 3);
  expect(result.stderr).toContain('git is not installed');
});

test.each([
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['UTF-8 with a mark', (text) => `\ufeff${text}`],
])('a spec saved as %s with CRLF reads the same', async (_, save) => {
  const text = specFor([2]).replace('Adders', 'Café’s adders');
  const p = library({ 2: {} }, { files: { 'spec.md': save(text.replaceAll('\n', '\r\n')) } });
  exits(await p.loki('start'), 4);
  expect(p.events('run.started')[0].spec).toMatchObject({ title: 'Café’s adders', text, items: [{ lines: [3] }] });
});

test('a spec in another encoding is refused, and not misread', async () => {
  const p = library({ 2: {} }, { files: { 'spec.md': Buffer.from('# Adders\n\n- Café\n', 'latin1') } });
  await refuses(p, ['start'], 'spec.md is not in UTF-8: line 3');
});

test('init writes a config that doctor accepts, and never overwrites one', async () => {
  const p = project({ config: null, files: { 'package.json': '{"scripts": {"test": "node --test", "lint": "x"}}' } });
  exits(await p.loki('init'), 0);
  const written = p.read('loki.yaml');
  expect(written).toContain('lint: npm run lint');
  await refuses(p, ['init'], 'exists already');

  const { checks } = exits(await p.loki('doctor', '--json'), 3);
  expect(checks.filter(({ status }) => status === 'missing')).toMatchObject([
    { name: 'agents', remedy: expect.stringContaining('npm install') },
  ]);
  const uncommented = written.replace(/^# (?=\w+:$| {2})/gm, '');
  p.write({ 'loki.yaml': uncommented, 'agent.mjs': '' });
  expect(exits(await p.loki('doctor', '--json'), 0).ok).toBe(true);
});

test('doctor names the toolchain that a project in a subfolder needs', async () => {
  const p = project({ files: { 'server/go.mod': 'module example.invalid/server\n' } });
  for (const name of ['node', 'git', 'flock']) fs.symlinkSync(path.join(p.env.PATH, name), path.join(p.home, name));
  const result = await p.start(process.execPath, [LOKI, 'doctor'], { env: { PATH: p.home } });
  exits(result, 3);
  expect(result.stdout).toMatch(/✗ project +go is not on PATH.*\n +Install go/);
});

test('help is a command, a missing subcommand is named, and output that is lost is no success', async () => {
  const p = project();
  expect((await p.loki('help', 'verify')).stdout).toContain('Usage: loki verify');
  await refuses(p, ['spec'], 'needs one of: show');
  const lost = await p.start('sh', ['-c', 'node "$0" memory list --json >/dev/full', LOKI]);
  exits(lost, 3);
  expect(lost.stderr).toContain('The output was lost');
});

test('an unknown key is refused even without a value, as when a colon lacks its space', async () => {
  const p = library();
  p.write({ 'loki.yaml': 'checks:\nlimits: {budget:5}\nsandbx:\n' });
  await refuses(p, ['start', 'spec.md'], 'line 2', 'Put a space after the colon', 'line 3', 'sandbox');
});

test("doctor names a broken persona, and a mistyped playbook the project's own", async () => {
  const p = library(undefined, { files: { 'loki/personas/bad.yaml': 'scop: task\n', 'loki/playbooks/mine.yaml': '' } });
  const { checks } = exits(await p.loki('doctor', '--json'), 3);
  expect(checks.find(({ name }) => name === 'personas').detail).toContain('loki/personas/bad.yaml line 1');
  await refuses(p, ['start', 'spec.md', '--playbook', 'min'], '"mine"');
});
