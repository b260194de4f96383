import { expect, test } from 'vitest';
import { patchedFunctions } from '../../src/toolchains/shared/syntax/logic.ts';
import { parsed } from '../support/parsed.js';

const fee = (body, more = '') => `${more}\nfunction fee(n) { ${body} }`;
const BODY = 'if (n < 0) return 0; return Math.ceil(n / 5) * 2;';

async function patchedIn(file, before, after) {
  return patchedFunctions([await parsed(file, before)], [await parsed(file, after)]).map(({ ownName }) => ownName);
}

test.each([
  ['a.js', fee(BODY), fee(BODY.replace('n < 0', 'n < 0 || n < -2'))],
  ['a.ts', fee(BODY), fee(BODY.replace('<', '<='))],
  ['a.py', 'def fee(t):\n    return int(t)', 'def fee(t):\n    return int(t.strip())'],
  [
    'a.go',
    'package a\nfunc fee(n int) int { return n }',
    'package a\nfunc fee(n int) int { if n > 9 { n = 9 }; return n }',
  ],
  ['a.rs', 'fn fee(n: u8) -> u8 { n + 1 }', 'fn fee(n: u8) -> u8 { n.min(9) + 1 }'],
  ['A.java', 'class A { int fee(int n) { return n * 2; } }', 'class A { int fee(int n) { return Math.abs(n) * 2; } }'],
])('logic that is added to a function in %s is a patch', async (file, before, after) => {
  expect(await patchedIn(file, before, after)).toEqual(['fee']);
});

test.each([
  ['a named step', fee('if (n < 0) return 0; const steps = Math.ceil(n / 5); return steps * 2;')],
  ['an extracted function', fee('if (n < 0) return 0; return steps(n) * 2;', 'const steps = (n) => Math.ceil(n / 5);')],
  ['types and logging', fee(`const m: number | 'x' = n; console.log('fee', n + 1); ${BODY}`)],
  ['a rewrite', fee('return Math.max(0, (n + 4) >> 2) << 1;')],
  ['a cache', fee(`if (seen.has(n)) return seen.get(n); seen.set(n, 1); ${BODY}`, 'const seen = new Map();')],
  ['a new function beside it', fee(BODY, 'function tax(n) { return n * 7; }')],
])('%s is no patch', async (_, after) => {
  expect(await patchedIn('a.ts', fee(BODY), after)).toEqual([]);
});
