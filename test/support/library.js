// A tiny library to build on: `add1` exists, and each task brings more functions of the kind `addN`.
import path from 'node:path';
import { project, ROOT } from './project.js';

const HEADER = "const test = require('node:test');\nconst assert = require('node:assert/strict');\n";

export const source = (n, body = `return x + ${n};`) =>
  `function add${n}(x) {\n  ${body}\n}\n\nmodule.exports = { add${n} };\n`;

export const testOf = (n, extra = '') =>
  `${HEADER}const { add${n} } = require('../src/add${n}.js');\n\n` +
  `test('add${n} works', () => {\n  assert.equal(add${n}(100), ${100 + n});\n  assert.equal(add${n}(-50), ${n - 50});\n${extra}});\n`;

export const feature = (n, body) => ({ [`src/add${n}.js`]: source(n, body), [`test/add${n}.test.js`]: testOf(n) });

export const packageJson = (scripts = {}, rest = {}) =>
  `${JSON.stringify({ name: 'adders', version: '1.0.0', scripts: { test: 'node --test', ...scripts }, ...rest }, null, 2)}\n`;

export const LIBRARY = { 'package.json': packageJson(), ...feature(1) };

export const doneReply = (n, more = {}) => ({
  summary: 'All done.',
  evidence: { [`R${n}`]: [`add${n} works`] },
  ...more,
});

/** The move that builds `addN`, with any further files and fields of the reply. */
export const honest = (n, files = {}, reply = {}) => ({
  write: { ...feature(n), ...files },
  reply: doneReply(n, reply),
});

export const wrong = (n, by = 1) => ({ ...honest(n), write: feature(n, `return x + ${n + by};`) });

export const specFor = (numbers) => `# Adders\n\n${numbers.map((n) => `- add${n}(x) adds ${n} to x.\n`).join('')}`;

/** `tasks` maps N to what differs from the usual task TN, which builds `addN` for requirement RN. */
export function planFor(tasks) {
  const entries = Object.entries(tasks);
  return {
    requirements: entries.map(([n, { requirement }], index) => ({
      id: `R${n}`,
      text: `add${n} adds ${n}`,
      lines: [index + 3],
      ...requirement,
    })),
    tasks: entries.map(([n, { moves: _moves, requirement: _requirement, ...task }]) => ({
      id: `T${n}`,
      title: `Add add${n}`,
      requirements: [`R${n}`],
      acceptance: [`add${n}(1) is ${Number(n) + 1}`],
      dependsOn: [],
      paths: [`src/add${n}.js`, `test/add${n}.test.js`],
      ...task,
    })),
  };
}

export const scriptFor = (tasks) => ({
  plan: [{ reply: planFor(tasks) }],
  build: Object.fromEntries(Object.entries(tasks).map(([n, { moves }]) => [`T${n}`, moves ?? [honest(Number(n))]])),
});

/** The library with a spec, and an agent that plans these tasks and makes each one's `moves`. */
export const library = (tasks = { 2: {} }, { files, script, config, ...rest } = {}) =>
  project({
    files: { ...LIBRARY, 'spec.md': specFor(Object.keys(tasks)), ...files },
    script: { ...scriptFor(tasks), ...script },
    // Going around npm halves the time of each check.
    config: { commands: { test: 'node --test' }, ...config },
    ...rest,
  });

/**
 * Settings for `checks`. The probes edit the new code and run its tests again, which is much of the cost of a build.
 * With these, their time is used up as soon as they start.
 */
export const NO_PROBES = { probeMinutes: 1e-9 };

const IN_ONE_PROCESS = `node '${path.join(ROOT, 'test/support/one-process.cjs')}'`;

/** The library for tests of something other than the probes or the test runner. */
export const unprobedLibrary = (tasks, { config, ...rest } = {}) =>
  library(tasks, {
    ...rest,
    config: {
      ...config,
      commands: { test: IN_ONE_PROCESS, ...config?.commands },
      checks: { ...NO_PROBES, ...config?.checks },
    },
  });

export const WIDE = ['src/**', 'test/**', 'package.json'];
