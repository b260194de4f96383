import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { exits, fact, project, ROOT } from '../support/project.js';
import { crlf, need, pathWith, SHARED_GO_CACHE } from '../support/site.js';

/** `loki verify` in the sandbox. The probes that edit code get no time, as they are not the subject. */
function covered(files, { commands, env, checks } = {}) {
  const config = { sandbox: 'required', commands, checks: { coverage: 80, probeMinutes: 0.00001, ...checks } };
  const p = project({ files, config, env });
  return async (change, code) => {
    const result = await p.verify(change);
    if (code !== undefined) exits(result, code);
    return fact(p.receipt(), 'coverage');
  };
}

const missed = ({ problems }) => problems.map((problem) => /^No test runs (.*?)\. Add/.exec(problem)?.[1]);

const FEE = `// Fees in € 💶
exports.fee = (amount) => {
  if (amount > 100) {
    const half = amount / 2;

    return half;
  }
  return 1;
};
`;
const nodeTest = (body) =>
  `const assert = require('node:assert');\nrequire('node:test')('fee', () => {\n${body}\n});\n`;

test('node:test: names the lines that did not run, and passes once tests and their programs run them', async () => {
  const old = 'exports.old = () => {\n  return 1;\n};\n';
  const verify = covered({ 'old.js': old }, { commands: { test: 'node --test' } });
  const change = {
    'old.js': null,
    'moved.js': `${old}// Words.\n`,
    'fee.js': crlf(FEE),
    'é cli.mjs': '\uFEFFconst two = 2;\nif (!two) {\nprocess.exit(1);\n}\nconsole.log(two);\n',
    'test/fee.test.js': nodeTest("assert.equal(require('../fee.js').fee(5), 1);"),
  };
  const short = await verify(change, 2);
  expect(short.summary).toBe('the tests run 2 of 8 changed lines (25%)');
  expect(missed(short)).toEqual(['fee.js:4-6', 'é cli.mjs:1-5']);
  const more = nodeTest(`assert.equal(require('../fee.js').fee(200), 100);
assert.equal(require('node:child_process').execFileSync('node', ['é cli.mjs']).toString(), '2\\n');`);
  expect(await verify({ 'test/more.test.js': more })).toMatchObject({
    status: 'pass',
    notes: ['No test runs é cli.mjs:3.'],
  });
});

test('with no executable line it is n/a', async () => {
  const verify = covered({ 'fee.js': FEE });
  const change = { 'fee.js': `${FEE}// Words.\n`, 'kinds.ts': 'export type A = 1;\n', 'README.md': 'Words.\n' };
  expect(await verify(change)).toMatchObject({ status: 'n/a' });
});

test('compiled code is a gap, which a fresh report closes and a committed one does not', async () => {
  const lcov = (hits) => `SF:fee.js\nDA:3,1\nDA:4,${hits}\nDA:6,${hits}\nDA:8,1\nend_of_record\n`;
  const compiling = `const { prototype } = require('node:module');
const compile = prototype._compile;
prototype._compile = function (text, file) { return compile.call(this, '// compiled\\n'.repeat(9) + text, file); };
assert.equal(require('../fee.js').fee(5), 1);`;
  const command = 'node --test && mkdir out && cp lcov.info out && if [ -f hits ]; then sed s/XX/0/ hits > a.lcov; fi';
  const verify = covered({ 'lcov.info': lcov(1) }, { commands: { test: command } });
  expect(await verify({ 'fee.js': FEE, 'test/fee.test.js': nodeTest(compiling) })).toMatchObject({
    status: 'gap',
    gaps: [{ id: 'coverage-unmeasured', reason: expect.stringContaining('fee.js') }],
  });
  expect(missed(await verify({ hits: lcov('XX') }, 2))).toEqual(['fee.js:4-6']);
});

test("Jest measures through its own flags, whatever the project's threshold", async () => {
  const jest = { coverageThreshold: { global: { lines: 100 } }, collectCoverageFrom: ['nothing'] };
  const modules = fs.realpathSync(path.join(ROOT, 'node_modules'));
  const commands = { setup: `ln -s ${modules} node_modules`, test: 'jest -i' };
  const verify = covered(
    { 'package.json': JSON.stringify({ jest }) },
    { commands, env: { PATH: pathWith('.', 'jest') } },
  );
  const change = {
    'src/[fee].js': FEE,
    'src/idle.js': 'exports.idle = 1;\n',
    'fee.test.js': "test('fee', () => expect(require('./src/[fee].js').fee(5)).toBe(1));\n",
  };
  expect(missed(await verify(change, 2))).toEqual(['src/[fee].js:4-6', 'src/idle.js:1']);
  const viaCopy = `require('node:fs').cpSync('src', 'out', { recursive: true });
test('idle', () => expect(require('./out/idle.js').idle).toBe(1));\n`;
  expect(await verify({ 'copy.test.js': viaCopy })).toMatchObject({
    gaps: [{ id: 'coverage-unmeasured', reason: expect.stringContaining('lines of src/idle.js the') }],
  });
});

test('Python is traced without a package, and a tracer that was displaced is a gap', async () => {
  const verify = covered({}, { commands: { test: 'python3 -m unittest' } });
  const tests = (first) => `import sys, unittest
from concurrent.futures import ThreadPoolExecutor
from fee import fee
class Fee(unittest.TestCase):
    def test_fee(self):
        ${first}
        self.assertEqual(ThreadPoolExecutor().submit(fee, 5).result(), 1)
`;
  const change = {
    'fee.py':
      'def fee(amount):\n    """Words."""\n    if amount > 100:\n        return 2\n    return (\n        1\n    )\n',
    'idle.py': 'IDLE = 1\n',
    'test_fee.py': tests('pass'),
  };
  expect(missed(await verify(change, 2))).toEqual(['fee.py:4', 'idle.py:1']);
  expect(await verify({ 'test_fee.py': tests('sys.settrace(None)') })).toMatchObject({
    status: 'gap',
    summary: '2 of 5 changed lines could not be measured',
  });
});

test("Go counts what another package's tests run", async () => {
  need('go version');
  const verify = covered({ 'go.mod': 'module example.test/shop\n\ngo 1.19\n' }, { checks: SHARED_GO_CACHE });
  const change = {
    'fee/fee.go': 'package fee\n\nfunc Of(n int) int {\n\tif n > 100 {\n\t\treturn 2\n\t}\n\treturn 1\n}\n',
    'idle/idle.go': 'package idle\n\nfunc Idle() int { return 3 }\n',
    'shop_test.go': `package shop\n\nimport (\n\t"example.test/shop/fee"\n\t"testing"\n)
func TestFee(t *testing.T) {\n\tif fee.Of(5) != 1 {\n\t\tt.Fail()\n\t}\n}\n`,
  };
  expect(missed(await verify(change, 2))).toEqual(['fee/fee.go:5', 'idle/idle.go:3']);
});
