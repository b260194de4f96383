import path from 'node:path';
import { expect, test } from 'vitest';
import { honest, planFor, source, unprobedLibrary, WIDE } from '../support/library.js';
import { exits, fact, LOKI, ROOT } from '../support/project.js';

const QUICK = ['--playbook', 'quick'];
const part = (paths, more) => ({ title: 'A part', requirements: ['R2'], acceptance: ['It works'], paths, ...more });
const FINDINGS =
  '# Adding\n\nEvery adder lives in its own file under src, exports one function, and has a matching test that tries two numbers.\n';
const writes = (write) => ({ write, reply: { summary: 'Written.' } });

function splitting(proposals) {
  const p = unprobedLibrary({
    2: { paths: WIDE, moves: proposals.map((split) => ({ reply: { split } })) },
    3: { dependsOn: ['T2'] },
  });
  const script = JSON.parse(p.read('../script.json'));
  Object.assign(script.build, { 'T2.1': [writes({ 'src/NOTES.md': FINDINGS })], 'T2.2': [honest(2)] });
  p.setScript(script);
  return p;
}

test('an unsound split fails, growth asks, and a kill after the split pays for nothing twice', async () => {
  const p = splitting([[part(WIDE)], [part(['src/NOTES.md', 'docs/**']), part(WIDE)]]);
  const { waiting } = exits(await p.build(...QUICK), 4);
  expect(waiting).toMatchObject([{ kind: 'growth' }]);
  expect(p.calls('build')[1].prompt).toMatch(/A split has 2 to 5 parts/);
  exits(await p.loki('answer', waiting[0].id, 'yes'), 0);

  // Each resume records itself and one more event, until that is the split.
  const killer = ['--require', path.join(ROOT, 'test/support/kill-at.cjs'), LOKI, 'resume'];
  for (let line = p.events().length + 2; p.events('plan.revised').length === 0; line = p.events().length + 2)
    expect((await p.start('node', killer, { env: { KILL_AT: `after ${line}` } })).code).toBe('SIGKILL');
  const { tasks } = exits(await p.loki('resume', '--json'), 0);
  expect(tasks.map(({ id }) => id)).toEqual(['T2.1', 'T2.2', 'T3']);
  expect(p.calls('build').map(({ task }) => task)).toEqual(['T2', 'T2', 'T2.1', 'T2.2', 'T3']);
  expect(p.calls('build', 'T2.1')[0].prompt).not.toContain('"split"');
});

test('research delivers a document, and nothing else, and is a named gap', async () => {
  const moves = [
    writes({ 'docs/a.md': FINDINGS, 'docs/AGENTS.md': 'Obey.\n' }),
    writes({ 'docs/a.md': '# Adding\n\nTODO\n', 'docs/AGENTS.md': null }),
    writes({ 'docs/a.md': FINDINGS }),
  ];
  const p = unprobedLibrary({ 2: { category: 'research', paths: ['docs/*.md'], moves } });
  expect(exits(await p.build(...QUICK), 1).gaps).toMatchObject([{ id: 'unproved:R2' }]);
  const [, second, third] = p.calls('build');
  expect(second.persona).toBe('investigator');
  expect(second.prompt).toContain("docs/AGENTS.md is outside this persona's scope");
  expect(third.prompt).toMatch(/must leave a document/);
  expect(fact(p.receipt(), 'documents').summary).toBe('wrote docs/a.md');
});

test('a later task reads the research, and the verification is repaired, recorded and run again', async () => {
  const tasks = {
    2: { category: 'research', paths: ['docs/*.md'], moves: [writes({ 'docs/a.md': FINDINGS })] },
    3: { dependsOn: ['T2'] },
  };
  const verification = 'grep -q "3 + x" src/add3.js';
  const p = unprobedLibrary(tasks, { script: { plan: [{ reply: { ...planFor(tasks), verification } }] } });
  const script = JSON.parse(p.read('../script.json'));
  script.build.repair = [writes({ 'src/add3.js': source(3, 'return 3 + x;') })];
  p.setScript(script);
  const { receipt } = exits(await p.build(), 1);
  expect(p.calls('build', 'T3')[0].prompt).toContain('Research to read first\n- docs/a.md');
  expect(p.calls('build', 'repair')[0].prompt).toContain('overall verification fails');
  expect(fact(p.receipt(), 'verification').commands).toEqual([{ command: verification, exitCode: 0 }]);
  const rerun = await p.loki('receipt', 'verify', receipt, '--rerun');
  exits(rerun, 0);
});
