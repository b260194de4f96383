import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planSchema } from '../../src/core/planning/plan.ts';
import { assemble } from '../../src/specs/assemble.ts';
import { SpecDocument } from '../../src/specs/document.ts';
import { parseWorkPlan, workPlan } from '../../src/specs/formats/work-plan.ts';
import { workPlanText } from '../../src/specs/write-work-plan.ts';
import { planFor } from '../support/library.js';

const AWKWARD = [
  '"',
  ',',
  ':',
  '\n',
  '\t',
  ' ',
  '**',
  '- ',
  '[x] ',
  '## Tasks',
  '<!--',
  '-->',
  '```',
  '\\',
  '\u00a0',
  '\u001b[1m',
  '\r',
  '\u2028',
  'é',
  '😀',
  'a',
  '1. ',
  '_',
];
const any = fc.string({ unit: fc.constantFrom(...AWKWARD), maxLength: 5 });
const text = any.map((value) => value.trim() || 'x');
const id = text.map((value) => value.replace(/\p{C}/gu, '').trim() || 'x');
const few = (item) => fc.array(item, { maxLength: 3 });
const withIds = (fields, optional) =>
  fc.uniqueArray(fc.record({ id, ...fields, ...optional }, { requiredKeys: ['id', ...Object.keys(fields)] }), {
    selector: (item) => item.id,
    maxLength: 3,
  });
const lines = few(fc.nat(999));
const plans = fc.record({
  objective: any,
  must: few(text),
  mustNot: few(text),
  verification: any,
  commands: fc.record({ setup: text, test: text }, { requiredKeys: [] }),
  requirements: withIds({ text, lines, proof: fc.constantFrom('test', 'command', 'review') }, { command: any }),
  tasks: withIds(
    { title: text, requirements: few(id), dependsOn: few(id), acceptance: few(any), paths: few(any), adds: few(text) },
    {
      changesTests: few(text),
      references: fc.array(text, { minLength: 1, maxLength: 2 }),
      category: fc.constantFrom('quick', 'research'),
      designCritical: fc.boolean(),
      persona: text,
      staffing: text,
      detail: any,
    },
  ),
  setAside: few(fc.record({ lines, reason: any })),
});
const decisions = few(fc.record({ question: text, answer: any, isAssumed: fc.boolean() }));

const write = (plan, decided = []) => workPlanText({ plan, decided }, { title: 'Adders', source: 'spec.md' });
const parse = (markdown) => parseWorkPlan(new SpecDocument(markdown, 'plan.md'));

test('a plan loses nothing on its way through Markdown', () => {
  fc.assert(
    fc.property(plans, decisions, (raw, decided) => {
      const parsed = planSchema.parse(raw);
      const tasks = parsed.tasks.map((task, at) => ({ ...raw.tasks[at], ...task }));
      const back = parse(write({ ...parsed, tasks }, decided));
      expect([back.plan, back.decided]).toEqual([{ ...parsed, tasks }, decided]);
    }),
    { seed: 5, numRuns: 300 },
  );
});

test.each([
  ['  - Serves: R2', '  - Servs: R2', 'Did you mean "Serves"'],
  ['  - Serves: R2', '- Serves: R2', 'a task starts with [ ]'],
  ['  - Proof: test', '  - Proof: hope', 'Proof: '],
  ['## Tasks', '## Taks', 'Did you mean "Tasks"'],
  ['- [ ] T3: Add', '- [ ] T2: Add', 'two tasks have the id T2'],
  ['- [ ] T3: Add', '- [ ] Add', 'is written as "ID: its words"'],
  ['  - Criterion: add2', '  - Criterion: "add2', 'one whole JSON string'],
  ['## Tasks', '<!-- Tasks', 'never ends'],
])('an edit of "%s" into "%s" is refused with its line', (good, bad, cause) => {
  const markdown = write(planSchema.parse(planFor({ 2: {}, 3: {} })));
  const line = markdown.split('\n').findIndex((row) => row.startsWith(good)) + 1;
  const damaged = () => parse(markdown.replace(good, bad));
  expect(damaged).toThrow(`plan.md line ${line}: `);
  expect(damaged).toThrow(cause);
});

test("an edited work plan keeps its issue, and takes none from a planner's words", () => {
  const prepared = { plan: planSchema.parse({ ...planFor({ 2: {} }), objective: 'Issue: h/a/b#1' }), decided: [] };
  const issueAfter = (issue, good, bad) => {
    const edited = workPlanText(prepared, { title: 'x\nIssue: h/a/b#2', source: null, issue }).replace(good, bad);
    return assemble('plan.md', [{ path: 'plan.md', document: new SpecDocument(edited, 'plan.md'), reader: workPlan }])
      .issue;
  };
  const issue = { host: 'git.example.invalid', owner: 'acme', repo: 'adders.js', number: 7 };
  for (const given of [issue, undefined]) expect(issueAfter(given, 'T2: Add', 'T2: Write')).toEqual(given);
  expect(() => issueAfter(issue, '#7', '')).toThrow('plan.md line 7: an issue is written as');
});
