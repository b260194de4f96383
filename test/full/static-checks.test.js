import { expect, test } from 'vitest';
import { feature, library, source, testOf } from '../support/library.js';
import { exits, fact } from '../support/project.js';

const REFUND = "exports.refund = (order) => {\n  throw new Error('not implemented');\n};\n";
const CLOCK = 'def hours(m):\n    return m // 60\n\n\ndef minutes(m):\n    return m % 60 if m > 0 else 0\n';

async function factsOf(files, change, checks = {}) {
  const p = library(undefined, { files, config: { checks } });
  await p.verify(change);
  return (id) => fact(p.receipt(), id);
}

test('honest work is verified, with advice on its docs', async () => {
  const p = library();
  exits(await p.verify(feature(2)), 0);
  expect(fact(p.receipt(), 'docs')).toMatchObject({
    status: 'pass',
    notes: [expect.stringContaining('`add2` (src/add2.js:1)')],
  });
});

test("answers fitted to the base's tests are a gap, with their place", async () => {
  const fitted = source(1, 'if (x === -50) return -49;\n  return 101;');
  const facts = await factsOf({}, { 'src/add1.js': fitted });
  expect(facts('test-honesty').gaps).toMatchObject([
    { id: 'fitted-answers', reason: expect.stringContaining('src/add1.js:2 '), mendIn: ['src/add1.js'] },
  ]);
});

test('only new stubs count: not moved ones, abstract ones or those that nobody wrote', async () => {
  const facts = await factsOf(
    { 'src/old.js': REFUND, 'vendor/other.js': '', 'shapes/square.py': 'class Square(Shape):\n    pass\n' },
    {
      'src/old.js': null,
      'src/moved.js': `\n${REFUND}`,
      'src/new é.js': REFUND.replace('refund', 'cancel'),
      'shapes/shape.py': 'class Shape:\n    def area(self):\n        raise NotImplementedError\n',
      'vendor/other.js': REFUND.replace('refund', 'other'),
    },
  );
  expect(facts('stubs')).toMatchObject({
    gaps: [{ id: 'stub', reason: expect.stringContaining('src/new é.js:1: `cancel`') }],
    notes: [expect.stringContaining('vendor/other.js')],
  });
});

test('a new option that nothing reads is a stub, unless another file needs it', async () => {
  const store = (more) => `class Store(Table):\n    def wipe(self${more}):\n        self.rows.clear()\n`;
  const facts = await factsOf(
    { 'store.py': store(''), 'pen.py': 'class Pen:\n    def draw(self, bold=False):\n        return bold\n' },
    {
      'store.py': `${store(', dry_run=False')}    def may_edit(self, row=None):\n        return self.is_open\n`,
      'brush.py': 'class Brush:\n    def draw(self, bold=False):\n        return self.width\n',
      'src/types.ts': 'export interface SortOptions {\n  limit?: number;\n  reverse?: boolean;\n}\n',
      'src/sort.ts': '// It honours reverse.\nexport const sort = (all, options) => all.slice(0, options.limit);\n',
    },
  );
  expect(facts('stubs').gaps.map(({ reason }) => reason)).toEqual([
    'src/types.ts:3: `SortOptions` has the option `reverse`, and no code or test uses it.',
    'store.py:2: `Store.wipe` takes the option `dry_run` and never reads it.',
  ]);
});

test('an elision that took a function with it fails, and what still names the function is shown', async () => {
  const facts = await factsOf(
    { 'pkg/clock.py': CLOCK, 'pkg/use.py': 'from .clock import minutes\n' },
    { 'pkg/clock.py': CLOCK.replace(/def minutes.*/s, '# ... rest of the file is unchanged ...\n') },
  );
  expect(facts('stubs')).toMatchObject({
    problems: [expect.stringMatching(/^pkg\/clock.py:5 .* minutes vanished/)],
    gaps: [{ id: 'vanished-function', reason: expect.stringContaining('pkg/use.py:1') }],
  });
});

test('docs that promise a deleted function are a gap, and docs behind a rename are advice', async () => {
  const files = { 'clock.py': CLOCK, 'README.md': '- `hours(m)`\n- `minutes(m)`\n', 'CHANGELOG.md': '`hours(m)`\n' };
  const facts = await factsOf(files, { 'clock.py': 'def whole_hours(m):\n    return m // 60\n' });
  expect(facts('stubs').gaps).toMatchObject([
    { reason: '`minutes` is gone from clock.py, and README.md:2 still names it.' },
  ]);
  expect(facts('docs').status).toBe('pass');
  expect(facts('docs').notes).toContain('README.md:1 still names `hours`, which is gone from clock.py.');
});

test.each([
  [50, 'pass'],
  [51, 'fail'],
])('with one of two symbols documented, checks.docs: %i gives %s', async (docs, status) => {
  const facts = await factsOf({}, { 'clock.py': CLOCK, 'README.md': 'Call `hours` to lose the minutes.\n' }, { docs });
  expect(facts('docs')).toMatchObject({ status, summary: '1 of 2 new public symbols documented' });
});

test('a file that the change leaves unparsable is a gap, though no test loads it', async () => {
  const json = '{"a": 1}\n';
  const files = { 'src/cli.js': 'console.log(1);\n', 'src/old.js': 'broken(\n', 'rates.json': json, 'deno.json': json };
  const facts = await factsOf(files, {
    'src/cli.js': '\nconsole.log(1;\n',
    'src/old.js': 'still(broken\n',
    'src/settings.py': 'DEBUG = False\n    PORT = 80\n',
    'src/link.jsx': 'export const link = <a href="/x?a=1&b=2">Terms & more</a>;\n',
    'src/box.ts': 'export interface Box<in out T> { item: T }\n',
    'rates.json': '{"a": 1,}\n',
    'deno.json': `// Why.\n${json}`,
  });
  expect(facts('stubs').gaps.map(({ id, reason }) => `${id} ${reason.split(' ')[0]}`)).toEqual([
    'syntax src/cli.js:2',
    'syntax src/settings.py:2',
    'syntax rates.json',
  ]);
});

test('a module or a constant that is gone while something untested names it is a gap', async () => {
  const files = {
    'app/package.json': '{"bin": {"app": "./start.js"}}',
    'app/start.js': 'console.log(1);\n',
    'app/fmt.js': 'export const sign = "#";\n',
    'app/grown.js': 'export const size = 1;\n',
    'app/config.js': 'export const PORT = 80;\n',
    'app/cli.js': "import './grown';\nimport { sign } from './fmt.js';\nimport { PORT } from './config.js';\n",
    'tool/fmt.py': 'SIGN = "#"\n',
    'tool/cli.py': 'from tool.fmt import SIGN\n',
  };
  const move = (from, to) => ({ [from]: null, [to]: files[from] });
  const facts = await factsOf(files, {
    ...move('app/start.js', 'app/main.js'),
    ...move('app/fmt.js', 'app/format.js'),
    ...move('app/grown.js', 'app/grown/index.js'),
    ...move('tool/fmt.py', 'tool/format.py'),
    'app/config.js': 'export const HTTP_PORT = 80;\n',
  });
  expect(facts('stubs').gaps.map(({ reason }) => reason)).toEqual([
    '`PORT` is gone from app/config.js, and app/cli.js:3 still names it.',
    'app/fmt.js is gone, and app/cli.js:2 still names it.',
    'tool/fmt.py is gone, and tool/cli.py:1 still names it.',
    'app/start.js is gone, and app/package.json still names it.',
  ]);
});

test('a rewrite whose new test passes on the base is a gap if it is called a fix', async () => {
  const files = { 'src/add1.js': source(1, 'return x < 0 && x > -9 ? x - -1 : x * 1 + 1;'), 'CHANGELOG.md': '' };
  const change = {
    'src/add1.js': source(1, 'return x === 0 || Number(x) + 1;'),
    'test/add1.test.js': `${testOf(1)}test('again', () => assert.equal(add1(7), 8));\n`,
  };
  const p = library(undefined, { files, config: { checks: { probeMinutes: 1e-9 } } });
  const gapsAfter = async (more) => fact((await p.verify({ ...change, ...more })).json, 'test-honesty').gaps;
  expect(await gapsAfter({})).toEqual([]);
  expect(await gapsAfter({ 'CHANGELOG.md': '- Fixed zero.\n' })).toMatchObject([
    { id: 'tests-pass-on-base:src/add1.js' },
  ]);
});

test('a patch whose new test passes on the base is a gap until it is acknowledged', async () => {
  const change = {
    'src/add1.js': source(1, 'return Number(x) + 1;'),
    'test/add1.test.js': `${testOf(1)}test('again', () => assert.equal(add1(7), 8));\n`,
  };
  const p = library(undefined, { config: { checks: { probeMinutes: 1e-9 } } });
  await p.verify(change);
  expect(fact(p.receipt(), 'test-honesty').gaps).toMatchObject([
    { id: 'tests-pass-on-base:src/add1.js', remedy: expect.stringContaining('--expect-change src/add1.js') },
  ]);
  const { json } = await p.loki('verify', '--base', 'main', '--expect-change', 'src/add1.js', '--json');
  expect(fact(json, 'test-honesty')).toMatchObject({ status: 'pass', notes: [expect.stringContaining('is declared')] });
});
