// What Loki does so that a builder's attempts count: its prompt, its own check, the formatter, and a retry's briefing.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import {
  feature,
  honest,
  LIBRARY,
  library,
  packageJson,
  source,
  testOf,
  unprobedLibrary,
  wrong,
} from '../support/library.js';
import { connect } from '../support/mcp.js';
import { exits, fact, project, ROOT } from '../support/project.js';

const quick = (p) => p.build('--playbook', 'quick');

test('a builder is told the gates, the red tests and what it could break, and a retry hears of every cheap failure', async () => {
  const red = "require('node:test')('an old fault', () => require('node:assert').equal(1, 2));\n";
  const sloppy = {
    ...wrong(3),
    write: feature(3, 'var y = x + 4;\n  return y;'),
    reply: { ...wrong(3).reply, summary: 'I used a variable.' },
  };
  const lint = `echo '> lint'; echo Linting; ! grep -Hn 'var ' src/*.js`;
  const p = unprobedLibrary(
    { 2: {}, 3: { dependsOn: ['T2'], moves: [sloppy, honest(3)] } },
    { files: { 'test/old.test.js': red }, config: { commands: { lint }, checks: { docs: 0 } } },
  );
  const result = await quick(p);
  exits(result, 1);
  const [other, first, second] = p.calls('build').map(({ prompt }) => prompt);
  expect(first).toMatch(/no network.*Every changed line answers to a test.*At least 0% of the new public symbols/s);
  expect(first).toMatch(/not yours to fix\n<known>\n- test\/old.test.js > an old fault/);
  expect(first).toContain('R2: add2 adds 2 (built, and proved by add2 works)');
  const standing = first.slice(0, first.indexOf('# Task T3'));
  expect([other, second].map((prompt) => prompt.startsWith(standing))).toEqual([true, true]);

  const { onto } = p.events('attempt.started').at(-1);
  expect(second).toContain(`git diff ${onto.slice(0, 12)}`);
  expect(second).toMatch(/I used a variable.*The check "lint" failed.*The check "tests" failed.*add3 works fails/s);
  expect(result.stderr).toMatch(/attempt 1 fails lint: .* exited with 1: src\/add3.js:2: var y.* It also fails tests/);
});

test("a builder runs Loki's checks from inside the sandbox, and what they say is only advice", async () => {
  const check = (flags) => `"$LOKI_CHECK" ${flags} >>~/said; echo "exit $?" >>~/said`;
  const branching = source(2, 'if (x === null) return 0;\n  return x + 2;');
  const shell = [
    `printf %s '${source(2, 'return x + 3;')}' >src/add2.js; echo >stray.js; ${check('')}; rm stray.js`,
    `printf %s '${branching}' >src/add2.js; ${check(`--lines '{"evidence": {"R2": ["add2 works"]}}'`)}; ${check('nonsense')}`,
    `printf %s '${source(2)}' >src/add2.js; ${check(`'{"evidence": {"R2": ["add2 works"]}}'`)}; cat ~/said`,
  ].join('\n');
  const p = library({ 2: { moves: [{ ...honest(2), shell }] } }, { config: { sandbox: 'required' } });
  // The scripted agent keeps its log beside its script, which the sandbox hides.
  const settings = JSON.parse(p.read('loki.yaml'));
  const agent = p.read(settings.agents[0].run[1]).replace('fs.appendFileSync(', 'void (');
  settings.agents[0].run = ['node', 'agent.mjs', 'script.json'];
  p.commit({ 'loki.yaml': JSON.stringify(settings), 'agent.mjs': agent, 'script.json': p.read('../script.json') });

  expect(exits(await quick(p), 0).tasks).toMatchObject([{ attempts: 1 }]);
  expect(
    p
      .read(path.join(p.runFolder(), 'logs/call-2.log'))
      .split(/(?<=exit \d)\n/)
      .slice(0, 4),
  ).toEqual([
    expect.stringMatching(/stray.js is outside the task's paths.*add2 works fails.*Not tried.*R2.*exit 1$/s),
    expect.stringMatching(/Not shown: .*Line 2, .*Passed: .*evidence.*exit 1$/s),
    expect.stringMatching(/^Usage: .*exit 2$/s),
    expect.stringMatching(/^Passed: .*tests.*evidence.*This is advice.*exit 0$/s),
  ]);
  expect(p.leftovers()).toEqual([]);
});

test("a builder's shell can get the tools that set-up installed, and none of the checks' variables", async () => {
  const setup = `mkdir -p .venv/bin; printf '#!/bin/sh\\necho installed' >.venv/bin/tool; chmod +x .venv/bin/tool`;
  const shell = '(command -v tool || echo missing; . .loki/env.sh && tool; echo "stage=$STAGE") >"$BESIDE/seen"';
  const p = unprobedLibrary(
    { 2: { moves: [{ ...honest(2), shell }] } },
    { config: { commands: { setup }, checks: { env: ['STAGE=test'] } } },
  );
  exits(await quick(p), 0);
  expect(p.calls('build')[0].prompt).toContain('`. .loki/env.sh &&`');
  expect(p.read('../seen')).toBe('missing\ninstalled\nstage=\n');
});

test("the project's formatter runs on the changed files before its linter, and spares a file that was never formatted", async () => {
  const legacy = (n) => `exports.old   =   ${n};\n`;
  const files = {
    'package.json': packageJson({}, { devDependencies: { '@biomejs/biome': '*' } }),
    'biome.json': JSON.stringify({ formatter: { indentStyle: 'space' } }),
    'src/old.js': legacy(1),
  };
  const untidy = {
    'src/add2.js': source(2, 'return   x+2'),
    'src/old.js': `// Kept.\n${legacy(1)}`,
    'test/add2.test.js': testOf(2),
  };
  const p = unprobedLibrary(
    { 2: { paths: ['src/**', 'test/**'], moves: [honest(2, untidy)] } },
    { files, config: { commands: { setup: '', lint: "! grep 'x+2' src/*.js" } } },
  );
  const bin = path.join(p.root, 'bin');
  fs.mkdirSync(bin);
  fs.symlinkSync(path.join(ROOT, 'node_modules/.bin/biome'), path.join(bin, 'biome'));
  p.env.PATH = `${bin}:${p.env.PATH}`;
  const { branch, tasks } = exits(await quick(p), 0);
  expect(tasks).toMatchObject([{ attempts: 1 }]);
  expect(p.git('show', `${branch}:src/add2.js`)).toBe(source(2).trim());
  expect(p.git('show', `${branch}:src/old.js`)).toBe(untidy['src/old.js'].trim());
  expect((await p.loki('log')).stdout).toContain('Loki formatted src/add2.js, test/add2.test.js.');
});

test('the user hears of a missing formatter and of a file that the build rewrites, and the builder does not', async () => {
  const config = { commands: { build: 'ls src > index.txt' }, checks: { format: 'no-such-formatter' } };
  const p = unprobedLibrary({ 2: { moves: [wrong(2), honest(2)] } }, { files: { 'index.txt': 'add1.js\n' }, config });
  const result = await quick(p);
  exits(result, 0);
  expect(p.calls('build')[1].prompt).not.toContain('no-such-formatter');
  expect(result.stderr.match(/`no-such-formatter` is not installed/g)).toHaveLength(1);
  expect(p.receipt().caveats).toContainEqual(expect.stringContaining('`no-such-formatter` is not installed'));
  expect(fact(p.receipt(), 'build').notes).toEqual([expect.stringContaining('The build rewrites index.txt')]);
});

test('a committed file that the build rewrites is a gap, unless it does so on the base too', async () => {
  const config = { commands: { build: 'ls src > index.lst && date +%N > stamp.lst' } };
  const p = project({ files: { ...LIBRARY, 'index.lst': 'add1.js\n', 'stamp.lst': '' }, config });
  const { gaps } = exits(await p.verify(feature(2)), 1);
  expect(gaps).toMatchObject([{ id: 'build-output-stale', reason: expect.stringContaining('rewrites index.lst,') }]);
  expect(fact(p.receipt(), 'build').notes).toEqual([expect.stringContaining('stamp.lst')]);
});

test('a model with no known price counts against the budget, at the price that the run states', async () => {
  const script = { usage: { inputTokens: 100_000, outputTokens: 20_000 } };
  const p = unprobedLibrary({ 2: {} }, { script });
  const result = await p.build('--budget', '2', '--playbook', 'quick');
  expect(exits(result, 2).cost).toEqual({ usd: 3, calls: 1, unpricedCalls: 0, isAssumed: true });
  expect((await (await connect(p)).use('status')).cost.isAssumed).toBe(true);
  expect(result.stderr).toContain('counts at $15 for a million tokens in and $75 out');
});
