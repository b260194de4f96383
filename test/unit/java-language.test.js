import { describe, expect, test } from 'vitest';
import { language } from '../../src/toolchains/java/language.ts';
import { FileIndex } from '../../src/toolchains/shared/imports.ts';
import { suspicionsIn } from '../../src/toolchains/shared/rules/rule.ts';
import { weigh } from '../../src/toolchains/shared/syntax/assertion-stats.ts';
import { declarationOf, declaredTests } from '../../src/toolchains/shared/syntax/declared-tests.ts';
import { functionsOf } from '../../src/toolchains/shared/syntax/functions.ts';
import { plant } from '../../src/toolchains/shared/syntax/planting.ts';
import { spliced } from '../../src/toolchains/shared/syntax/splice.ts';
import { publicSymbolsOf } from '../../src/toolchains/shared/syntax/symbols.ts';
import { parsed } from '../support/parsed.js';

const CODE = 'src/main/java/shop/Cart.java';
const TEST = 'src/test/java/shop/CartTest.java';

const code = (members) => parsed(CODE, `package shop;\npublic class Cart {\n${members}\n}\n`);
const suite = (members, top = '') => parsed(TEST, `package shop;\n${top}\npublic class CartTest {\n${members}\n}\n`);
const titles = (source) => declaredTests(source).map(({ title }) => title);

test('methods and constructors are named with the types around them', async () => {
  const source = await code(`Cart() { open(); }
    abstract int price();
    record Line(int count) { Line { check(count); } }
    enum Kind { FREE { int fee() { return 0; } } }
    interface Rule { default boolean applies() { return true; } }`);
  expect(functionsOf(source).map(({ name }) => name)).toEqual([
    'Cart.Cart',
    'Cart.Line.Line',
    'Cart.Kind.FREE.fee',
    'Cart.Rule.applies',
  ]);
});

test('public types and methods are symbols, unless they override or stand in a hidden type', async () => {
  const source = await code(`/** Sums the lines. */ @Deprecated public int total() { return 1; }
    public void clear() {}
    @Override public String toString() { return ""; }
    int hidden() { return 1; }
    private class Inner { public void run() {} }`);
  expect(publicSymbolsOf(source).map(({ name, hasDocComment }) => [name, hasDocComment])).toEqual([
    ['Cart', false],
    ['total', true],
    ['clear', false],
  ]);
});

describe('tests', () => {
  test('are found by their annotations, also when they are switched off', async () => {
    const source = await suite(`@Test void plain() {}
      @Disabled @org.junit.jupiter.api.Test void disabled() {}
      @Ignore @Test(timeout = 5) public void ignored() {}
      @ParameterizedTest @ValueSource(ints = {1, 2}) void each(int n) {}
      @BeforeEach void setUp() {}
      public void testHelper() {}`);
    expect(titles(source)).toEqual(['plain', 'disabled', 'ignored', 'each']);
  });

  test.each([
    [
      'TestNG',
      '@Test public class A { public void adds() {} @BeforeMethod public void open() {} void help() {} }',
      'adds',
    ],
    ['JUnit 3', 'public class A extends TestCase { public void testAdds() {} public void setUp() {} }', 'testAdds'],
  ])('of %s need no annotation of their own', async (_, text, title) => {
    expect(titles(await parsed(TEST, text))).toEqual([title]);
  });

  test('are matched with results by nested class, case number and display name', async () => {
    const declared = declaredTests(
      await suite(`@Test void adds() {}
      @Nested class WhenEmpty { @ParameterizedTest void adds(int n) {} }
      @Test @DisplayName("sums up") void sums() {}`),
    );
    const indexOf = (...path) => declared.indexOf(declarationOf({ file: TEST, path: ['CartTest', ...path] }, declared));
    expect([
      indexOf('adds'),
      indexOf('WhenEmpty', 'adds[2]'),
      indexOf('sums up'),
      indexOf('sums'),
      indexOf('gone'),
    ]).toEqual([0, 1, 2, 2, -1]);
  });

  test('can be disabled one by one', async () => {
    const source = await suite('@Test public void one() {}\n@Test void two() {}');
    const text = spliced(source.text, [language.tests.disable(declaredTests(source)[0])]);
    expect(titles(await parsed(TEST, text))).toEqual(['two']);
  });

  test.each([
    [
      '@Test void a() { assertEquals(3, f()); Assertions.assertTrue(g()); }',
      ['assertEquals(1, 2)', 'Assertions.assertTrue(false)'],
    ],
    ['@ParameterizedTest void a(int n) { assertThat(f(n)).isEqualTo(3); }', ['assertThat(1).isEqualTo(2)']],
    [
      '@Test void a() { assertEquals(x, y); } void assertEquals(Cart a, Cart b) {}',
      ['throw new AssertionError("planted")'],
    ],
  ])('are planted beside %s', async (members, assertions) => {
    const planting = plant(declaredTests(await suite(members))[0], 0);
    expect([...planting.assertions.values()]).toEqual(assertions);
    expect(titles(await parsed(TEST, planting.text))).toEqual(['a', ...planting.assertions.keys()]);
  });

  test.each([
    ['assertEquals(3L, f("a"), "why");', '', ['3', 'a'], 1, 0],
    ['assertEquals("why", "b", f(0x10));', 'import static org.junit.Assert.*;', ['b', '16'], 1, 0],
    ['assertThat(f()).as("why").isEqualTo(1.50d);', '', ['1.5'], 1, 0],
    ['assertThat(f(), is(2)); assertTrue(f() == 2);', '', ['2'], 2, 0],
    ['assertTrue(f() > 2); assertThat(f()).isNotNull();', '', ['2'], 0, 2],
  ])('that say %s are weighed', async (body, top, values, exact, loose) => {
    const [{ node }] = declaredTests(await suite(`@Test @DisplayName("title") void a() { ${body} }`, top));
    expect(weigh(node, new Set(), undefined, language.tests.assertionStyle)).toMatchObject({
      values: new Set(values),
      exact,
      loose,
    });
  });

  test('belong in the same package under src/test/java', () => {
    expect(language.tests.pathsFor(`core/${CODE}`)).toEqual([`core/${TEST}`, 'core/src/test/**']);
  });

  test('take the package and the class name of their new path', async () => {
    const old = await suite('');
    const now = await parsed('src/test/java/store/BasketTest.java', 'package store;\nclass BasketTest {}');
    expect(spliced(old.text, language.tests.followMove(old, now))).toBe(
      'package store;\n\npublic class BasketTest {\n\n}\n',
    );
  });
});

test.each([
  ['int f() { throw new UnsupportedOperationException("not implemented"); }', 1],
  ['@Override public int f() { throw new UnsupportedOperationException("Unimplemented method \'f\'"); }', 1],
  ['int f() { throw new UnsupportedOperationException("Not supported yet."); }', 1],
  ['Cart f() {\n// TODO Auto-generated method stub\nreturn null;\n}', 1],
  ['public void remove() { throw new UnsupportedOperationException(); }', 0],
  ['void f() { throw new UnsupportedOperationException("not implemented for a read-only cart"); }', 0],
  ['public void close() {}', 0],
  ['int f(int n) {\n// TODO: round\nreturn n / 2;\n}', 0],
])('%s holds %i stubs', async (member, count) => {
  expect(language.stubs(await code(member))).toHaveLength(count);
});

test.each([
  ['return true;', ['equals-anything']],
  ['if (other == this) return true; return other instanceof Cart cart && cart.n == n;', []],
])('an equals method that says %s raises %j', async (body, ids) => {
  const source = await code(`public boolean equals(Object other) { ${body} }`);
  expect(suspicionsIn(source, {}).map(({ rule }) => rule.id)).toEqual(ids);
});

test.each([
  ['static int calls; int f() { return ++calls; }', true],
  ['static final Map<String, Integer> SEEN = null; void f() { SEEN.put("a", 1); }', true],
  ['static final int MAX = 3; int n; boolean f() { n++; return MAX == n; }', false],
])('%s keeps state: %s', async (members, keeps) => {
  const source = await code(members);
  expect(language.keepsState(source, functionsOf(source)[0])).toBe(keeps);
});

describe('imports', () => {
  const TAX = 'src/main/java/shop/tax/Rate.java';
  const index = new FileIndex([CODE, TAX, 'src/main/java/workshop/Cart.java'], new Map());

  test.each([
    ['import shop.Cart;', [CODE]],
    ['import static shop.Cart.Line.of;', [CODE]],
    ['import shop.tax.*;', [TAX]],
    ['import java.util.List;', []],
  ])('%s leads to %j', (text, files) => {
    expect(language.imports.resolve(index, TEST, text)).toEqual(files);
  });

  test('a test sees the product code of its package, and that code does not see the test', () => {
    expect(language.imports.implicit(TEST)).toContainEqual([TEST, 'src/main/java/shop/']);
    expect(language.imports.implicit(CODE)).toContainEqual(['src/main/java/shop/', CODE]);
    expect(language.imports.implicit(CODE).flat()).not.toContain('src/test/java/shop/');
  });
});
