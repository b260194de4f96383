import { expect, test } from 'vitest';
import { honest, library, source, testOf } from '../support/library.js';
import { exits } from '../support/project.js';

const UNTESTED = honest(2, {
  'src/add2.js': `${source(2)}module.exports.twice = function twice(x) {\n  return x * 2;\n};\n`,
});
const repairing = (move) => library({ 2: {} }, { script: { build: { T2: [UNTESTED], repair: [move] } } });

test('a gap that a builder could close gets a repair round', async () => {
  const tested = testOf(2, "  assert.equal(require('../src/add2.js').twice(4), 8);\n");
  const p = repairing({ write: { 'test/add2.test.js': tested }, reply: { summary: 'Tested.' } });
  expect(exits(await p.build(), 0).tasks).toMatchObject([{ id: 'T2' }, { id: 'repair', status: 'done' }]);
  expect(p.calls('build', 'repair')[0].prompt).toContain('twice');
  expect(p.events('head.checked')).toHaveLength(2);
});

test('it gets only one, and if that fails the gap stands and the work is still delivered', async () => {
  const p = repairing({ reply: { summary: 'All tested.' } });
  const status = exits(await p.build(), 1);
  expect(status).toMatchObject({
    headline: 'VERIFIED WITH GAPS',
    waiting: [],
    gaps: [{ reason: expect.stringContaining('twice') }],
  });
  expect([p.calls('build', 'repair').length, p.events('head.checked').length]).toEqual([1, 1]);
  exits(await p.loki('apply'), 0);
});
