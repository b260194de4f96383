import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { feature, LIBRARY, packageJson, testOf } from '../support/library.js';
import { exits, fact, project, tempFolder } from '../support/project.js';
import { site, statuses } from '../support/site.js';

const DIRECT = { commands: { test: 'node --test' } };
const failsOnce = (file) =>
  `  const fs = require('node:fs');\n  if (!fs.existsSync('${file}')) { fs.writeFileSync('${file}', ''); assert.fail('first'); }\n`;

describe('flaky tests', () => {
  const verifyWith = async (extra, config = DIRECT, more = {}) => {
    const p = project({ files: LIBRARY, config });
    const { code } = await p.verify({ ...feature(2), 'test/add2.test.js': testOf(2, extra), ...more });
    return { code, ...fact(p.receipt(), 'tests') };
  };

  test('one that fails and then passes is a gap, and is not counted as passed', async () => {
    expect(await verifyWith(failsOnce(path.join(tempFolder(), 'ran')))).toMatchObject({
      code: 1,
      summary: '1 passed, 0 failed, 0 skipped, 1 flaky',
      gaps: [{ id: 'flaky:test/add2.test.js > add2 works' }],
    });
  });

  test('one that passes only on a second run in the same folder has failed', async () => {
    expect(await verifyWith(failsOnce('ran'))).toMatchObject({ code: 2, status: 'fail', gaps: [] });
  });

  test('one that fails whenever another file has run before it has failed', async () => {
    const config = { commands: { test: 'node --test --test-concurrency=1' } };
    const more = { 'test/a.test.js': "require('node:fs').writeFileSync('litter', '');\n" };
    const extra = "  assert.ok(!require('node:fs').existsSync('litter'));\n";
    expect(await verifyWith(extra, config, more)).toMatchObject({ code: 2, status: 'fail', gaps: [] });
  });
});

test('an unknown runner gives its exit code and a gap', async () => {
  const p = project({ files: { value: '1' }, config: { commands: { test: 'grep -q 1 value' } } });
  exits(await p.verify({ value: '11' }), 1);
  expect(fact(p.receipt(), 'tests')).toMatchObject({ commands: [{ exitCode: 0 }], gaps: [{ id: 'unknown-runner' }] });
  exits(await p.verify({ value: '2' }), 2);
});

test('a test command that fails for want of tests is a gap', async () => {
  const p = project({ files: { 'package.json': packageJson({ test: 'exit 5' }) } });
  exits(await p.verify({ 'README.md': 'Words.\n' }), 1);
  expect(fact(p.receipt(), 'tests').gaps).toMatchObject([{ id: 'no-tests' }]);
});

describe('JUnit reports', () => {
  const XML = `<?xml version="1.0"?>\r\n<testsuites><testsuite name="all">
<testcase classname="pkg.A" name="good &amp; 007" file="a é.rb"/>
<testcase classname="pkg.A" name="bad"><failure message="one&#10;two"/></testcase>
<testcase classname="pkg.A" name="crash"><error>boom</error></testcase>
<testcase classname="pkg.A" name="later"><skipped/></testcase></testsuite></testsuites>`;
  const FILES = { 'a é.rb': '', 'fixture.txt': `${XML}\n`, 'junit.xml': XML };
  const whole = (file) => `mkdir -p ${path.dirname(file)} && sed s/all/run/ fixture.txt > ${file}`;

  test('one that the run wrote in a usual place is read, once', async () => {
    const s = await site(FILES);
    const ran = await s.test(whole('target/surefire-reports/TEST-a.xml'));
    expect(statuses(ran)).toEqual({
      'a é.rb > pkg.A > good & 007': 'pass',
      'pkg.A > bad': 'fail',
      'pkg.A > crash': 'fail',
      'pkg.A > later': 'skip',
    });
    expect(ran.tests.map(({ message }) => message)).toEqual(['', 'one\ntwo', 'boom', '']);
    expect((await s.test('true')).tests).toBeNull();
  });

  test('one that is committed, copied from the commit or left from before is not', async () => {
    const s = await site(FILES, { checks: { junit: ['**/*.xml'] } });
    fs.writeFileSync(path.join(s.site.folder, 'old.xml'), XML.replace('all', 'old'));
    await s.site.run('sleep 0.05');
    expect((await s.test('touch junit.xml && cp junit.xml copy.xml')).tests).toBeNull();
  });

  test('`checks.junit` names other places, and one that is cut off is a failure', async () => {
    const s = await site(FILES, { checks: { junit: ['out/*.txt'] } });
    expect((await s.test(whole('out/a.txt'))).tests).toHaveLength(4);
    expect((await s.test('head -c 150 fixture.txt > out/a.txt')).tests).toMatchObject([
      { file: 'out/a.txt', status: 'fail', message: expect.stringContaining('not valid XML') },
    ]);
  });

  test("Node's own is read, and does not count a test twice", async () => {
    const s = await site(LIBRARY, { checks: { junit: ['out.xml'] } });
    const line = 'node --test --test-reporter=junit --test-reporter-destination=out.xml';
    expect(statuses(await s.test(line))).toEqual({ 'test/add1.test.js > add1 works': 'pass' });
    expect(statuses(await s.test(`NODE_OPTIONS= ${line}`))).toEqual({ 'test > add1 works': 'pass' });
  });
});
