import { expect, test } from 'vitest';
import { browseDashboard, dashboardOf } from '../support/dashboard.js';
import { governed, prose, writes } from '../support/governed.js';
import { honest, specFor, WIDE, wrong } from '../support/library.js';
import { exits, isAlive } from '../support/project.js';

const MARKUP = '<img src=/planted onerror=alert(1)>';
const DOCUMENT = `${prose('Aim')}\n${MARKUP}\n\n[run](javascript:alert(1)) ![pixel](/planted)\n\nFish &amp; chips\n\n${'| Stakeholders '.repeat(9)}|\n${'|-'.repeat(9)}|\n| Us |\n`;
const FORGED = 'a\u2028diff --git a/forged b/forged\n';
const PHASES = [
  {
    name: 'A',
    goal: 'Aim.',
    does: 'write',
    documents: [{ name: 'AIM.md', by: 'prod-pm', sections: ['Aim'] }],
    approval: 'documents',
  },
  ...['plan', 'quote', 'build', 'verify'].map((name) => ({ name, does: name })),
];

test('a person takes a run from its first approval to its receipt in a browser', async () => {
  const slow = { ...wrong(2), shell: `echo 'Reading ${MARKUP}'`, touch: 'building', waitFor: 'go' };
  const p = governed(PHASES, {
    tasks: {
      2: { title: `Add ${MARKUP}`, paths: WIDE, moves: [slow, honest(2, { 'src/café.txt': FORGED })] },
      3: { dependsOn: ['T2'], moves: [honest(3, {}, { evidence: {} })], requirement: { proof: 'review' } },
    },
    files: { 'spec.md': specFor([2, 3]).replace('Adders', 'Adders <b>bold</b>') },
    script: { document: { '*': [writes('AIM.md', DOCUMENT)] }, usage: { costUsd: 0.25 } },
  });
  const { page, dashboard, faults, audit, sees, press, follow, stands } = await browseDashboard(p);
  const planted = () => page.locator('main img, main a[href^="javascript"]').count();
  await sees('No runs yet');
  expect(page.url()).not.toContain(dashboard.token);

  const { run } = exits(await p.beginAsking(), 4);
  await sees('1 question for you');
  await audit('runs');
  await follow('Adders');
  await sees(MARKUP, '.markdown');
  await sees(`loki approve --run ${run} Q1`);
  expect(await page.locator('.markdown').getByRole('cell').first().textContent()).toBe('Us');
  expect(await planted()).toBe(0);
  await sees('Fish & chips', '.markdown');
  await page.getByLabel('reject').check();
  await press('Send');
  await sees('"What must change" is empty.', '.answering');
  await page.getByLabel('What must change').fill('Say who gains.');
  await audit('approval');
  const script = JSON.parse(p.read('../script.json'));
  p.setScript({ ...script, document: { '*': [writes('AIM.md', `${DOCUMENT}\nThe customers gain.\n`)] } });
  await press('Send and resume');
  await press('Reject A');
  await sees('A is sent back: Say who gains.', '.question');
  await sees('The customers gain.', '.added');
  expect((await p.loki('why')).stdout).toMatch(
    /Last time, in Q1: A is sent back: Say who gains\.\n +What changed since: git diff/,
  );
  await audit('second-approval');
  expect(p.calls('document').at(-1).prompt).toContain('Say who gains.');
  await stands('waiting');
  await p.approve();
  await press('Resume');

  await page.getByLabel('build this plan').check();
  await stands('waiting');
  await press('Send and resume');
  const agent = await p.reached('building');
  await sees('working', '.node.busy');
  await page.getByLabel('Note for the coming prompts').fill('Mind the sign.');
  await follow('Changes');
  await press('Ask for changes');
  expect(await page.getByLabel('What should change').inputValue()).toBe('');
  await page.keyboard.press('Escape');
  await page.goBack();
  await press('Send note');
  await sees('The note goes into');
  await page.getByLabel('Model').fill('depe');
  await page.keyboard.press('Enter');
  await sees('Did you mean "deep"?');
  await page.getByLabel('Model').fill('deep');
  await page.keyboard.press('Enter');
  await sees('Model (now deep)');
  await audit('running');
  await page.locator('.node.idle').focus();
  await page.keyboard.press('ArrowLeft');
  await page.keyboard.press('Enter');
  await sees(`Reading ${MARKUP}`, '.activity');
  expect(await planted()).toBe(0);

  await press('Stop');
  await stands('stopped');
  expect(isAlive(agent)).toBe(false);
  p.write({ '../building': null });
  await press('Resume');
  await p.reached('building');
  await press('Pause');
  await stands('pausing');
  await page.reload();
  await stands('pausing');
  expect((await p.loki('why')).stdout).toMatch(/^PAUSING[\s\S]*the agent is working/);
  p.release('go');
  await stands('paused');
  await press('Resume');
  await stands('VERIFIED WITH GAPS');
  expect(p.calls('build', 'T2').at(-1)).toMatchObject({
    tier: 'deep',
    prompt: expect.stringContaining('Mind the sign.'),
  });

  await sees('Why it was retried');
  await page.getByRole('heading', { name: 'Diff' }).scrollIntoViewIfNeeded();
  await sees('return x + 2;', '.added');
  await sees('b/forged', '.diff');
  await sees('src/café.txt');
  await follow('Overview');
  for (const news of ['It was paused.', 'It was stopped.', 'A is approved.', 'is answered "yes"'])
    await sees(news, '.news');
  await follow(/^T2: fail/);
  expect(page.url()).toMatch(/tasks\/T2\/1$/);
  await page.getByRole('heading', { name: 'Diff' }).scrollIntoViewIfNeeded();
  await sees('return x + 3;', '.added');
  await sees('add2 works', '.is-problem');
  await page.getByText('Prompt', { exact: true }).first().click();
  await sees('add2(1) is 3', '.call');
  await audit('task');

  await follow('Receipt');
  await sees('add2 works', '.requirements');
  expect((await page.locator('h2').allTextContents()).slice(0, 2)).toEqual(['Gaps', 'Requirements']);
  const [, ...words] = (await page.getByText('loki receipt verify').last().textContent()).split(' ');
  exits(await p.loki(...words), 0);
  await audit('receipt');

  await follow('Runs');
  await sees(`$${p.receipt().cost.usd.toFixed(2)}`);
  expect(faults).toEqual([]);

  await page.context().setOffline(true);
  await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
  await sees('Reconnecting');
  await page.context().setOffline(false);
  await sees('Live', '.connection');
  dashboard.running.child.kill();
  await dashboard.running;
  await sees('The dashboard cannot be reached');
  await sees('VERIFIED WITH GAPS');
  const again = await dashboardOf(p, '--port', dashboard.port);
  await sees('Each launch has a new one');
  await page.goto(again.url);
  await sees('Live', '.connection');
});
