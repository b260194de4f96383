import { expect, test } from 'vitest';
import { feature, LIBRARY, NO_PROBES, planFor } from '../support/library.js';
import { exits, project } from '../support/project.js';

const builds = (n, requirement) => [
  { write: feature(n), reply: { summary: 'Done.', evidence: { [requirement]: [`add${n} works`] } } },
];
const filling = (id, n, requirements = []) => ({ ...planFor({ [n]: {} }).tasks[0], id, requirements });
const withPlan = (files, script) =>
  project({
    files: { ...LIBRARY, ...files },
    script,
    config: { commands: { test: 'node --test' }, checks: NO_PROBES },
  });
const start = (p, spec) => p.loki('start', spec, '--yes', '--json', '--playbook', 'quick');

const KIT_SPEC = `# Feature Specification: Adders
- **FR-001**: add1 adds 1
- **FR-002**: add2 adds 2
- **FR-003**: add3 adds 3
`;
const KIT_TASKS = `# Tasks: Adders
## Phase 1: Core
- [x] T001 Add add1 in src/add1.js (FR-001)
- [ ] T002 Write a failing test in test/add2.test.js
- [ ] T003 Add add2 in src/add2.js (FR-002)
- [ ] T004 Checkpoint: all tests pass
- [ ] T005 Add add3 in src/add3.js (FR-003)
- [ ] T006 Manually try it in the REPL
## Done when
- [ ] Everyone is happy
`;

test('a Spec Kit folder is built in its own order, whatever the planner says', async () => {
  const tasks = [
    filling('T001', 1, ['FR-001']),
    { ...filling('T003', 2), dependsOn: ['T005'], paths: ['src/add2.js'] },
    filling('T005', 3),
  ];
  const p = withPlan(
    { 'specs/001-adders/tasks.md': KIT_TASKS },
    { plan: [{ reply: { tasks } }], build: { T003: builds(2, 'FR-002'), T005: builds(3, 'FR-003') } },
  );
  p.write({ 'specs/001-adders/spec.md': KIT_SPEC });
  const result = await start(p, 'specs/001-adders');
  expect(exits(result, 0).headline).toBe('VERIFIED');
  expect(result.stderr).toContain('tasks.md line 10: this checkbox is not taken as a task');
  expect(result.stderr).not.toContain('uncommitted');
  expect(p.calls().map(({ task }) => task)).toEqual(['plan', 'T003', 'T005']);
  expect(p.calls('build', 'T003')[0].prompt).toContain('makes the tests pass. T002: Write a failing test');

  const receipt = p.receipt();
  expect(receipt.requirements.map(({ id }) => id)).toEqual(['FR-002', 'FR-003']);
  expect(receipt.takenOnTrust.map(({ id }) => id)).toEqual(['T001']);
  expect(receipt.setAside.map(({ reason }) => reason)).toEqual([
    expect.stringMatching(/^T004 .* is a checkpoint/),
    expect.stringMatching(/^T006 .* It is not done/),
    expect.stringMatching(/^FR-001 .* not proven.* taken on trust/),
  ]);
});

test('a Task Master file is refused while it cannot be built, and then built under its own ids', async () => {
  const FILE = '.taskmaster/tasks/tasks.json';
  const odd = '../$(x) "2"';
  const listing = (first, status = 'pending') =>
    JSON.stringify(
      {
        master: {
          tasks: [
            { id: 1, title: 'Add add3', status, dependencies: first, details: 'Keep it pure.' },
            { id: odd, title: 'Add add2', status, dependencies: first.includes(1) ? [1] : [] },
            { id: 3, title: 'Add add9', status: 'deferred', dependencies: [] },
          ],
        },
      },
      null,
      2,
    );
  const { requirements } = planFor({ 2: { requirement: { lines: [] } }, 3: { requirement: { lines: [] } } });
  const p = withPlan(
    {},
    {
      plan: [{ reply: { requirements, tasks: [filling(1, 3, ['R3']), filling(odd, 2, ['R2'])] } }],
      build: { 1: builds(3, 'R3'), [odd]: builds(2, 'R2') },
    },
  );
  for (const [text, cause] of [
    [listing([7]), '1 depends on 7, but there is no such task'],
    [listing([odd, 1]), 'a cycle of dependencies'],
    [listing([], 'done'), 'there is nothing to build'],
  ]) {
    p.write({ [FILE]: text });
    expect(exits(await start(p, FILE), 3).error).toContain(cause);
  }
  expect(p.calls()).toEqual([]);

  p.write({ [FILE]: listing([odd]) });
  exits(await start(p, FILE), 0);
  expect(p.calls('build').map(({ task }) => task)).toEqual([odd, '1']);
  expect(p.receipt().setAside[0].reason).toBe('3 (Add add9) is deferred.');
});

test('no operation of an OpenAPI file can be dropped', async () => {
  const route = (n) =>
    `  /add${n}:\n    get:\n      operationId: add${n}\n      responses:\n        "200": {description: Sum}\n`;
  const tasks = [filling('T2', 2, ['add2']), filling('T3', 3, ['add3'])];
  const p = withPlan(
    { 'api.yaml': `openapi: 3.1.0\ninfo: {title: Adders, version: "1"}\npaths:\n${route(2)}${route(3)}` },
    {
      plan: [{ reply: { tasks: tasks.slice(0, 1) } }, { reply: { tasks } }],
      build: { T2: builds(2, 'add2'), T3: builds(3, 'add3') },
    },
  );
  exits(await start(p, 'api.yaml'), 0);
  expect(p.calls('plan')[1].prompt).toContain('Requirement add3 has no task.');
  expect(p.receipt().requirements.map(({ id, text }) => [id, text])).toEqual([
    ['add2', 'GET /add2. Answers: 200 Sum'],
    ['add3', 'GET /add3. Answers: 200 Sum'],
  ]);
});
