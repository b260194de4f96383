import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { allowanceNow, budgetObjection, charge, today } from '../../src/app/watch/budget.ts';
import { asksLoki } from '../../src/app/watch/comments.ts';
import { loadState, newJob, saveState } from '../../src/app/watch/state.ts';
import { tempFolder } from '../support/project.js';

test.each([
  ['Rename this.', true, true],
  ['Thanks! Now rename it.', true, true],
  ['> LGTM\n\nNot yet: rename it.', true, true],
  ['/usr/bin is the wrong folder.', true, true],
  [`${':+:'.repeat(31)} why`, true, true],
  ['请改名', true, true],
  ['Loki, rename this.', false, true],
  ['@loki rename this', false, true],
  ['> <!-- loki:reply line-1 -->\n> Loki pushed it.\n\nLoki: once more', false, true],
  ['Rename this.', false, false],
  ["Loki's change looks fine.", false, false],
  ['', true, false],
  ['LGTM, thanks Loki! 👍', true, false],
  ['Looks good to me :+1:', true, false],
  ['@bob what do you think?', true, false],
  ['/retest', true, false],
  ['<!-- loki:reply line-1 in-1 -->\n\nLoki pushed it.', true, false],
])('%j, in a review: %s, asks Loki for something: %s', (body, isReview, asks) =>
  expect(asksLoki({ body, isReview })).toBe(asks),
);

test("a day's budget counts each dollar once, holds an unfinished job's share, and starts again at midnight", () => {
  const [state, limits] = [loadState(tempFolder()), { usd: 10, usdPerJob: 50, jobs: 2 }];
  const job = newJob({ about: 'pull', number: 8, causes: [], threads: [], run: 'a', allowance: 10, charged: 30 });
  state.jobs.push(job);
  charge(state, job, 33);
  charge(state, job, 34);
  expect([today(state).usd, job.allowance, budgetObjection(state, limits)]).toEqual([
    4,
    6,
    expect.stringContaining('unfinished'),
  ]);
  job.reply = 'Done';
  expect([allowanceNow(state, limits), budgetObjection(state, limits)]).toEqual([6, null]);
  charge(state, job, 39.5);
  expect(budgetObjection(state, limits)).toContain("$9.50 of today's $10.00");
  state.today.day = '2000-01-01';
  expect(budgetObjection(state, limits)).toBeNull();
  state.today.jobs = 2;
  expect(budgetObjection(state, limits)).toContain('2 jobs');
});

test('a damaged or later state file is refused, and never taken for an empty one', () => {
  const root = tempFolder();
  const file = path.join(root, '.loki/watch.json');
  saveState(root, { ...loadState(root), labellings: ['label-1'] });
  const text = fs.readFileSync(file, 'utf8');
  expect(loadState(root).labellings).toEqual(['label-1']);
  fs.writeFileSync(file, text.slice(0, 40));
  expect(() => loadState(root)).toThrow('is damaged');
  fs.writeFileSync(file, text.replace('"format": 1', '"format": 2'));
  expect(() => loadState(root)).toThrow('a later Loki wrote');
});
