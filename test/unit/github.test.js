import { describe, expect, test } from 'vitest';
import { specOfIssue } from '../../src/app/setup/issue-spec.ts';
import { parseIssue, parseRemote } from '../../src/github/address.ts';
import { GitHub } from '../../src/github/client.ts';
import { findHost, requireHost } from '../../src/github/hosts.ts';
import { fetchIssue } from '../../src/github/issues.ts';
import { Pulls } from '../../src/github/pulls.ts';
import { visible } from '../../src/github/visible.ts';
import { github, loopback, post } from '../support/github.js';

const ADDERS = { host: null, owner: 'acme', repo: 'adders' };
const SEVEN = { ...ADDERS, number: 7 };

test('an issue and a remote are known in each spelling, and a sentence or a path is neither', () => {
  expect(parseIssue('acme/adders#7')).toEqual(SEVEN);
  for (const end of ['', '/', '#issuecomment-1', '?q=1'])
    expect(parseIssue(`https://github.com/acme/adders/issues/7${end}`)).toEqual({ ...SEVEN, host: 'github.com' });
  for (const text of [
    'Fix acme/adders#7',
    'acme/..#7',
    'a/b/c#7',
    'acme/adders#0',
    'https://github.com@x.invalid/a/b/issues/1',
  ])
    expect(parseIssue(text), text).toBeNull();
  for (const url of [
    'git@h.invalid:acme/adders.git',
    'ssh://git@h.invalid:22/acme/adders',
    'https://u:p@h.invalid/acme/adders.git/',
  ])
    expect(parseRemote(url), url).toEqual({ ...ADDERS, host: 'h.invalid' });
  expect(parseRemote('/srv/acme/adders.git')).toBeNull();
});

test('each token belongs to one host, and an address alone makes no host known', () => {
  const tokens = { GH_TOKEN: 'cloud', GITHUB_TOKEN: 'job' };
  expect(findHost(null, tokens)).toMatchObject({ api: 'https://api.github.com', token: 'cloud' });
  expect(findHost('WWW.GitHub.com', { GITHUB_TOKEN: 'job' }).token).toBe('job');
  expect(() => requireHost('github.com.example.invalid', { ...tokens, GH_ENTERPRISE_TOKEN: 'own' })).toThrow(
    'did not contact',
  );

  const server = { ...tokens, GH_HOST: 'git.example.invalid' };
  expect(findHost(null, server)).toMatchObject({ api: 'https://git.example.invalid/api/v3', token: null });
  expect(findHost(null, { ...server, GH_ENTERPRISE_TOKEN: 'own' }).token).toBe('own');
  expect(findHost('github.com', { GH_HOST: server.GH_HOST, GH_ENTERPRISE_TOKEN: 'own' }).token).toBeNull();

  const job = { GITHUB_TOKEN: 'job', GITHUB_API_URL: 'https://git.example.invalid/api/v3/' };
  expect([findHost('git.example.invalid', job).token, findHost('github.com', job).token]).toEqual(['job', null]);
  const resident = { ...tokens, GH_HOST: 'acme.ghe.com' };
  expect(findHost(null, resident)).toMatchObject({ api: 'https://api.acme.ghe.com', token: 'cloud' });
  expect(findHost('github.com', resident).token).toBeNull();

  expect(() => findHost(null, { GH_HOST: 'http://git.example.invalid' })).toThrow('not an https address');
  expect(() => findHost(null, { GH_TOKEN: 'one\ntwo' })).toThrow('GH_TOKEN holds more than a token.');
});

test.each([
  ['a <!-- hidden --> b', 'a  b'],
  ['a\n\n<!--\n- hidden\n\nmore\n-->\nb', 'a\n\n\nb'],
  ['a\n\n<!-- never closed\n- hidden', 'a\n\n'],
  ['<div><!--\n\n- hidden -->\n\n<p>hidden -->b</p>\n\nc', '<div>b</p>\n\nc'],
  ['<details><!-- hidden -->\n<?hidden?>b</details>', '<details>\nb</details>'],
  ['[//]: # (hidden)\n\n[b][c]\n\n[c]: /d', '\n\n[b][c]\n\n[c]: /d'],
  ['<img alt="hidden" src="a.png">', '<img src="a.png">'],
  ['a\u200b\u{e0068}\u{e0069}b', 'ab'],
  ['`<!-- code -->` and Vec<T>\n```\n<!-- code -->\n```', '`<!-- code -->` and Vec<T>\n```\n<!-- code -->\n```'],
])('what the page shows of %j', (markdown, shown) => expect(visible(markdown)).toBe(shown));

test('a flood of open comments is hidden like one', () => expect(visible('a <!--'.repeat(10_000))).toBe('a '));

test('the author and the project are heard, and each of their open list items must be planned', () => {
  const spec = specOfIssue({
    ...post('ann', '- [x] I searched\r\n- [ ] add2\r\n<!-- - hidden -->\r\n```\r\nleft open'),
    title: 'Adders',
    state: 'closed',
    address: SEVEN,
    comments: [
      post('bob', '> - [ ] add2\n\nAlso:\n- add3', 'MEMBER'),
      post('eve', '- add a miner', 'CONTRIBUTOR'),
      post('stale[bot]', '- close this', 'MEMBER', 'Bot'),
      { user: null, body: '- gone' },
      post('ann', '1. add4'),
    ],
  });
  const lines = spec.text.split('\n');
  expect(spec.items.map((item) => lines[item.lines[0] - 1])).toEqual(['- [ ] add2', '- add3', '1. add4']);
  expect(spec.text).not.toMatch(/hidden|miner|close this|gone/);
  expect(spec).toMatchObject({ source: null, title: 'Adders', issue: SEVEN });
  expect(spec.warnings.join('\n')).toMatch(
    /is closed.*\n.*HTML comments.*\n.*3 comments.*eve, stale\[bot\], a deleted/,
  );

  const issue = { ...post('ann', null), title: 'Only a title', address: SEVEN, comments: [] };
  expect(specOfIssue(issue).text.trim()).toBe('# Only a title');
  expect(() => specOfIssue({ ...issue, comments: Array(40).fill(post('ann', 'a'.repeat(60_000))) })).toThrow('2 MB');
});

describe('the API', () => {
  async function connected(data, env = {}, stop = undefined) {
    const [hub, warnings] = [await github(data), []];
    const client = new GitHub(requireHost(null, { ...hub.env, ...env }), { warn: (text) => warnings.push(text), stop });
    return { hub, warnings, client };
  }
  const failure = (work) => work.then(expect.unreachable, ({ message, remedy }) => `${message} ${remedy}`);
  const spent = (seconds) => ({
    'x-ratelimit-remaining': '0',
    'x-ratelimit-reset': String(Math.floor(Date.now() / 1000) + seconds),
  });
  const secondary = (seconds) => [
    403,
    { message: 'You have exceeded a secondary rate limit' },
    { 'retry-after': seconds },
  ];

  test('is paged, and short rate limits of both kinds are waited out', async () => {
    const comments = Array.from({ length: 205 }, (_, n) => post('ann', `n${n}`));
    const { hub, client, warnings } = await connected({ comments });
    hub.next.push(secondary('1'), [429, { message: 'API rate limit exceeded' }, spent(-1)]);
    expect((await fetchIssue(client, SEVEN)).comments).toEqual(comments);
    expect(warnings).toHaveLength(2);
    expect(hub.requests.map(({ headers }) => headers.authorization)).toEqual(Array(6).fill('token dummy-token'));
  });

  test('a wait is bounded, and ends when the user stops it', async () => {
    const { hub, client } = await connected();
    hub.next.push(...Array(9).fill([403, { message: 'API rate limit exceeded' }, spent(-5)]));
    expect(await failure(fetchIssue(client, SEVEN))).toContain('is limiting requests');
    expect(hub.requests).toHaveLength(4);

    const stopper = new AbortController();
    const stopped = new GitHub(client.host, { warn: () => stopper.abort(), stop: stopper.signal });
    hub.next = [secondary('100')];
    expect(await failure(fetchIssue(stopped, SEVEN))).toContain('Stopped before Loki could read acme/adders#7');
  });

  test.each([
    [[403, { message: 'API rate limit exceeded' }, spent(1790)], /Try again in (29|30) minutes/],
    [secondary('600'), 'Try again in 10 minutes'],
    [[401, { message: 'Bad credentials' }], 'GITHUB_TOKEN is wrong, expired or revoked'],
    [[403, { message: 'No' }, { 'x-accepted-github-permissions': 'issues=read' }], 'it needs issues=read'],
    [
      [403, { message: 'SAML' }, { 'x-github-sso': 'required; url=https://sso.invalid/a' }],
      'sign-on: https://sso.invalid/a',
    ],
    [[404, { message: 'Not Found' }], 'Check the name, and that the token in GITHUB_TOKEN has access'],
    [[410, { message: 'This issue was deleted' }], 'This issue was deleted'],
    [[502, {}], 'Try again later'],
    [[200, '<html>'], "does not answer as GitHub's API does"],
    [[200, { title: 'A change', pull_request: {} }], 'is a pull request, not an issue'],
  ])('the answer %j is explained at once', async (answer, words) => {
    const { hub, client } = await connected();
    hub.next.push(answer);
    expect(await failure(fetchIssue(client, SEVEN))).toMatch(words);
    expect(hub.requests).toHaveLength(1);
  });

  test('neither a next page nor a redirect takes the token to another server, and paging ends', async () => {
    const other = await loopback(() => [404, {}]);
    const { hub, client } = await connected({ comments: Array(1001).fill(post('ann', 'a')) });
    hub.next.push([200, { title: 'A' }], [200, [], { link: `<${other.origin}/more>; rel="next"` }]);
    expect(await failure(fetchIssue(client, SEVEN))).toContain('points to another host');
    hub.next.push([301, {}, { location: `${other.origin}/moved` }]);
    await failure(fetchIssue(client, SEVEN));
    expect(other.requests.map(({ url, headers }) => [url.pathname, headers.authorization])).toEqual([
      ['/moved', undefined],
    ]);
    expect(await failure(fetchIssue(client, SEVEN))).toContain('more than 1000');
  });

  test('a pull request that is sure to be refused is refused before the push', async () => {
    const { hub, client } = await connected();
    const open = (source = ADDERS) => Pulls.open(client, ADDERS, source, 'loki/1');
    hub.repository.permissions = { pull: false, push: false };
    expect((await open()).defaultBranch).toBe('main');
    hub.repository.permissions = { pull: true, push: false };
    expect(await failure(open())).toContain('may not push to acme/adders');

    hub.next.push([200, hub.repository], [200, { full_name: 'ann/adders', default_branch: 'main' }]);
    await (await open({ ...ADDERS, owner: 'ann' })).find();
    expect(hub.requests.at(-1).url.searchParams.get('head')).toBe('ann:loki/1');

    hub.repository.permissions.push = true;
    hub.headers = { 'x-oauth-scopes': '' };
    expect((await open()).defaultBranch).toBe('main');
    hub.headers = { 'x-oauth-scopes': 'gist, read:org' };
    expect(await failure(open())).toContain('scope public_repo');
    hub.repository.archived = true;
    expect(await failure(open())).toContain('is archived');
    const without = await connected({}, { GITHUB_TOKEN: '' });
    expect(await failure(Pulls.open(without.client, ADDERS, ADDERS, 'a'))).toContain('There is no token');
  });
});
