import { generateKeyPairSync } from 'node:crypto';
// Starting, reviewing, revising and landing a run in a browser.
import { expect, test } from 'vitest';
import { browseDashboard } from '../support/dashboard.js';
import { github } from '../support/github.js';
import { honest, LIBRARY, library, source, specFor, WIDE } from '../support/library.js';
import { exits, project } from '../support/project.js';
import { adding, finding, says } from '../support/revisions.js';

const UNTESTED = "if (typeof x === 'bigint') {\n    return x + 2n;\n  }\n  return x + 2;";
const NOTES = (word) => `${'Nothing new.\n'.repeat(20)}It adds ${word} number.\n${'Still nothing.\n'.repeat(20)}`;

test('a person starts a run, reviews it line by line, has it revised, and lands it', async () => {
  const hub = await github({});
  const move = honest(2, { 'src/add2.js': source(2, UNTESTED), 'NOTES.md': NOTES('any') });
  const ballot = says(
    finding('high', { line: 5 }),
    finding('low', { file: 'NOTES.md', line: 2, title: 'Repeats `itself`' }),
  );
  const p = library(
    { 2: { paths: [...WIDE, 'NOTES.md'], moves: [move], requirement: { text: 'add2 refuses " a  b c "' } } },
    {
      env: hub.env,
      files: { 'NOTES.md': NOTES('one') },
      script: { review: { '*': ballot } },
      config: { limits: { attempts: 1 } },
    },
  );
  const origin = hub.serve(p);
  const { page, audit, sees, press, follow, stands } = await browseDashboard(p);

  await follow('New run');
  await page.getByLabel('What to build').fill('sepc.md');
  await press('Plan and quote');
  await sees('Did you mean "spec.md"?');
  await audit('start');
  await press('Upload a file');
  const buffer = Buffer.from(`\ufeff${specFor([2]).replace('Adders', 'Adders für alle')}`, 'utf16le');
  await page.getByLabel('A spec or a plan').setInputFiles({ name: 'spec.md', mimeType: 'text/markdown', buffer });
  await press('Plan and quote');
  await sees('Adders für alle', 'h1');
  await page.getByLabel('build this plan').check();
  await sees('add2(1) is 3', '.asks');
  await stands('waiting');
  await audit('quote');
  expect(p.calls('build')).toEqual([]);
  await press('Send and resume');

  await page.getByLabel('accept the work as it is').check();
  await stands('blocked');
  await press('Resume');
  await sees(/It was resumed, but it cannot go on before you settle Q\d/);
  await page.getByRole('textbox', { name: 'Your reason' }).fill('Callers pass numbers.');
  await press('Send and resume');
  await stands('finding waived');
  await sees('A person waived the high finding F1');
  await sees('Waived by a person: Callers pass numbers.');
  expect((await p.loki('status')).stdout).toContain('A person waived the high finding F1');
  await audit('result');
  await follow(/correctness-reviewer: objected/);
  await sees('objected', '.call');
  await sees('Joins strings', '.call');

  await follow('Requirements');
  await sees('add2 works', '.requirement');
  expect(await page.locator('.requirement h2').innerText()).toContain('" a  b c "');
  await follow('Receipt');
  expect(await page.locator('.requirements').innerText()).toContain('" a  b c "');

  await follow('Changes');
  const file = (name) => page.getByRole('article', { name, exact: true });
  const rowWith = (name, code) => file(name).locator('tr', { hasText: code }).first();
  const below = (row) => row.locator('xpath=following-sibling::tr[1]');
  await file('src/add2.js').locator('.hljs-keyword').first().waitFor();
  expect(await rowWith('src/add2.js', 'return x + 2;').getByRole('img').getAttribute('aria-label')).toContain(
    'A test notices',
  );
  expect(await below(rowWith('src/add2.js', 'return x + 2n;')).innerText()).toContain('no test runs');
  expect(await below(rowWith('src/add2.js', 'return x + 2;')).innerText()).toMatch(/F1 Joins strings[\s\S]*Waived/);
  await file('NOTES.md').getByText('Repeats itself').waitFor();
  expect(await file('NOTES.md').locator('.edited').allTextContents()).toEqual(['one', 'any']);
  await file('NOTES.md').getByRole('button', { name: 'Show 17 unchanged lines' }).click();
  expect(await file('NOTES.md').getByText('Still nothing.').count()).toBe(20);

  await press('Add a comment to src/add2.js, line 3');
  await page.getByLabel('Comment on src/add2.js, line 3').fill('Add `add3` too.\nKeep it small.');
  await audit('changes');
  await press('Side by side');
  expect(await rowWith('NOTES.md', 'It adds one').innerText()).toContain('It adds any');
  await press('Add a comment to NOTES.md, removed line 21');
  await page.getByLabel('Comment on NOTES.md, removed line 21').fill('This was right.');
  await page.reload();
  expect(await page.getByLabel('Comment on src/add2.js, line 3').inputValue()).toContain('Keep it small.');
  await audit('side-by-side');

  p.setScript(adding(3, { requirement: { lines: [1, 2, 3] } }));
  await press('Ask for changes (2 comments)');
  await audit('request');
  await press('Send as one revision');
  await page.getByLabel('build this plan').check();
  expect(p.events('run.revised').map(({ text }) => text)).toEqual([
    '- In src/add2.js, line 3 (return x + 2n;): Add `add3` too.\n  Keep it small.\n' +
      '- In NOTES.md, removed line 21 (It adds one number.): This was right.',
  ]);
  await stands('waiting');
  await press('Send and resume');
  await sees('5 files changed');
  await stands('VERIFIED WITH GAPS');
  await follow('Changes');
  await page.getByRole('button', { name: 'Ask for changes', exact: true }).waitFor();
  await page.getByLabel('Compare').selectOption('revision-1');
  await sees('2 files', '.toolbar');
  expect(await page.locator('.tree a > span:first-child').allTextContents()).toEqual(['add3.js', 'add3.test.js']);

  await follow('Overview');
  const { head, branch } = p.receipt();
  p.git('branch', '--force', branch, p.git('commit-tree', '-p', head, '-m', 'Later', `${head}^{tree}`));
  await stands('branch moved');
  expect(await page.getByRole('button', { name: 'Apply' }).count()).toBe(0);
  expect(exits(await p.loki('status', '--json'), 0)).toMatchObject({
    why: expect.arrayContaining([expect.stringContaining('has moved since it was checked')]),
    next: 'loki revise',
  });
  p.git('branch', '--force', branch, head);

  await press('Open a pull request');
  await page.getByLabel('Title').fill('Add two adders');
  await audit('pull-request');
  expect(hub.pulls).toEqual([]);
  await press('Push and open it');
  await sees('The pull request is opened');
  expect([hub.pulls[0].title, origin('rev-parse', branch)]).toEqual(['Add two adders', head]);

  const before = p.git('rev-parse', 'main');
  await press('Apply');
  await sees('1 waived finding', 'dialog');
  await page.getByLabel('Squash it').check();
  await audit('apply');
  p.git('switch', '--quiet', '--create', 'other');
  await press('Apply to main');
  await sees('Your checkout has switched to other', 'dialog');
  p.git('switch', '--quiet', 'main');
  await press('Apply to main');
  await sees('now holds this run');
  expect(p.git('rev-parse', 'main^', 'other', 'main^{tree}')).toBe(
    [before, before, p.git('rev-parse', `${head}^{tree}`)].join('\n'),
  );
});

test('a verified change of 500 files is fetched only as far as it is read, whatever its files are', async () => {
  const name = (n) => `docs/part ${n % 10}/page-${String(n).padStart(3, '0')}.md`;
  const pages = Array.from({ length: 494 }, (_, n) => [name(n), `# Page ${n}\n\n${'Some words.\n'.repeat(30)}`]);
  const kept = 'A text that stays as it is.\n'.repeat(5);
  const p = project({
    files: { ...LIBRARY, 'old.txt': kept, 'ends.txt': 'a\nb' },
    config: { commands: { test: 'node --test' } },
  });
  const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const odd = {
    'old.txt': null,
    'new.txt': kept,
    'ends.txt': 'a\r\nb\n',
    'logo.png': Buffer.from([137, 80, 0, 1]),
    '<b>?#.txt': '-- a/forged\n<img src=/planted>\n\u202eevil\n\u001b[8mred\n',
    'yarn.lock': '# A lockfile.\n',
    'key.txt': `${key}After the key\n`,
  };
  await p.verify({ ...Object.fromEntries(pages), ...odd });
  const { page, audit, sees, press, follow } = await browseDashboard(p);
  const fetched = [];
  page.on('request', (request) => request.url().includes('/file?') && fetched.push(request.url()));
  await page.locator('.runs a').click();
  await follow('Changes');
  await sees('500 files', '.toolbar');
  await sees('# Page 0', '.diff');
  await follow('page-493.md');
  await sees('# Page 483', '.diff');
  await sees('# Page 493', '.diff');
  expect((await page.getByRole('article', { name: name(493) }).boundingBox()).y).toBeCloseTo(52, -1);
  expect(page.url()).toContain('file=docs');
  expect(fetched.length).toBeLessThan(20);

  await page.getByLabel('Filter files').fill('.txt');
  await sees('old.txt → new.txt');
  await sees('Only its name has changed.');
  await sees('After the key', '.added');
  expect(await page.locator('main').textContent()).not.toContain(key.split('\n')[1]);
  await sees('a␍', '.added');
  await sees('No line break at the end', '.removed');
  await sees('-- a/forged', '.added');
  await sees('\ufffdevil', '.added');
  await sees('\ufffd[8mred', '.added');
  expect(await page.locator('main img').count()).toBe(0);
  await page.getByRole('article', { name: 'ends.txt' }).getByLabel('Viewed').check();
  expect(await page.getByRole('table', { name: 'The diff of ends.txt' }).count()).toBe(0);
  await audit('odd-files');
  await page.getByLabel('Filter files').fill('logo');
  await sees('This is a binary file.');
  await press('Ask for changes');
  await sees('This run cannot be revised.');
});
