import fc from 'fast-check';
import { expect, test } from 'vitest';
import { importedWork } from '../../src/core/planning/imported.ts';
import { brief, readLines } from '../support/read-plan.js';

test('a superpowers task is built whole, with its steps, its files and the rules of the plan', () => {
  const spec = readLines([
    '# Ferries Implementation Plan',
    '> Each step has a box (`- [ ]`).',
    '## Rules',
    '- Prices are in cents',
    '### Task 1: Seats',
    '**Files:**',
    '- Modify: `src/seat.js:10-20`',
    '- [x] **Step 1: Write a failing test**',
    '```js',
    "import '../lib/other.js';",
    '```',
    '- [ ] **Step 2: Commit**',
  ]);
  const [unit, ...others] = importedWork(spec).units;
  expect([spec.format, others, spec.warnings]).toEqual(['superpowers', [], []]);
  expect(unit).toMatchObject({ id: '1', title: 'Seats', paths: ['src/seat.js'] });
  expect(unit.detail).toContain('Step 2: Commit');
  expect(spec.items.map(({ text }) => text)).toEqual(['- Prices are in cents']);
});

test.each([
  ['other languages', ['## 任务 1：座位', '## タスク2 予約', '## Tarefa 3 - Barcos'], ['1', '2 >1', '3 >2']],
  ['letters', ['## Task A: Seats', '## Task B2: Boats', '## Task list'], ['A', 'B2 >A']],
  ['ids', ['## TASK-01: Seats', '## TASK-02: Boats', 'Depends on: TASK-01'], ['TASK-01', 'TASK-02 !TASK-01 >TASK-01']],
  [
    'bold lines',
    ['**Task 1: Seats**', '- [x] Step 1: Add', '', '**Task 2:** Boats', '- [ ] Step 1: Add'],
    ['1 x', '2 >1'],
  ],
  ['nested tasks', ['## Task 1: A', '### Task 1a: B', '- [x] Add', '## Task 2: C'], ['1 x', '1a x ^1', '2 >1a']],
  ['marks in headings', ['## [x] Task 1: A', '## Task 2: B [x]', '## 🚧 Task 3: C'], ['1 x', '2 x >1', '3 >2']],
  ['a status line', ['## Task 1: A', '**Status**: ✅ Done', '## Task 2: B', 'Status: not done'], ['1 x', '2 >1']],
  ['a summary', ['## Task 1: A', '## Task 2: B', '## Progress', '- [x] Task 1: A', '- [ ] Task 2: B'], ['1 x', '2 >1']],
  ['parallel marks', ['## Task 1: A (P)', '## Task 2: B (P)', '## Task 3: C'], ['1', '2', '3 >1,2']],
  [
    'dependencies under a heading of their own',
    ['## Task 1: A', '### Dependencies', '- Task 2', '## Task 2: B'],
    ['1 !2', '2'],
  ],
  [
    'a quoted document with a code block in it',
    ['## Task 1: A', '```markdown', '```sh', 'ls', '```', '```', '## Task 2: B', '```js', 'go()', '```'],
    ['1', '2 >1'],
  ],
  ['steps under a box', ['- [ ] Task 1: Seats', '  - [ ] Step 1: Commit'], ['task-1-seats']],
  [
    'numbered boxes',
    ['## Task 1: A', '- [ ] 1.1 B', '  - _Requirements: 2.1_', '## Task 2: C', '- [ ] 2.1 D'],
    ['1.1', '2.1 >1.1'],
  ],
  ['a heading for several tasks', ['## Task 1, 2: Both', '## Task 1: A', '## Task 2: B'], ['1', '2 >1']],
  ['a task in its title', ['# Task 7: Seats', '- [ ] Book'], ['task-7-book']],
  ['a task that was put in later', ['- [ ] T001 A', '- [ ] T001.5 B'], ['T001', 'T001.5 >T001']],
])('it reads a plan with %s', (_, lines, tasks) => {
  const spec = readLines(lines);
  expect(spec.tasks.map(brief)).toEqual(tasks);
  expect(spec.warnings).toEqual([]);
});

test.each([
  ['Run all tests and verify', '', ['checkpoint']],
  ['最终验证', '', ['checkpoint']],
  ['Commit and push', '', ['manual']],
  ['Final verification', '- Modify: `README.md`', []],
  ['Verification', '', []],
  ['Push notifications', '', []],
  ['Run history', '', []],
])('the section "%s" with %j has the traits %j', (title, body, traits) => {
  expect(readLines(['## Task 1: Seats', `## Task 2: ${title}`, body]).tasks[1].traits).toEqual(traits);
});

test.each([
  [['# Threats', '## T1: Spoofing', '## T2: Tampering']],
  [['# Study', '**Task 1:** Book', '', '**Task 2:** Pay']],
])('%j is prose', (lines) => expect(readLines(lines).format).toBe('prose'));

test('a task that only looks done, or that a fence hides, gets a warning', () => {
  const { tasks, warnings } = readLines(['## Task 1: A ✅', '## Task 2: B', '```', '## Task 3: C', '```']);
  expect(tasks.map(brief)).toEqual(['1', '2 >1']);
  expect(warnings).toEqual([expect.stringContaining('1 looks done'), expect.stringMatching(/line 4: .*code block/)]);
});

test('each section is one task, done when all its steps are, however the steps are written', () => {
  const ticks = fc.array(fc.array(fc.boolean(), { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 5 });
  const starts = fc.constantFrom('- BOX ', '* BOX ', '1. BOX ', '  - BOX ', '', '- ', '##### ');
  const holds = (plan, level, start) => {
    const step = (done, at) => `${start.replace('BOX', done ? '[x]' : '[ ]')}**Step ${at + 1}: Commit**\n`;
    const lines = plan.flatMap((steps, n) => [`${'#'.repeat(level)} Task ${n + 1}: Work`, ...steps.map(step)]);
    const { tasks, warnings } = readLines(['# Plan', ...lines]);
    expect(tasks.map(({ done }) => done)).toEqual(plan.map((steps) => start.includes('BOX') && steps.every(Boolean)));
    expect(warnings).toEqual([]);
  };
  fc.assert(fc.property(ticks, fc.integer({ min: 2, max: 4 }), starts, holds), { seed: 21, numRuns: 60 });
});
