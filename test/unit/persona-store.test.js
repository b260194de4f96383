import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { loadPersonas } from '../../src/app/knowledge/personas.ts';
import { proposalsOf, recordsOf } from '../../src/memory/experience.ts';
import { PersonaStore } from '../../src/memory/persona-store.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { stateOf } from '../support/charter.js';
import { project, tempFolder } from '../support/project.js';

const FILE = 'scope: task\ntier: fast\nmandate: You own billing.\n';
const tip = (text, persona = 'builder') => ({ persona, task: 'T1', text });
const load = async (p) => loadPersonas(await Repo.find(p.repo), p.git('rev-parse', 'HEAD'));

test('runs add up, a resumed one counts once, and old ones lapse', () => {
  const root = tempFolder();
  const [one, other] = [new PersonaStore(root), new PersonaStore(root)];
  one.record('A', { builder: { landed: 0, blocked: 1, attempts: 3 } });
  other.record('B', { builder: { landed: 2, blocked: 0, attempts: 2 } });
  one.record('A', { builder: { landed: 1, blocked: 0, attempts: 4 } });
  expect(one.records().get('builder')).toEqual({ landed: 3, blocked: 0, attempts: 6 });
  for (let n = 0; n < 49; n++) one.record(`C${n}`, { pinner: { landed: 1, blocked: 0, attempts: 1 } });
  expect(one.records().get('builder').landed).toBe(2);
  fs.writeFileSync(path.join(root, '.loki/personas/runs/B.json'), '{');
  expect(() => one.records()).toThrow('.loki/personas/runs/B.json is damaged.');
});

test('five refinements are in effect at most, and neither a retired nor an undone one returns', () => {
  const store = new PersonaStore(tempFolder());
  const at = (second) => new Date(second * 1000).toISOString();
  const ids = [1, 2, 3, 4, 5, 6].map((n) => store.keep('R', tip(`tip ${n}`), at(n)));
  store.undo({ id: ids[5], persona: 'builder' }, at(7));
  expect(store.keep('S', tip('tip 6'), at(8))).toBeNull();
  store.keep('S', tip('tip 7'), at(9));
  const statuses = store.refinements().map(({ status }) => status);
  expect(statuses).toEqual(['retired', ...Array(4).fill('in effect'), 'undone', 'in effect']);
});

test('only landed work of a verified run refines, and never a judge of work', () => {
  const personas = { 2: 'eng-api', 3: 'eng-api', 4: 'eng-qa', 5: 'ops-security', 6: 'builder', 7: 'eng-ml' };
  const events = Object.keys(personas).flatMap((n) => [
    { type: 'attempt.started', loop: `task:T${n}`, n: 1 },
    { type: 'attempt.finished', loop: `task:T${n}`, n: 1, results: [], report: { refine: `tip ${n}` } },
    n === '6' ? { type: 'task.blocked', task: 'T6' } : { type: 'tasks.landed', tasks: [{ id: `T${n}`, commit: n }] },
  ]);
  const state = stateOf(Object.fromEntries(Object.entries(personas).map(([n, persona]) => [n, { persona }])), events);
  state.manifest.playbook.phases = [{ panels: [{ personas: ['eng-ml'] }] }];
  const under = (headline, blockers = []) => proposalsOf({ ...state, verdict: { headline, blockers } });
  expect(under('VERIFIED')).toEqual([{ persona: 'eng-api', task: 'T2', text: 'tip 2' }]);
  expect([proposalsOf(state), under('NOT VERIFIED'), under('VERIFIED', ['a veto'])]).toEqual([[], [], []]);
  expect(recordsOf(state)).toMatchObject({
    'eng-api': { landed: 2, blocked: 0, attempts: 2 },
    builder: { landed: 0, blocked: 1, attempts: 1 },
  });
});

test("a project's persona is read from the commit, and a refinement changes nothing else", async () => {
  const p = project({ files: { 'loki/personas/billing.yaml': FILE } });
  const before = await load(p);
  expect(before.billing).toMatchObject({ scope: 'task', tier: 'fast', veto: false });
  p.write({ 'loki/personas/billing.yaml': 'broken' });
  for (const name of ['billing', 'orch-judge']) new PersonaStore(p.repo).keep('R', tip('scope: read', name));
  expect(await load(p)).toEqual({ ...before, billing: { ...before.billing, refinements: ['scope: read'] } });
});

test.each([
  ['billing', `${FILE}vetto: true\n`, /billing\.yaml line 4: unknown key "vetto"\. Did you mean "veto"/],
  ['billing', FILE.replace('fast', 'slow'), /billing\.yaml line 2: tier/],
  ['builder', FILE, /builder exists, and cannot be replaced/],
  ['judge', FILE, /judge exists, and cannot be replaced/],
  ['My Role', FILE, /small letters/],
])('loki/personas/%s.yaml is refused', async (name, text, message) => {
  await expect(load(project({ files: { [`loki/personas/${name}.yaml`]: text } }))).rejects.toThrow(message);
});
