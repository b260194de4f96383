import { describe, expect, test } from 'vitest';
import { mutation } from '../../src/toolchains/rust/syntax/mutation.ts';
import { keepsItsType } from '../../src/toolchains/shared/mutation/typed-undo.ts';
import { mutantsFor } from '../support/mutants.js';

const action = (body) => `fn f(a: A, b: B) {\n${body}\n}\n`;
const giving = (body) => `fn f(a: A, b: B) -> C {\n${body}\n}\n`;

describe('new code', () => {
  test.each([
    [giving('a + b'), ['constant a + b']],
    [action('let c = g(a);\nsave(c)'), ['constant g(a)', 'skip save(c)']],
    [action('if a > 1 { return; }\nb.n += 1;'), ['negate a > 1', 'skip return;', 'skip b.n += 1;']],
    [giving('if a { g(b) } else { None }'), ['negate a', 'constant g(b)', 'constant None']],
    [action('for x in a { if x { continue; } }'), ['stop a', 'negate x', 'skip continue;']],
    [action('while let Some(x) = a.pop() { b.push(x) }'), ['stop let Some(x) = a.pop()', 'skip b.push(x)']],
    [action('if let Some(x) = a { g(x); }'), ['skip if let Some(x) = a { g(x); }', 'skip g(x);']],
    [action('let Some(x) = a.first() else { return };'), ['constant a.first()', 'constant return']],
    [giving('match a { 1 if b => 2, _ => panic!("no") }'), ['negate b', 'constant 2', 'constant panic!("no")']],
    [giving('a.map(|x| x * 2).sum()'), ['constant a.map(|x| x * 2).sum()', 'constant x * 2']],
    [action('let mut c = Vec::new();\nc = g(c);'), ['constant g(c)']],
    [action('let c = &g(a);\nlet (d, e) = b.pair;'), []],
  ])('%j', async (text, expected) => {
    expect(await mutantsFor('a.rs', null, text)).toEqual(expected);
  });

  test.each([
    ['logging', action('log::warn!("{a}");\nif b { eprintln!("b"); }')],
    ['what cannot happen', action('debug_assert!(a > 1);\nunreachable!()')],
    ['passing an error on', giving('match a { Err(e) => return Err(Error::Io(e)), None => None, _ => Ok(()) }')],
    ['data', 'const LIMIT: u8 = 5;\nstatic NAME: &str = "x";\nstruct A { n: u8 }'],
    ['a Debug impl', `impl fmt::Debug for A { ${giving('a.finish()')} }`],
    ['a test', `#[cfg(test)]\nmod tests { ${giving('a + b')} }`],
  ])('%s needs no test', async (_, text) => {
    expect(await mutantsFor('a.rs', null, text)).toEqual([]);
  });
});

test.each([
  [giving('a > 5'), giving('a >= 5'), ['undo a >= 5 => a > 5']],
  [giving('g(a)'), giving('g(a.trim())'), ['undo g(a.trim()) => g(a)']],
  ['const MOST: u8 = 5;', 'const MOST: u8 = 6;', ['undo 6 => 5']],
  [giving("match a { 'x' => 1 }"), giving("match a { 'x' | 'y' => 1 }"), ["undo 'x' | 'y' => 'x'"]],
  [giving('Err(bad("no"))'), giving('Err(bad("never"))'), ['constant Err(bad("never"))']],
])('the edit of %j to %j is aimed at what changed', async (old, now, expected) => {
  expect(await mutantsFor('a.rs', old, now)).toEqual(expected);
});

test('only the errors of a failed build reject a line', () => {
  const messages = 'warning: unused\n --> src/a.rs:3:1\nerror[E0308]: mismatched types\n  --> src/a.rs:12:5\n';
  expect(mutation.rejectedLines(messages)).toEqual([]);
  expect(mutation.rejectedLines(`${messages}error: could not compile \`a\``)).toEqual([{ file: 'src/a.rs', line: 12 }]);
});

test.each([
  ['g(a)', 'g(a.trim())', true],
  ['g(a, ",")', 'g(a + 1, ",",)', true],
  ['a.count()', 'a.filter(b).count()', true],
  ['g()', 'g(a)', false],
  ['g(a)', 'g(a, b.c(1, 2))', false],
  ['A { a }', 'A { a, b: 1 }', false],
  ['a', 'a.clone()', false],
])('whether %j may stand in for %j is %j', (old, text, expected) => {
  expect(keepsItsType({ text }, old, /^clone$/)).toBe(expected);
});
