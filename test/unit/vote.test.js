import { expect, test } from 'vitest';
import { countBallots, optionMeant, rotated, voteSettings } from '../../src/core/review/vote.ts';

const OPTIONS = ['a', 'b', 'c'];

/** Feeds ballots until the count closes. A dash is a malformed one. */
function play(rule, ballots, usd = 0) {
  const cast = [];
  for (const option of [...ballots, '-']) {
    const result = countBallots(voteSettings.parse(rule), OPTIONS, cast);
    if (result.is !== 'open') return [result.winner ?? result.why, cast.length];
    cast.push({ option: option === '-' ? null : option, usd });
  }
  throw new Error('The vote is still open.');
}

test.each([
  [{}, 'aab', 0, ['a', 2]],
  [{}, 'abbb', 0, ['b', 4]],
  [{}, 'a--a', 0, ['a', 4]],
  [{}, 'abcabca', 0, ['no option can lead by 2 within 7 ballots', 6]],
  [{}, '-------', 0, ['no option can lead by 2 within 7 ballots', 6]],
  [{ lead: 3, ballots: 4 }, 'abaa', 0, ['no option can lead by 3 within 4 ballots', 2]],
  [{ budget: 3 }, 'abbb', 1, ['a lead of 2 would cost more than $3.00', 2]],
  [{ budget: 2.5 }, '-aa', 1, ['a lead of 2 would cost more than $2.50', 1]],
  [{ budget: 4 }, 'abbb', 1, ['b', 4]],
])('under %j the ballots %s at $%d each end as %j', (rule, ballots, usd, end) => {
  expect(play(rule, ballots, usd)).toEqual(end);
});

test('a rule under which nothing could win is refused', () => {
  expect(() => voteSettings.parse({ lead: 8 })).toThrow(/no option could win/);
});

test('each option leads the list in turn, and a ballot is read in the order that it was shown', () => {
  expect([0, 1, 2, 3].map((seat) => optionMeant(rotated(OPTIONS, seat), 1))).toEqual(['a', 'b', 'c', 'a']);
  expect(['c', '2', 0, 4, '', 'd'].map((said) => optionMeant(OPTIONS, said))).toEqual([
    'c',
    'b',
    null,
    null,
    null,
    null,
  ]);
});
