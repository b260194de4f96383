import { expect, test } from 'vitest';
import { exits, fact, project } from '../support/project.js';
import { crlf } from '../support/site.js';

/** `loki verify` in the sandbox. The probes that edit code get no time, as they are not the subject. */
function covered(files, { commands } = {}) {
  const config = { sandbox: 'required', commands, checks: { coverage: 80, probeMinutes: 0.00001 } };
  const p = project({ files, config });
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
  expect(short.summary).toBe('the tests run 2 of 6 changed lines (33%)');
  expect(missed(short)).toEqual(['fee.js:4-6', 'é cli.mjs:2-3']);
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

test('code that Loki cannot parse is a gap, which a fresh report closes and a committed one does not', async () => {
  const lcov = (hits) => `SF:fee.rb\nDA:1,1\nDA:2,${hits}\nDA:3,${hits}\nend_of_record\n`;
  const command = 'node --test && mkdir out && cp lcov.info out && if [ -f hits ]; then sed s/XX/0/ hits > a.lcov; fi';
  const verify = covered({ 'lcov.info': lcov(1), 'test/fee.test.js': nodeTest('') }, { commands: { test: command } });
  expect(await verify({ 'fee.rb': 'def fee(amount)\n  half = amount / 2\n  half\nend\n' })).toMatchObject({
    status: 'gap',
    gaps: [{ id: 'coverage-unmeasured', reason: expect.stringContaining('fee.rb') }],
  });
  expect(missed(await verify({ hits: lcov('XX') }, 2))).toEqual(['fee.rb:2-3']);
});
