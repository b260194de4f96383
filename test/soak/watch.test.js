import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { github } from '../support/github.js';
import { gitlab } from '../support/gitlab.js';
import { feature, honest, LIBRARY, source } from '../support/library.js';
import { exits, until } from '../support/project.js';
import { adding, watched, withOpenPull } from '../support/watch.js';

test.each([
  ['GitHub', github],
  ['GitLab', gitlab],
])('on %s, a conflict with the base is resolved and pushed', async (_name, standIn) => {
  const script = { build: { T2: [honest(2, { 'src/add1.js': `// Ours\n${LIBRARY['src/add1.js']}` })] } };
  const { plan } = adding(2);
  plan[0].reply.tasks[0].paths.push('src/add1.js');
  const { hub, p, origin, poll, pushAsPerson, branch } = await withOpenPull(standIn, { script: { ...script, plan } });
  const base = pushAsPerson('main', { 'src/add1.js': `// Theirs\n${source(1)}` });
  p.setScript({
    build: { '*': [{ write: { 'src/add1.js': `// Both\n${source(1)}` }, reply: { summary: 'Kept both.' } }] },
  });
  expect([await poll(), await poll()]).toEqual([['started', 'pushed'], []]);
  expect([origin('merge-base', 'main', branch), origin('rev-parse', 'main'), p.receipt().base]).toEqual([
    base,
    base,
    base,
  ]);
  expect(origin('show', `${branch}:src/add1.js`)).toContain('// Both');
  expect(hub.replies()).toMatchObject([{ body: expect.stringContaining('Kept both.') }]);
});

test('a check that keeps failing gets three revisions, and three more after a comment', async () => {
  const { hub, p, origin, poll } = await withOpenPull(github);
  const main = origin('rev-parse', 'main');
  hub.failing = () => [{ name: 'flaky', log: 'No' }];
  expect(await poll()).toEqual(['waiting']);
  hub.failing = (commit) => (commit === main ? [] : [{ name: 'flaky', log: 'No' }]);
  for (const n of [3, 4, 5]) {
    p.setScript(adding(n));
    expect(await poll()).toEqual(['started', 'pushed']);
  }
  expect([await poll(), await poll()]).toEqual([['not-pushed'], []]);
  expect(hub.replies().at(-1).body).toContain('has stopped trying');

  hub.comment('bob', 'Add add6.');
  p.setScript(adding(6));
  expect(await poll('--daily-jobs', '3')).toEqual(['waiting']);
  expect(await poll()).toEqual(['started', 'pushed']);
  p.setScript(adding(7));
  expect(await poll()).toEqual(['started', 'pushed']);
});

test("with signed commits, a person's commits stay as they are, even one that is pushed during the revision", async () => {
  const sign = (p) => {
    const key = path.join(p.root, 'key');
    p.sh('ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', key);
    for (const setting of [
      ['gpg.format', 'ssh'],
      ['user.signingkey', key],
      ['commit.gpgsign', 'true'],
    ])
      p.git('config', '--global', ...setting);
  };
  const { hub, p, origin, poll, pushAsPerson, branch } = await withOpenPull(gitlab, {}, sign);
  const before = pushAsPerson(branch, { 'src/add2.js': `// Mine\n${source(2)}` });
  hub.comment('bob', 'Add add3.');
  p.setScript(adding(3, [{ ...honest(3), touch: 'building', waitFor: 'go' }]));
  const polling = poll();
  await p.reached('building');
  const during = pushAsPerson(branch, { 'notes.md': 'Mine.\n' });
  p.release('go');
  expect(await polling).toEqual(['started', 'pushed']);
  const commits = origin('rev-list', `main..${branch}`).split('\n');
  expect(commits).toEqual(expect.arrayContaining([before, during]));
  expect(commits.map((commit) => origin('cat-file', 'commit', commit).includes('gpgsig'))).toEqual(Array(5).fill(true));
  expect(origin('rev-parse', `${branch}^{tree}`)).toBe(p.git('rev-parse', `${p.receipt().head}^{tree}`));
});

test('a rebase on the forge is kept, and the base moves with it', async () => {
  const { hub, p, origin, poll, pushAsPerson, branch } = await withOpenPull(gitlab);
  const base = pushAsPerson('main', feature(9));
  const tree = origin('merge-tree', '--write-tree', 'main', branch);
  const rebased = origin('commit-tree', tree, '-p', base, '-m', 'Add add2');
  origin('update-ref', `refs/heads/${branch}`, rebased);
  hub.comment('bob', 'Add add3.');
  p.setScript(adding(3));
  expect(await poll()).toEqual(['started', 'pushed']);
  expect([origin('rev-parse', `${branch}^`), p.receipt().base]).toEqual([rebased, base]);
});

test("the user's own work on the branch is neither moved nor published", async () => {
  const { hub, p, watch, poll, branch, head } = await withOpenPull(gitlab);
  const [sent, calls] = [head(), p.calls().length];
  const reason = async () => exits(await watch('--once'), 0).events.map(({ text }) => text);
  hub.comment('bob', 'Add add4.');
  p.git('switch', '--quiet', branch);
  expect(await reason()).toEqual([expect.stringContaining('is checked out')]);
  p.commit({ 'notes.md': 'Mine.\n' });
  p.git('switch', '--quiet', 'main');
  expect(await reason()).toEqual([expect.stringContaining('you have not pushed')]);
  expect(p.calls()).toHaveLength(calls);
  p.setScript(adding(3));
  exits(await p.loki('revise', 'Add add3.', '--yes'), 0);
  expect([await reason(), head()]).toEqual([[expect.stringContaining('Run `loki pr')], sent]);
  exits(await p.loki('pr'), 0);
  p.setScript(adding(4));
  expect(await poll()).toEqual(['started', 'pushed']);
});

test('a push that keeps failing is given up, without paying again, and the thread is told', async () => {
  const { hub, p, watch } = await withOpenPull(gitlab);
  p.git('--git-dir', '../origin.git', 'config', 'receive.hideRefs', 'refs/heads/loki');
  hub.comment('bob', 'Add add3.');
  p.setScript(adding(3));
  for (let tries = 0; tries < 5; tries++) exits(await watch('--once'), 3);
  expect(exits(await watch('--once'), 0).events).toEqual([]);
  expect(p.calls('build', 'T3')).toHaveLength(1);
  expect(hub.replies()).toMatchObject([{ body: expect.stringContaining('git could not push') }]);
  expect(hub.replies()[0].body).not.toContain(p.root);
});

test.each(['SIGKILL', 'SIGINT'])("after %s in an issue's build, the same run goes on", async (signal) => {
  const { hub, p, watch, poll } = await watched(gitlab);
  p.setScript(adding(2, [{ ...honest(2), touch: 'building', waitFor: 'go' }]));
  hub.label('bob');
  const first = watch('--label', 'loki');
  await p.reached('building');
  first.child.kill(signal);
  expect((await first).code).toBe(signal === 'SIGINT' ? 0 : signal);
  p.release('go');
  expect(await poll('--label', 'loki')).toEqual(['opened']);
  hub.label('bob');
  expect(await poll('--label', 'loki')).toEqual(['ignored']);
  expect([p.calls('plan').length, hub.pulls.length, hub.issueComments.length]).toEqual([1, 1, 1]);
});

test('a quiet poll is all conditional, an outage passes, and a rate limit outlasts a restart', async () => {
  const { hub, p, watch, poll } = await withOpenPull(github);
  hub.requests.length = 0;
  const polls = () => hub.requests.filter(({ url }) => url.pathname.endsWith('/issues')).length;
  const watching = watch('--label', 'loki', '--interval', '1');
  await until('it has polled', () => polls() === 1);
  const [used, seen] = [hub.quota.used, hub.requests.length];
  await until('it has polled again', () => polls() === 2);
  expect([hub.quota.used, hub.requests.length > seen + 1]).toEqual([used, true]);
  hub.next.push([502, {}]);
  await until('it has recovered', () => polls() === 5);

  hub.quota.used = hub.quota.limit;
  await until('it is refused', () => hub.requests.at(-1).status === 403);
  await until('it has noted that', () => fs.existsSync(path.join(p.repo, '.loki/watch.json')));
  watching.child.kill('SIGTERM');
  const errors = exits(await watching, 0).events.filter(({ kind }) => kind === 'error');
  expect(errors.map(({ text }) => text)).toEqual([
    expect.stringContaining('answered 502'),
    expect.stringContaining('is limiting requests'),
  ]);
  hub.requests.length = 0;
  expect([await poll(), hub.requests]).toEqual([[], []]);
});
