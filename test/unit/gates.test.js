import { expect, test } from 'vitest';
import { loadPlaybook } from '../../src/app/setup/kit.ts';
import { gateProblems } from '../../src/checks/documents/phase-gate.ts';
import { configSchema } from '../../src/core/config/config.ts';
import { playbookSchema } from '../../src/core/config/playbook.ts';
import { readEars } from '../../src/core/lifecycle/ears-requirements.ts';
import { phasesOf } from '../../src/core/lifecycle/phases.ts';
import { againstSlo } from '../../src/engine/lifecycle/operations.ts';

const problems = (text, gate) => gateProblems(text, { name: 'A.md', sections: [], form: 'prose', ...gate });
const WORDS = 'Guests at one table want to share their bill.';

test.each([
  [`## Users\n${WORDS}`, 0],
  [`\uFEFF# 2. **users**:\r\n### Who\r\n${WORDS}`, 0],
  [`## Users\n## Other\n${WORDS}`, 1],
  [`## Users\nTODO: ${WORDS}\n<!-- ${WORDS} -->`, 1],
  ['## Users\nAccounts, payment, a running countdown.', 0],
  ['## Users\n- TBD.', 1],
  ['# Problema\n## Usuarios\nTodo el mundo.', 0],
  ['## 利用者\n同居人。', 0],
  ['## Nutzer\nAlle.\n## Mehr\nNichts.', 1],
  [`\`\`\`\n## Users\n${WORDS}\n\`\`\``, 1],
  [null, 1],
])('the section Users in %j has %i problems', async (text, count) => {
  expect(await problems(text, { sections: ['Users'] })).toHaveLength(count);
});

test.each([
  ['R1: The till shall add.', true],
  ['**REQ-01**: When a guest leaves, the till shall\n  print a bill. (spec lines 3, 5-7)', true],
  ['FR-1.2 – While it is open, when a key is pressed, the till SHALL beep.', true],
  ['R1: If the card fails, then the till shall say so.', true],
  ['R1: If the card fails, the till shall say so.', false],
  ['R1: The till should be fast.', false],
  ['R1: Users shall be happy.', false],
  ['R1: The till shall', false],
  ['The till shall add.', false],
])('"%s" is in EARS form: %s', (item, isSound) => {
  const read = readEars(`# Requirements\n\n## Requirements\n\n- ${item}\n\n## Out of scope\n\n- Tips\n`);
  expect(read.problems).toHaveLength(isSound ? 0 : 1);
});

test('a heading that keeps its name cannot stand in for another', async () => {
  expect(await problems('## Users\nAll.\n## Notes\nNone.', { sections: ['Problem', 'Users'] })).toEqual([
    expect.stringMatching(/no heading "Problem".*in this order: Problem; Users/),
  ]);
});

test.each([
  '## Anforderungen\n- R1: Wenn ein Gast geht, muss die Kasse drucken. (spec line 3)\n## Nicht enthalten\n- Trinkgeld',
  '# 要件\n## 概要\n- 会計\n## 要件一覧\n- R1：客が帰るとき、レジは印刷すること。(spec line 3)',
])('requirements may be in another language: %j', async (text) => {
  expect(await problems(text, { form: 'ears', mustCite: [[3]] })).toEqual([]);
  expect(readEars(text).requirements.map(({ id }) => id)).toEqual(['R1']);
});

test('requirements may drop no item of the spec, and use no id twice', async () => {
  const text =
    '## Requirements\n- R1: The till shall add. (spec lines 3-4)\n- R1: The till shall sum.\n## Out of scope\n- Tips (spec line 9)';
  expect(await problems(text, { form: 'ears', mustCite: [[4], [6, 7], [9]] })).toEqual([
    'R1 is used twice.',
    expect.stringContaining('drops spec line 6.'),
  ]);
});

test.each([
  ['## Non-functional requirements\n- **NFR-1**: The till shall answer within a second.', 1],
  ['### NFR-1: The till shall answer within a second', 1],
  ['| NFR-1 | The till shall answer within a second. |', 1],
  ['## Traceability\n- R1: The till shall add, as line 3 asks.\n- US1: A guest pays.', 0],
])('a requirement that stands outside the list is not dropped: %j', async (more, count) => {
  const text = `## Requirements\n- R1: The till shall add.\n\n${more}`;
  expect(await problems(text, { form: 'ears' })).toEqual(Array(count).fill(expect.stringMatching(/^NFR-1 .*Move it/)));
});

test('OpenAPI is validated, and no other file is followed', async () => {
  const api = (response) =>
    JSON.stringify({
      openapi: '3.1.0',
      info: { title: 'a', version: '1' },
      paths: { '/a': { get: { responses: { 200: response } } } },
    });
  expect(await problems(api({ description: 'Fine.' }), { form: 'openapi' })).toEqual([]);
  for (const text of [
    api({}),
    api({ $ref: '#/components/gone' }),
    api({ $ref: './package.json' }),
    'package.json',
    'a: [',
    '',
  ])
    expect(await problems(text, { form: 'openapi' }), text).toHaveLength(1);
});

test('a checklist must be done, and a backlog must not be', async () => {
  const [open, done] = ['- [x] One\n  1. [ ] Two', '* [X] One'];
  const counts = async (form) =>
    Promise.all([open, done, WORDS].map(async (text) => (await problems(text, { form })).length));
  expect([await counts('checklist'), await counts('backlog')]).toEqual([
    [1, 0, 1],
    [0, 1, 1],
  ]);
});

test.each([
  ['99.95%\n', 'pass'],
  ['p99 of 3 hosts: 100 ms', 'pass'],
  ['98', 'fail'],
  ['1,099.5', 'fail'],
  ['no data', 'fail'],
  ['', 'fail'],
])('the measurement %j is a %s', (output, status) =>
  expect(againstSlo({ name: 'up', measure: 'm', atLeast: 99, atMost: 100 }, { exitCode: 0, output }).status).toBe(
    status,
  ),
);

test('a playbook cannot deploy without a signature on the product, nor a config without a way back', () => {
  const phases = [
    { name: 'a', does: ['baseline', 'verify'], approval: 'documents' },
    { name: 'b', does: 'release' },
  ];
  expect(playbookSchema.safeParse({ description: '', attempts: 1, patience: 1, phases }).error.message).toContain(
    'approval: product',
  );
  expect(configSchema.safeParse({ deploy: { production: 'ship', health: 'ping' } }).error.message).toContain(
    'rollback',
  );
});

test('a condition must be decided before it is used, and a deployment file lies in the product', () => {
  const phases = [{ name: 'a', does: 'write', documents: [{ name: 'A.md', by: 'prod-pm', when: 'interface' }] }];
  expect(playbookSchema.safeParse({ description: '', attempts: 1, patience: 1, phases }).error.message).toContain(
    'no earlier document',
  );
  for (const file of [
    '../deploy.sh',
    'deploy/',
    '.',
    '*.sh',
    'loki.yaml',
    './loki/promises.yaml',
    'docs/lifecycle/PRD.md',
  ])
    expect(configSchema.safeParse({ deploy: { files: [file] } }).success, file).toBe(false);
});

test.each([
  [3, 15, 'auto', false],
  [4, 4, 'auto', true],
  [1, 16, 'auto', true],
  [1, 1, 'full', true],
])(
  'with %i tasks, %i requirements and the effort %s, the other reviewers come: %s',
  (tasks, requirements, effort, come) => {
    const playbook = loadPlaybook('lifecycle', '.');
    const plan = { tasks: Array(tasks), requirements: Array(requirements) };
    const state = {
      manifest: { playbook, config: { effort } },
      plan,
      deploy: {},
      decisions: new Map(),
      phaseChanges: new Map(),
    };
    const reviewers = phasesOf(state).flatMap(({ panels }) => panels.flatMap(({ personas }) => personas));
    expect(reviewers.includes('devils-advocate')).toBe(come);
    const written = playbook.phases.flatMap(({ documents }) => documents).filter(({ by }) => by);
    for (const { name, brief } of written) expect(brief, name).toMatch(/^Reader: .*Decision: .*Good: .*Bad: /s);
  },
);
