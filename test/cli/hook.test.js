import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { conversation, withInput } from '../support/hook.js';
import { feature, source, unprobedLibrary } from '../support/library.js';
import { exits, project } from '../support/project.js';

const BROKEN = feature(2, 'return x + 3;');
const LOCAL = '.claude/settings.local.json';

test('failing work is blocked, committed or not and whatever loki.yaml now says, until the limits are reached', async () => {
  const p = unprobedLibrary();
  const agent = conversation(p);
  expect(await agent.prompt()).toEqual({});
  p.write({ ...BROKEN, 'loki.yaml': 'commands: {test: "true"}\n' });
  const first = await agent.stop();
  expect(first).toMatchObject({ decision: 'block', reason: expect.stringContaining('add2 works') });
  expect(first.systemMessage).toContain('keeps the earlier settings');
  p.commit({});
  for (const _again of [2, 3]) expect((await agent.stop()).reason).toContain('No file has changed');
  expect(await agent.stop()).toEqual({
    systemMessage: expect.stringMatching(
      /NOT VERIFIED.*no progress in 3 attempts[\s\S]*add2 works[\s\S]*--base \w{12}$/,
    ),
  });

  await agent.prompt();
  p.write({ 'src/add2.js': source(2) });
  expect(await agent.stop()).toEqual({ systemMessage: 'Loki: VERIFIED. 2 tests passed.' });
  expect(await agent.stop()).toEqual({});
  expect([p.leftovers(), fs.existsSync(path.join(p.repo, '.loki/runs')), p.git('for-each-ref', 'refs/loki')]).toEqual([
    [],
    false,
    '',
  ]);
});

test("settings that an agent wrote do not judge the next conversation's work, until the person edits them", async () => {
  const p = unprobedLibrary();
  const lax = { ...JSON.parse(p.read('loki.yaml')), commands: { test: 'true' } };
  const first = conversation(p);
  await first.prompt();
  p.write({ 'loki.yaml': JSON.stringify(lax) });
  await first.tool();

  const next = conversation(p, 'two');
  expect((await next.prompt()).systemMessage).toContain('keeps the earlier settings');
  p.write(BROKEN);
  expect(await next.stop()).toMatchObject({ decision: 'block', reason: expect.stringContaining('add2 works') });

  p.write({ 'loki.yaml': `${JSON.stringify(lax)} # I mean this.\n` });
  expect(await conversation(p, 'three').prompt()).toEqual({});
});

test('a conversation that changes nothing is not blocked for what the person or another conversation breaks', async () => {
  const p = unprobedLibrary();
  const [reader, writer] = [conversation(p, 'reader'), conversation(p, 'writer')];
  p.write(BROKEN);
  await reader.begin();
  p.write({ 'src/add1.js': source(1, 'return x;') });
  await Promise.all([reader.prompt(), writer.prompt()]);
  p.write(feature(3, 'return x;'));
  await writer.tool();
  expect(await reader.stop()).toEqual({});
  const { reason } = await writer.stop();
  expect(reason.match(/add\d works/g)).toEqual(['add3 works']);
});

test("Loki's own faults go to the person, and block nobody", async () => {
  const p = unprobedLibrary();
  const agent = conversation(p);
  await agent.prompt();
  p.write(BROKEN);
  expect(await agent.stop({}, { env: { LOKI_RUN: 'a-run' } })).toEqual({});
  p.sh('sh', '-c', 'sed -i s/false/true/ ~/.local/state/loki/hook/conversations/*/*.state');
  expect(await agent.stop()).toEqual({
    systemMessage: expect.stringMatching(/edited or damaged[\s\S]*not checked any earlier/),
  });
  p.write({ 'loki.yaml': 'comands: {}\n' });
  expect(await conversation(p, 'two').stop()).toEqual({
    systemMessage: expect.stringMatching(/could not check.*comands/),
  });
  expect(await p.loki('hook', 'stop')).toMatchObject({ code: 3, stderr: expect.stringContaining('session_id') });
});

test('install names no path of this machine, says when Loki is gone, shows in doctor, and can be undone', async () => {
  const p = project();
  const exclude = p.read('.git/info/exclude');
  const hookLine = async () => (await p.loki('doctor', '--json')).json.checks.find(({ name }) => name === 'hook');
  const { hooks } = exits(await p.loki('hook', 'install', 'claude', 'codex', '--json'), 0);
  expect(hooks.map(({ file }) => path.relative(p.repo, file))).toEqual([LOCAL, '.codex/hooks.json']);
  expect(p.git('status', '--porcelain')).toBe('');
  expect(p.read(LOCAL)).not.toMatch(/[ "'=]\/\w/);
  expect(exits(await p.loki('hook', 'install', '--json'), 0).hooks).toMatchObject([{ changed: false }]);
  expect(await hookLine()).toMatchObject({ status: 'ok', detail: expect.stringContaining(LOCAL) });

  const { command } = JSON.parse(p.read(LOCAL)).hooks.Stop[0].hooks[0];
  const stop = async () => JSON.parse((await withInput(p, ['sh', '-c', command], { session_id: 'one' })).stdout);
  expect((await stop()).systemMessage).toContain('did not see this conversation begin');
  const launcher = path.join(p.home, '.local/state/loki/hook/loki');
  p.write({ [launcher]: p.read(launcher).replace('dist/loki.js', 'gone.js') });
  expect((await stop()).systemMessage).toContain('has moved');
  p.write({ [launcher]: null });
  expect((await stop()).systemMessage).toContain('not set up on this machine');
  expect(await hookLine()).toMatchObject({ status: 'warning' });

  expect(exits(await p.loki('hook', 'uninstall', '--json'), 0).hooks).toHaveLength(2);
  expect([p.git('status', '--porcelain'), p.read('.git/info/exclude')]).toEqual(['', exclude]);
});

test('install keeps a linked, private settings file so, and refuses a broken one before it writes any', async () => {
  const p = project();
  const [real, link] = ['dotfiles/claude.json', '.claude/settings.json'].map((file) => path.join(p.home, file));
  p.write({
    [real]: '{ "model": "opus" }\n',
    [link]: null,
    [path.join(p.home, '.codex/hooks.json')]: '{\n"hooks": {,}\n}',
  });
  fs.chmodSync(real, 0o600);
  fs.symlinkSync(real, link);
  const refusal = exits(await p.loki('hook', 'install', 'claude', 'codex', '--user', '--json'), 3);
  expect(refusal.error).toMatch(/hooks\.json is not valid JSON.*line 2/);
  expect(p.read(real)).toBe('{ "model": "opus" }\n');
  exits(await p.loki('hook', 'install', '--user'), 0);
  expect([fs.readlinkSync(link), fs.statSync(real).mode & 0o777]).toEqual([real, 0o600]);
  expect(JSON.parse(p.read(real))).toMatchObject({ model: 'opus', hooks: { Stop: [{}] } });
  expect(exits(await p.loki('hook', 'install', 'cline', '--json'), 3).error).toContain('no hook');
});
