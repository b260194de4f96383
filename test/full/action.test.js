import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { copyOfLoki } from '../support/copy-of-loki.js';
import { bareOrigin } from '../support/github.js';
import { feature, library, source } from '../support/library.js';
import { exits, ROOT, tempFolder } from '../support/project.js';

const action = parse(fs.readFileSync(path.join(ROOT, 'action.yml'), 'utf8'));

/** The lines that a runner obeys. It also takes the old form, `##[name]`, anywhere in a line. */
function commandsIn(log) {
  let resumesAt = null;
  return log.split(/[\r\n]/).filter((line) => {
    const wasStopped = resumesAt !== null;
    if (!wasStopped) resumesAt = /^::stop-commands::(.+)/.exec(line)?.[1] ?? null;
    else if (line === `::${resumesAt}::`) resumesAt = null;
    return !wasStopped && resumesAt === null && /^\s*::|##\[/.test(line);
  });
}

/** What actions/checkout leaves for a pull request: its merge commit alone, on no branch. */
function checkOut(p, origin, change) {
  p.git('checkout', '--quiet', '--detach', 'main~');
  const head = p.commit(change);
  p.git('checkout', '--quiet', '--detach', 'main');
  p.git('merge', '--quiet', '--no-edit', head);
  p.git('push', '--quiet', '--force', 'origin', 'main', 'HEAD:refs/pull/1/merge');
  const workspace = tempFolder();
  const git = (...args) => p.git('-C', workspace, ...args);
  git('init', '--quiet');
  git('remote', 'add', 'origin', p.git('config', 'remote.origin.url'));
  git('fetch', '--quiet', '--depth=1', 'origin', origin('rev-parse', 'refs/pull/1/merge'));
  git('checkout', '--quiet', 'FETCH_HEAD');
  return workspace;
}

async function runSteps(p, steps, cwd, { inputs = {}, env: more = {} } = {}) {
  const temp = tempFolder();
  const [summary, output] = ['summary', 'output'].map((name) => path.join(temp, name));
  p.write({ [summary]: '', [output]: '' });
  const runner = { RUNNER_OS: 'Linux', RUNNER_ENVIRONMENT: 'self-hosted', RUNNER_TEMP: temp, GITHUB_OUTPUT: output };
  const event = { GITHUB_EVENT_NAME: 'pull_request', GITHUB_BASE_REF: 'main', GITHUB_STEP_SUMMARY: summary };
  const evaluate = (expression) => {
    const [, name] = /^\$\{\{ inputs\.([\w-]+) \}\}$/.exec(expression);
    return inputs[name] ?? action.inputs[name].default.replace(/^\$\{\{ github\.event\.merge_group.*/, '');
  };
  let result;
  for (const step of steps) {
    expect(step.run).not.toContain('${{');
    const own = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, evaluate(value)]));
    result = await p.start(step.shell, ['-eo', 'pipefail', '-c', step.run], {
      cwd,
      env: { ...runner, ...event, ...own, ...more },
    });
    if (result.code !== 0) break;
  }
  const outputs = Object.fromEntries([...p.read(output).matchAll(/^(\w+)=(.*)$/gm)].map(([, ...pair]) => pair));
  return { ...result, outputs, summary: p.read(summary), commands: commandsIn(result.stdout + result.stderr) };
}

test("the action's steps verify a pull request in a shallow clone, and its code cannot command the runner", async () => {
  const p = library({}, { config: { sandbox: 'auto' }, env: { GITHUB_ACTION_PATH: copyOfLoki() } });
  const origin = bareOrigin(p);
  const base = p.commit({ 'notes.md': 'main moved on' });
  const last = action.runs.steps.slice(-1);

  const workspace = checkOut(p, origin, feature(2));
  const patterns = ['$(touch planted)', 'two words'];
  const good = await runSteps(p, action.runs.steps, workspace, { inputs: { 'expect-change': patterns.join('\n') } });
  exits(good, 0);
  expect(Object.keys(good.outputs)).toEqual(Object.keys(action.outputs));
  expect(good).toMatchObject({ outputs: { headline: 'VERIFIED' }, commands: [] });
  expect(good.summary).toMatch(/^# VERIFIED: /);
  expect(JSON.parse(p.read(good.outputs.receipt))).toMatchObject({ base, expectedChanges: patterns });
  expect(p.git('-C', workspace, 'status', '--porcelain')).toBe('');

  const shout = String.raw`throw new Error('##[warning]planted\n::warning::planted\r::add-mask::e');`;
  const bad = await runSteps(p, last, checkOut(p, origin, feature(2, shout)), { inputs: { 'allow-gaps': 'true' } });
  exits(bad, 2);
  expect(bad.summary).toMatch(/^# NOT VERIFIED: /);
  expect(bad.commands[0]).toMatch(/^::error title=Loki%3A tests.*planted/);
  for (const command of bad.commands) expect(command).toMatch(/^::(error|warning) title=Loki%3A /);
  expect(JSON.parse(p.read(bad.outputs.sarif)).runs[0].results).toHaveLength(bad.commands.length);

  const untested = checkOut(p, origin, { 'src/add3.js': source(3) });
  const gaps = await runSteps(p, last, untested, { inputs: { 'allow-gaps': 'true' } });
  exits(gaps, 0);
  expect(gaps.outputs.headline).toBe('VERIFIED WITH GAPS');
  expect(gaps.commands).toContainEqual(expect.stringMatching(/^::warning .*,file=src\/add3\.js,line=1::/));

  for (const [given, words] of [
    [{ env: { GITHUB_EVENT_NAME: 'pull_request_target' } }, 'your secrets'],
    [{ env: { GITHUB_EVENT_NAME: 'push', GITHUB_BASE_REF: '' } }, 'Set the input base'],
    [{ env: { GITHUB_BASE_REF: 'gone' } }, 'fetch-depth: 0'],
    [{ inputs: { base: 'mian' } }, 'There is no verdict'],
  ]) {
    const refused = await runSteps(p, last, untested, given);
    exits(refused, 3);
    expect(refused).toMatchObject({
      commands: [expect.stringContaining(words)],
      summary: expect.stringContaining(words),
    });
  }
  const folder = await p.loki('verify', '--sarif', 'src');
  exits(folder, 3);
  expect(folder.stderr).toContain('is a folder');
});
