import { expect, test } from 'vitest';
import { need } from '../support/site.js';
import { factsOf } from '../support/verdict.js';

const HEAD = '#![no_std]\n#![forbid(unsafe_code)]\n#![deny(warnings, missing_docs)]\n//! A shop.\n';
const CART = `
/// Adds up.
pub fn total(prices: &[u32]) -> u32 {
    let mut sum = 0;
    let mut at = 0;
    while at < prices.len() {
        sum += prices.get(at).unwrap_or(&0);
        at += 1;
    }
    if sum > 1000 {
        return 0;
    }
    sum.saturating_add(FEE)
}

/// \`\`\`
/// assert_eq!(shop::double(2), 4);
/// \`\`\`
pub fn double(n: u32) -> u32 { n * 2 }

/// Only its kind is tested.
pub fn weight(n: u32) -> u32 { n * 3 }

/// Only a test that passes once runs it.
pub fn stamp() -> u32 { 4 }

/// Only a thread that a test starts runs it.
pub fn label() -> &'static str { "cart" }

/// It can have no switch.
pub const fn half(n: u32) -> u32 { n / 2 }

/// Nor can this, and nothing calls it.
pub const fn third(n: u32) -> u32 { n / 4 }

/// Nothing expands it.
#[macro_export]
macro_rules! triple { ($n:expr) => { $n * 4 }; }

/// The compiler rejects the first edit for it.
pub fn widen(n: u8) -> (u8, u8) {
    let pair = make(n);
    pair
}
fn make<T: From<[u8; 2]>>(n: u8) -> T { [n, n].into() }
`;
const TESTS = `#[test] fn adds_up() { assert_eq!(shop::total(&[1, 2]), 8); }
#[test] fn weighs() { assert!(shop::weight(1) > 0); }
#[test] fn halves() { assert_eq!(shop::half(8), 4); }
#[test] fn widens() { assert_eq!(shop::widen(1), (1, 1)); }
#[test] fn labels() { assert_eq!(std::thread::spawn(shop::label).join().unwrap(), "cart"); }
#[test] fn passes_once() {
    shop::stamp();
    std::fs::File::create_new("left-behind").unwrap();
}
`;

test('Cargo names the line that never ran and the edits that survived, and nothing else', {
  timeout: 180_000,
}, async () => {
  need('cargo --version && cc --version');
  const base = {
    'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    '.gitignore': 'target\nCargo.lock\nleft-behind\n',
    'src/lib.rs': `${HEAD}/// Per cart.\npub const FEE: u32 = 4;\n`,
  };
  const change = { 'src/lib.rs': base['src/lib.rs'].replace('4', '5') + CART, 'tests/cart.rs': TESTS };
  const command = { test: 'rm -f left-behind && cargo test', setup: '', build: '', lint: '' };
  const gap = (name, text) => ({ id: `unproven:src/lib.rs:${name}`, reason: expect.stringContaining(text) });
  expect((await factsOf(base, change, { command }))['test-strength']).toMatchObject({
    lines: { eligible: 17, probed: 16, unnoticed: 5 },
    gaps: [
      gap('total', '`return 0;`: no test runs `0`'),
      gap('weight', '`n * 3` is replaced by `7919`'),
      gap('stamp', '`4` is replaced by `7919`'),
      gap('third', '`n / 4` is replaced by `!(n / 4)`'),
      gap('44', '`{ $n * 4 }` is replaced by `{ if true { panic!() }'),
    ],
    notes: [expect.stringContaining('no wrong edit compiles')],
  });
});
