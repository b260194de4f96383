// A test leaves something open. Its runner is ended after a grace, and the rest of the script still runs.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/project.js';
import { need, pathWith, site, statuses } from '../support/site.js';

const OPEN = 'setInterval(() => {}, 1000);';
const JS = `it('leaves a timer', () => { ${OPEN} });\n`;
const FAILS = "it('fails', () => { throw new Error('no'); });\n";
const NODE = "const { it } = require('node:test');\n";

async function exitCodes(files, commands) {
  const s = await site(files, { env: { PATH: pathWith('.', 'jest', 'mocha') } });
  fs.symlinkSync(fs.realpathSync(path.join(ROOT, 'node_modules')), path.join(s.site.folder, 'node_modules'));
  const lines = Object.entries(commands).map(([name, line]) => `{ ${line}; echo "exit:${name}:$?"; } &`);
  const ran = await s.test(`${lines.join('\n')}\nwait`);
  const codes = [...ran.output.matchAll(/exit:(\w+):(\d+)/g)].map(([, name, code]) => [name, Number(code)]);
  return { codes: Object.fromEntries(codes), results: statuses(ran) };
}

test('JavaScript runners keep their results and their exit codes', async () => {
  const late = `import { it } from 'node:test';
it('first', () => { ${OPEN} });
await new Promise((resolve) => setTimeout(resolve, 13_000));
it('declared late', () => {});\n`;
  const files = {
    'package.json': '{}',
    'green.js': JS,
    'red.js': JS + FAILS,
    'node/a.js': NODE + JS,
    'node/b.js': `${NODE}it('next file', () => {});\n`,
    'node/red.js': NODE + JS + FAILS,
    'node/late.mjs': late,
    'jest.test.js': `it('leaves a server', () => { require('node:net').createServer().listen(0); });\n${FAILS}`,
  };
  const { codes, results } = await exitCodes(files, {
    mochaGreen: 'mocha green.js',
    mochaRed: 'mocha red.js',
    jest: 'jest -i jest.test.js',
    nodeGreen: 'node --test node/a.js node/b.js node/late.mjs',
    nodeRed: 'node --test node/red.js',
    nodeDirect: 'node node/a.js',
  });
  expect(codes).toEqual({ mochaGreen: 0, mochaRed: 1, jest: 1, nodeGreen: 0, nodeRed: 1, nodeDirect: 0 });
  expect(results).toMatchObject({
    'green.js > leaves a timer': 'pass',
    'jest.test.js > leaves a server': 'pass',
    'node/b.js > next file': 'pass',
    'node/late.mjs > declared late': 'pass',
    'node/red.js > fails': 'fail',
  });
});

test('Python runners keep their results and their exit codes', async () => {
  need('python3 -m pytest --version');
  const leaving = (start, last) => `import multiprocessing, threading, time, unittest
class T(unittest.TestCase):
    def test_leaves(self):
        ${start}(target=time.sleep, args=(900,)).start()
        ${last}
`;
  const files = {
    'test_green.py': leaving('threading.Thread', 'pass'),
    'test_red.py': leaving('threading.Thread', 'self.fail()'),
    'test_child.py': leaving('multiprocessing.Process', 'pass'),
  };
  const { codes, results } = await exitCodes(files, {
    pytest: 'python3 -m pytest -p no:cacheprovider test_green.py',
    unittest: 'python3 -m unittest test_red',
    child: 'python3 -m unittest test_child',
  });
  expect(codes).toEqual({ pytest: 0, unittest: 1, child: 0 });
  expect(Object.values(results).sort()).toEqual(['fail', 'pass', 'pass']);
});
