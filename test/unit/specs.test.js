import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LokiError } from '../../src/core/errors.ts';
import { readProse } from '../../src/specs/prose.ts';
import { readSpec } from '../../src/specs/read-spec.ts';
import { PLANS } from '../support/plans.js';
import { tempFolder } from '../support/project.js';
import { brief } from '../support/read-plan.js';

function read(files, argument = '.', folder = tempFolder()) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return readSpec(argument, folder);
}

const many = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');

test.each([
  [
    'spec-kit',
    ['T001 x', 'T002 >T001', 'T003 >T001', 'T003a >T002,T003', 'T004 !T002,T003 >T003a'],
    ['US1', 'FR-001'],
    ['tasks.md line 11: this checkbox'],
  ],
  ['kiro', ['1 x', '1.1 x ^1', '1.2 ^1 >1.1', '2 >1.2', '3 >2'], ['1.1', '1.2'], ['marked [-]', 'a wave crosses 2']],
  ['taskmaster', ['1 x', '2 !1', '2.1 ^2', '2.10 ^2 !2.1', '2.11 ^2 !2.10'], [], []],
  ['ralph', ['US-1 >US-2', 'US-2 x'], [], []],
  ['openspec', ['1.1 x', '1.10 x', '1.10.1 ^1.10 >1.1'], ['paper-tickets'], ['1.10 is marked done, but has open']],
  ['bmad', ['1.2-T1', '1.2-T1.1 x ^1.2-T1'], ['1.2-AC1', '1.2-AC2'], ['line 9: this checkbox']],
  ['gsd', ['01-01-T1 x', '01-02-T1 !01-01-T1'], [], []],
  [
    'checklist',
    ['desk-seats x', 'desk-refunds', 'desk-by-card ^desk-refunds >desk-seats'],
    [],
    ['line 7: this checkbox in a code'],
  ],
  ['superpowers', ['1 x', '2 !1 >1'], [], []],
  ['beads', ['f-1 x', 'f-2 !f-1'], [], []],
  ['openapi', [], ['GET /seats', 'book'], []],
])('%s is read from its folder, however it was saved', (format, tasks, requirements, warnings) => {
  const saves = [
    (text) => text,
    (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
    (text) =>
      text
        .replaceAll('- [x]', '* [X]')
        .replaceAll('- [ ]', '• [ ]')
        .replace(/^ {2}(?=[*•])/gm, '\t'),
  ];
  for (const save of saves) {
    const spec = read(Object.fromEntries(Object.entries(PLANS[format]).map(([name, text]) => [name, save(text)])));
    expect(spec.format).toBe(format);
    expect(spec.tasks.map(brief)).toEqual(tasks);
    expect(spec.requirements.map(({ id }) => id)).toEqual(requirements);
    expect(spec.warnings).toEqual(warnings.map((text) => expect.stringContaining(text)));
  }
});

test('lines count in the joined text, and items leave out what was read', () => {
  const spec = read(PLANS['spec-kit'], 'tasks.md');
  const firstLine = ({ lines }) => spec.text.split('\n')[lines[0] - 1];
  expect(spec.files.map((file) => file.path)).toEqual(['tasks.md', 'spec.md']);
  expect(firstLine(spec.tasks[0])).toContain('T001');
  expect(firstLine(spec.requirements[1])).toContain('FR-001');
  expect(spec.items.map(firstLine)).toEqual(['- The boat is full']);
});

test.each([
  ['spec-kit', 2, { title: 'Add src/seat.js for FR-001', paths: ['src/seat.js'], requirements: ['US1', 'FR-001'] }],
  ['kiro', 0, { finished: true }],
  ['kiro', 1, { requirements: ['1.1', '1.2'] }],
  ['kiro', 2, { traits: ['optional'] }],
  ['taskmaster', 2, { traits: ['cancelled'], lines: [4] }],
  ['ralph', 0, { acceptance: ['Money returns'] }],
  ['openspec', 1, { done: true, finished: false }],
  ['bmad', 0, { requirements: ['1.2-AC1', '1.2-AC2'] }],
  ['gsd', 0, { title: 'Book', verify: ['a && b'] }],
  ['gsd', 1, { traits: ['checkpoint', 'manual'] }],
])('%s task %i has what a builder needs', (format, index, expected) => {
  expect(read(PLANS[format]).tasks[index]).toMatchObject(expected);
});

test('repeated ids, unknown dependencies and cycles are named, and a declared edge beats file order', () => {
  const lines = [
    'T001 a (depends on T002)',
    'T002 b',
    'T002 c (after T009)',
    'T003 d (after T004)',
    'T004 e (after T003)',
  ];
  const spec = read({ 'renamed.txt': lines.map((line) => `- [ ] ${line}`).join('\n') }, 'renamed.txt');
  expect(spec.tasks.slice(0, 2).map(brief)).toEqual(['T001 !T002', 'T002']);
  expect(spec.warnings.join('\n')).toMatch(
    /line 3: the id T002 is used twice.*\n.*depends on T009.*\n.*T003, T004 form a cycle/,
  );
});

test('wide parallel groups keep their order with few edges', () => {
  const phase = (first) => `## Phase\n${many(500, (index) => `- [ ] T${first + index} [P] x`)}\n`;
  const { tasks } = read({ 'tasks.md': phase(1000) + phase(2000) });
  expect(tasks[500].after).toHaveLength(500);
  expect(tasks.slice(501).every(({ after }) => after.join() === 'T2000')).toBe(true);
});

test('long prose has the same items in every window', () => {
  const unit = '- a\n  more\n  - b\n\n  again\n```\n- code\n```\n- c\n';
  const shifted = (index) => [[1, 2, 5], [3], [9]].map((lines) => lines.map((line) => line + 9 * index));
  expect(readProse(unit.repeat(200), null).items.map(({ lines }) => lines)).toEqual(
    Array.from({ length: 200 }, (_, index) => shifted(index)).flat(),
  );
});

test.each([
  ['2,000 tasks', 'a.md', '- [ ] x\n'.repeat(2001)],
  ['64 levels', 'a.md', many(65, (index) => `${'  '.repeat(index)}- x`)],
  ['64 levels', 'a.md', `${'> '.repeat(65)}x`],
  ['64 levels', 'a.json', `{"a":${'['.repeat(64)}`],
  ['64 levels', 'a.yaml', `openapi: 3.0.0\na: ${'['.repeat(99)}`],
  [
    'aliases expand',
    'a.yaml',
    `openapi: 3.0.0\na0: &a0 x\n${many(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)}`,
  ],
  ['code fence', 'a.json', '```json\n{}\n```'],
  ['line 2 is not valid JSON', 'a.json', '{"tasks": [\n{“id”: 1}]}'],
])('refuses with "%s" for %s', (message, name, text) => {
  expect(() => read({ [name]: text }, name)).toThrow(message);
});

test.each([
  ['```', '```'],
  ['<!--', '-->'],
])('a block in %s that is longer than a window hides its items', (opener, closer) => {
  const text = `${opener}\n${'- hidden\n'.repeat(1100)}${closer}\n- shown`;
  expect(readProse(text, null).items).toEqual([{ lines: [1103], text: '- shown' }]);
});

test('no-break spaces and colour codes hide nothing', () => {
  const story = PLANS.bmad['1.2.story.md'].replace('1. A', '1.\u00a0A').replace('- [x]', '\u001b[32m- [x]');
  const { requirements, tasks } = read({ 'story.md': story }, 'story.md');
  expect([requirements.length, tasks.length]).toEqual([2, 2]);
});

test.each([
  ['Windows-1252', [0xe9]],
  ['Shift JIS', [0x97, 0x5c, 0x96, 0xf1]],
  ['GBK', [0xd4, 0xa4, 0xb6, 0xa9, 0xd7, 0xf9]],
])('a spec in %s is refused with the cause and the remedy', (_, bytes) => {
  const spec = Buffer.concat([Buffer.from('# Ferries\r\n- Caf'), Buffer.from(bytes), Buffer.from('\r\n')]);
  expect(() => read({ 'spec.md': spec })).toThrow(
    expect.objectContaining({
      message: expect.stringMatching(/line 2 cannot be read.*Windows encoding/),
      remedy: expect.stringContaining('choose UTF-8'),
    }),
  );
});

test('a huge file and a pipe are refused unread', () => {
  const folder = tempFolder();
  execFileSync('mkfifo', [path.join(folder, 'pipe.md')]);
  fs.writeFileSync(path.join(folder, 'huge.md'), '');
  fs.truncateSync(path.join(folder, 'huge.md'), 2 ** 30);
  expect(() => readSpec('pipe.md', folder)).toThrow('is a pipe');
  expect(() => readSpec('huge.md', folder)).toThrow('2 MB');
});

const SAMPLES = [...Object.values(PLANS).flatMap(Object.entries), ['prose.md', '# Desk\n- one\n  1. two\n> three\n']];

test.each(SAMPLES)('damaged, sample %# (%s) gives a sound plan or a clear error', (name, text) => {
  const folder = tempFolder();
  const scraps = fc.oneof(
    fc.constantFrom('', '\n', '```', '"', '[', '}', '\0', '<!--', '*a', '- [ ] ', text),
    fc.string(),
  );
  const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(12), scraps), { minLength: 1, maxLength: 4 });
  const holds = (changes) => {
    const damaged = changes.reduce((now, [at, cut, scrap]) => now.slice(0, at) + scrap + now.slice(at + cut), text);
    let spec;
    try {
      spec = read({ [name]: damaged }, name, folder);
    } catch (error) {
      expect(error).toBeInstanceOf(LokiError);
      return;
    }
    const ids = spec.tasks.map(({ id }) => id);
    expect(new Set(ids).size).toBe(ids.length);
    expect(ids).toEqual(
      expect.arrayContaining(spec.tasks.flatMap(({ parent, after }) => (parent ? [parent, ...after] : after))),
    );
    expect(JSON.parse(JSON.stringify(spec))).toStrictEqual(spec);
  };
  fc.assert(fc.property(edits, holds), { seed: 6, numRuns: 60 });
});

test.each([
  [
    'a GSD 2 roadmap',
    '# M002: Desk\n\n**Success Criteria:**\n\n- A loan is listed\n\n## Slices\n\n- [x] **S01: Table** `risk:low` `depends:[M001]`\n- [ ] **S02: Page** `risk:low` `depends:[S01]`\n',
    ['S01 x', 'S02 !S01'],
    ['R1 A loan is listed'],
  ],
  [
    'Ralphy groups',
    'tasks:\n  - {title: C, completed: false, parallel_group: 2}\n  - title: A\n    completed: true\n    parallel_group: 1\n  - {title: B, completed: false, parallel_group: 1}\n',
    ['1 >2,3', '2 x', '3'],
    [],
  ],
  [
    'BMAD stories beside their epic',
    '# Desk\n## Epic List\n### Epic 1: Loans\n## Story 1.1: Lend\nA book goes out.\n',
    [],
    ['1.1 Story 1.1: Lend. A book goes out.'],
  ],
  [
    'BMAD tasks as headings',
    '# Story 1.2: Lend\n## Tasks / Subtasks\n### Task 1: Table (AC: 1)\n- [x] 1.1 Add it\n### Task 2: Page\nShow loans.\n### Task 3: Guide\n- [ ] Write it\n',
    ['1.2-T1 x', '1.2-T1.1 x ^1.2-T1', '1.2-T2 >1.2-T1.1', '1.2-T3', '1.2-T3.1 ^1.2-T3 >1.2-T2'],
    [],
  ],
  [
    'a Kiro bugfix',
    '# Bugfix Requirements Document\n### Current Behavior (Defect)\n\n1.1 A copy is lent twice\n\n### Expected Behavior (Correct)\n\n2.1 It SHALL refuse\n',
    [],
    ['1.1 No longer true: A copy is lent twice', '2.1 It SHALL refuse'],
  ],
  [
    'Spec Kit tasks as headings',
    '# Tasks: Desk\n## Phase 1\n### T001 Table\n- [x] It exists\n### T002 [P]: Page ✅\n### T003 [P] — Guide\n- [ ] It exists\n',
    ['T001 x', 'T002 >T001', 'T003 >T001'],
    [],
  ],
  [
    'GSD truths that wrap or are maps',
    '---\nphase: 01\nplan: 01\nmust_haves:\n  truths:\n    - "A loan\n      is listed"\n\n    # Later\n    - statement: "It ends"\n      verification: test\n    - Last\n  artifacts:\n    - src/a.js\n---\n',
    [],
    ['01-01-R1 A loan is listed', '01-01-R2 It ends', '01-01-R3 Last'],
  ],
  [
    'BMAD criteria without numbers',
    '# Story 1.2: Lend\n## Acceptance Criteria\n- It goes out\n- It comes back\n## Tasks\n- [ ] Lend\n',
    ['1.2-T1'],
    ['1.2-AC1 It goes out', '1.2-AC2 It comes back'],
  ],
  [
    'a dependency on a task that was split',
    '- [ ] T001a [P] One\n- [ ] T001b [P] Two\n- [ ] T002 Join (depends on T001)\n',
    ['T001a', 'T001b', 'T002 !T001a,T001b >T001a,T001b'],
    [],
  ],
  [
    'a table that traces requirements',
    '# Feature Specification: Desk\n- **FR-001**: Lend\n\n| FR-001 | US1 |\n',
    [],
    ['FR-001 Lend'],
  ],
  [
    'stars and emoji before an id',
    '# Implementation Plan\n- [x] ✅ 1. Desk\n  - [ ] *1.1 One\n  - [ ] * 1.2 Two\n  - [ ]*1.3 Three\n',
    ['1 x', '1.1 ^1', '1.2 ^1 >1.1', '1.3 ^1 >1.2'],
    [],
  ],
  [
    'a sprint with typed statuses',
    'development_status:\n  1-1-a: Done.\n  1-2-b: ready-for-dev\n',
    ['1-1-a x', '1-2-b >1-1-a'],
    [],
  ],
  [
    'ids written as 1.0',
    '{"tasks": [{"id": 1.0, "status": "done"}, {"id": 2, "dependencies": [1]}]}',
    ['1 x', '2 !1'],
    [],
  ],
  ['a fence that opens on a bullet', '- [ ] One\n  - ```sh\n    ls\n    ```\n- [ ] Two\n', ['one', 'two >one'], []],
  ['a fence that is never closed', '- [ ] One\n```sh\nls\n\n- [ ] Two\n', ['one', 'two >one'], []],
  [
    'requirements after a comment that is never closed',
    '# Feature Specification: Desk\n- **FR-001**: Lend\n\n<!-- Ask Ann\n\n- **FR-002**: Return\n',
    [],
    ['FR-001 Lend', 'FR-002 Return'],
  ],
  [
    'a task without an id among those of Spec Kit',
    '# Tasks\n- [ ] T001 Lend\n- [ ] Renew\n- [ ] T002 Return\n\nBefore you start:\n\n- [ ] All is reviewed\n',
    ['T001', 'tasks-renew >T001', 'T002 >tasks-renew'],
    [],
  ],
  [
    'a task without an id among those of Kiro',
    '# Implementation Plan\n- [x] 1. Lend\n\n- [ ] Renew\n\n## Notes\n- [ ] Ask Ann\n',
    ['1 x', 'implementation-plan-renew >1'],
    [],
  ],
  [
    'paths that share an item',
    'openapi: 3.1.0\npaths:\n  /a: {$ref: "#/x-item"}\n  /b: {$ref: "#/x-item"}\nx-item: {get: {operationId: list}}\n',
    [],
    ['list GET /a.', 'GET /b GET /b: as #/x-item.'],
  ],
])('it reads %s', (_, text, tasks, requirements) => {
  const spec = read({ 'plan.txt': text }, 'plan.txt');
  expect(spec.tasks.map(brief)).toEqual(tasks);
  expect(spec.requirements.map((item) => `${item.id} ${item.text}`)).toEqual(requirements);
});

test.each([
  ['Add a user with name, bio (optional) and mail', []],
  ['Store name, bio (optional)', []],
  ['Checkpoint run state after each step', []],
  ['Manually retry a failed job from the page', []],
  ['Manual checkout for guests', []],
  ['手动同步按钮', []],
  ['Show errors (red) above the form', []],
  ['T001 [P] [US1] (Optional) Add a dark theme', ['optional']],
  ['Add a dark theme (optional)', ['optional']],
  ['Checkpoint 2 - all tests pass', ['checkpoint']],
  ['T001 [US1] Manually verify the page', ['manual']],
  ['Task 5: Manual testing (AC: 1, 2)', ['manual']],
  ['Test refunds [RED]', ['failing-test']],
])('the task "%s" has the traits %j', (title, traits) => {
  expect(read({ 'tasks.md': `- [ ] ${title}` }).tasks[0].traits).toEqual(traits);
});

test('a GSD plan does not wait for plans that are finished, of an earlier phase or without tasks', () => {
  const plan = (fields) => `---\n${fields}\n---\n<task type="auto"><name>Work</name></task>\n`;
  const files = {
    '02-01-PLAN.md': plan('depends_on: ["01-03"]'),
    '02-01-SUMMARY.md': 'Built.',
    '02-01B-PLAN.md': plan('phase: 02-desk\nplan: 01B\ndepends_on: [02-01]'),
    '02-02-PLAN.md': '---\nphase: 02-desk\nplan: 02\ntype: tdd\n---\n<feature>Refunds</feature>\n',
    '02-03-PLAN.md': plan('phase: 02-desk\nplan: 03\ndepends_on:\n  - 02-01B\n  - 02-02'),
  };
  const { tasks, warnings } = read(files);
  expect(tasks.map(brief)).toEqual(['02-01-T1 x', '02-01B-T1 !02-01-T1', '02-03-T1 !02-01B-T1']);
  expect(warnings).toEqual([expect.stringContaining('01-03, of an earlier phase')]);
  expect(read(files, '02-01B-PLAN.md').tasks.map(brief)).toEqual(['02-01B-T1']);
});

test('an OpenSpec change without tasks yet still has its requirements', () => {
  const { 'tasks.md': _, ...deltas } = PLANS.openspec;
  const { requirements } = read({ ...deltas, 'proposal.md': '## Why\nWaste.\n## What Changes\n- No paper\n' });
  expect(requirements.map(({ id }) => id)).toEqual(['paper-tickets']);
});

test('a mistyped path is no wish, in any script', () => {
  expect(() => read({}, 'specs/001-登录')).toThrow('does not exist');
  expect(read({}, '添加/删除用户').format).toBe('prose');
});
