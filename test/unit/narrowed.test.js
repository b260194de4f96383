import { expect, test } from 'vitest';
import { declaredTests } from '../../src/toolchains/shared/syntax/declared-tests.ts';
import { earlyReturns, narrowedAssertions } from '../../src/toolchains/shared/syntax/narrowed.ts';
import { parsed } from '../support/parsed.js';

const declared = async (body) => declaredTests(await parsed('a.test.js', `test('a', () => { ${body} });`))[0];
const EXACT = "assert.equal(slug('A b'), 'a-b');";

test.each([
  [EXACT, "assert.equal(typeof slug('A b'), 'string');", 1],
  [EXACT, "expect(slug('A b').length).toBe(3);", 1],
  ['assert.throws(() => slug(), /empty/);', 'assert.throws(() => slug());', 1],
  [EXACT, "assert.strictEqual(slug('A b'), EXPECTED);", 0],
  [EXACT, `${EXACT} assert.equal(typeof slug('C'), 'string');`, 0],
  ["assert.ok(slug('A b').length > 0);", EXACT, 0],
])('from %s to %s, %i assertions are narrowed', async (old, now, narrowed) => {
  expect(narrowedAssertions(await declared(old), await declared(now))).toHaveLength(narrowed);
});

test("only a test's own return can end it early", async () => {
  expect(earlyReturns(await declared(`if (process.env.CI) return; ${EXACT}`))).toBe(1);
  expect(earlyReturns(await declared(`on(() => { return; }); return run(() => { ${EXACT} });`))).toBe(0);
});
