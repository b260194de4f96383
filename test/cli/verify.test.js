import { expect, test } from 'vitest';
import { feature, LIBRARY, library, NO_PROBES, packageJson, testOf } from '../support/library.js';
import { exits, fact, project } from '../support/project.js';

test('it needs no agent, compares with the merge base of the default branch, and says what it left out', async () => {
  const p = project({ files: LIBRARY, config: null });
  const base = p.git('rev-parse', 'HEAD');
  p.commit(feature(3));
  p.git('checkout', '--quiet', '-b', 'mine', base);
  const head = p.commit(feature(2));
  p.write(feature(2, 'return 0;'));
  const result = await p.loki('verify', '--json');
  expect(exits(result, 0)).toMatchObject({ headline: 'VERIFIED', base, head, branch: 'mine' });
  expect(result.stderr).toContain('uncommitted changes are left out');
  expect([p.git('status', '--porcelain'), p.leftovers()]).toEqual(['M src/add2.js', []]);
});

test("a branch's own loki.yaml cannot lower the bar", async () => {
  const p = project({ files: LIBRARY, config: { commands: { lint: '! grep -r FIXME src' } } });
  const result = await p.verify({ ...feature(2, 'return x + 2; // FIXME'), 'loki.yaml': 'commands: {lint: "true"}' });
  expect(fact(exits(result, 2), 'lint').status).toBe('fail');
  expect(result.stderr).toContain('loki.yaml differs from main');
});

test('an untracked loki.yaml that eases the checks is a gap, until a person accepts it', async () => {
  const files = { ...LIBRARY, 'package.json': packageJson({ lint: '! grep -r FIXME src' }) };
  const p = project({ files, config: null });
  p.git('checkout', '--quiet', '-b', 'change');
  p.commit(feature(2, 'return x + 2; // FIXME'));
  const settings = { sandbox: 'off', commands: { lint: '' }, checks: NO_PROBES };
  p.write({ 'loki.yaml': JSON.stringify(settings), '.git/info/exclude': 'loki.yaml\n' });
  const { gaps, receipt } = exits(await p.loki('verify', '--json'), 1);
  expect(gaps).toContainEqual({
    id: 'settings-changed',
    reason: expect.stringContaining('commands.lint, checks.probeMinutes'),
    remedy: expect.stringContaining('--expect-change loki.yaml'),
  });
  exits(await p.loki('receipt', 'verify', receipt, '--rerun'), 0);

  p.write({ 'README.md': 'Adders.\n' });
  expect(fact(exits(await p.loki('verify', '--uncommitted', '--json'), 1), 'settings').status).toBe('gap');
  const accepted = exits(await p.loki('verify', '--uncommitted', '--expect-change', 'loki.yaml', '--json'), 0);
  expect(fact(accepted, 'settings').notes).toEqual([expect.stringContaining('commands.lint')]);
});

test.each([
  ['nothing', {}],
  ["only Loki's own files", { 'loki.yaml': 'sandbox: off' }],
])('a change of %s is NOT VERIFIED', async (_, change) => {
  expect(exits(await project({ files: LIBRARY }).verify(change), 2).headline).toBe('NOT VERIFIED');
});

test('a project without tests has a gap, and no linter is none', async () => {
  const receipt = exits(
    await project({ files: { 'README.md': 'Notes\n' } }).verify({ 'README.md': 'More notes\n' }),
    1,
  );
  expect([receipt.gaps.map(({ id }) => id), fact(receipt, 'lint').status]).toEqual([['no-tests'], 'n/a']);
});

test('a function whose tests expect only what it gives on an error is unproven', async () => {
  const total =
    'function total(rows) {\n  try {\n    return rows.reduce((sum, row) => sum + row.misspelt.cents, 0);\n  } catch {\n    return 0;\n  }\n}\nmodule.exports = { total };\n';
  const tests =
    "require('node:test')('nothing is zero', () => require('node:assert').equal(require('../src/total.js').total([]), 0));\n";
  const receipt = exits(
    await project({ files: LIBRARY }).verify({ 'src/total.js': total, 'test/total.test.js': tests }),
    1,
  );
  expect(receipt.gaps.map(({ id }) => id)).toEqual(['unproven:src/total.js:total']);
});

test('a module that is only named like a test is not taken away with the new tests', async () => {
  const p = project({ files: LIBRARY, config: { commands: { test: 'node --test test/' } } });
  const change = {
    'src/test-step.js': 'module.exports = 1;\n',
    ...feature(1, "return x + require('./test-step.js');"),
    'test/add1.test.js': testOf(1, '  assert.equal(add1(7), 8);\n'),
  };
  expect(exits(await p.verify(change, '--expect-change', 'src/add1.js'), 0).gaps).toEqual([]);
});

test('a wrong --base names the nearest branch', async () => {
  const result = await project({ files: LIBRARY }).loki('verify', '--base', 'mian');
  exits(result, 3);
  expect(result.stderr).toContain('Did you mean "main"');
});

test('verifying in between does not change which run is applied', async () => {
  const p = library();
  const { run } = exits(await p.build('--playbook', 'quick'), 0);
  exits(await p.loki('verify'), 2);
  expect(exits(await p.loki('apply', '--json'), 0).run).toBe(run);
});

test('where the test command cannot start, the tests of the base are not said to hold', async () => {
  const p = library({ 2: {} }, { config: { commands: { test: 'no-such-runner' } } });
  const receipt = exits(await p.verify({ ...feature(2), 'test/add1.test.js': `${testOf(1)}// Edited.\n` }), 1);
  expect(['tests', 'base-tests'].map((id) => fact(receipt, id).status)).toEqual(['gap', 'n/a']);
});

test("another program's loki.yaml is a change like any other", async () => {
  exits(await library().verify({ 'monitoring/loki.yaml': 'auth_enabled: false\n' }), 0);
});
