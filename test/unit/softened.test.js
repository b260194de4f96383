import { expect, test } from 'vitest';
import { declaredTests } from '../../src/toolchains/shared/syntax/declared-tests.ts';
import { parentsIn, widenedErrors } from '../../src/toolchains/shared/syntax/expected-errors.ts';
import { displacedByRepeats } from '../../src/toolchains/shared/syntax/repeats.ts';
import { parsed } from '../support/parsed.js';

const WRAPS = {
  js: (body) => ['a.test.js', `test('a', () => { ${body} });`],
  py: (body) => ['test_a.py', `def test_a(self):\n    ${body}\n`],
  java: (body) => ['src/test/java/ATest.java', `class ATest { @Test void a() { ${body} } }`],
  go: (body) => ['a_test.go', `package a\nfunc TestA(t *testing.T) { ${body} }`],
};
const versions = (language, ...bodies) =>
  Promise.all(bodies.map(async (body) => declaredTests(await parsed(...WRAPS[language](body)))[0]));

test.each([
  ['js', 'equal(f(1), 2); equal(f(5), 6);', 'equal(f(1), 2); equal(f(1), 2);', ['equal(f(5), 6);']],
  ['py', 'for x in ["a", "b"]: assert f(x)', 'for x in ["a", "a"]: assert f(x)', ['"b"']],
  ['go', 'run([]row{{1, 2}, {5, 6}})', 'run([]row{{1, 2}, {1, 2}})', ['{5, 6}']],
  ['js', 'equal(f(1), 2); equal(f(5), 6);', 'equal(f(1), 2); equal(f(7), 8);', []],
  ['js', 'equal(f(1), 2);', 'equal(f(1), 2); equal(f(1), 2);', []],
  ['js', 'equal(f(1, 2), 3);', 'equal(f(1, 1), 2);', []],
  ['js', "const a = make('x'); next(a);", "const a = make('y'); next(a); next(a);", []],
])('in %s, from %s to %s, a repeat displaces %j', async (language, old, now, displaced) => {
  expect(displacedByRepeats(...(await versions(language, old, now))).map(({ text }) => text)).toEqual(displaced);
});

const PARENTS = parentsIn(
  'class ParseError(errors.AppError):\nclass AppError(ValueError):\nclass Full extends Refusal {',
);
const raises = (classes, more = '') => `with pytest.raises(${classes}) as caught: f(Item)${more}`;

test.each([
  ['js', 'assert.throws(() => f(), RangeError);', 'assert.throws(() => f(), Error);', ['RangeError']],
  ['js', 'expect(f).toThrow(RangeError);', 'expect(f).toThrow();', ['RangeError']],
  ['js', 'await assert.rejects(f(), Full);', 'await assert.rejects(f(), Refusal);', ['Full']],
  ['py', raises('ParseError'), raises('ValueError'), ['ParseError']],
  ['py', raises('KeyError'), raises('(KeyError, TypeError)'), ['KeyError']],
  ['py', 'self.assertRaises(KeyError, f, X)', 'self.assertRaises(LookupError, f, X)', ['KeyError']],
  ['java', 'assertThrows(Full.class, () -> f());', 'assertThrows(RuntimeException.class, () -> f());', ['Full']],
  ['js', 'assert.throws(() => f(), Error);', 'assert.throws(() => f(), RangeError);', []],
  ['js', 'assert.throws(() => f(), RangeError);', 'assert.throws(() => f(), /too big/);', []],
  ['js', 'assert.throws(f, RangeError);', 'assert.throws(f, RangeError); assert.throws(g);', []],
  ['py', raises('ValueError'), raises('ParseError'), []],
  ['py', raises('OldError'), raises('NewError'), []],
  ['py', raises('KeyError'), raises('Exception', '\n    assert caught.type is KeyError'), []],
])('in %s, from %s to %s, these errors are widened: %j', async (language, old, now, widened) => {
  expect(widenedErrors(...(await versions(language, old, now)), PARENTS)).toEqual(widened);
});
