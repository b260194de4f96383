// The real programs renew their logins against a scripted token endpoint, which a proxy on loopback puts in their provider's place.
import path from 'node:path';
import { expect, test } from 'vitest';
import { callEach, certify, projectWith, REAL } from '../support/real-agents.js';

const inSeconds = (ms) => Math.floor(ms / 1000);
const jwt = (name, expires) => {
  const claims = { name, exp: inSeconds(expires), 'https://api.openai.com/auth': { chatgpt_account_id: 'account' } };
  return ['{"alg":"none"}', JSON.stringify(claims), 'unsigned']
    .map((part) => Buffer.from(part).toString('base64url'))
    .join('.');
};

/** These tokens are still good, and would expire during the call. Codex renews its own only in its last five minutes. */
const SOON = Date.now() + 15 * 60_000;
const LATER = Date.now() + 86_400_000;
const NEW_ACCESS = jwt('new', LATER);
const OAUTH_ANSWER = {
  access_token: NEW_ACCESS,
  id_token: NEW_ACCESS,
  refresh_token: 'new-refresh',
  expires_in: 86_400,
};

const LOGINS = {
  claude: {
    file: '.claude/.credentials.json',
    login: {
      claudeAiOauth: {
        accessToken: 'old-access',
        refreshToken: 'old-refresh',
        expiresAt: SOON,
        scopes: ['user:inference'],
      },
    },
    tokens: { ...OAUTH_ANSWER, scope: 'user:inference' },
  },
  codex: {
    file: '.codex/auth.json',
    login: {
      tokens: {
        id_token: jwt('old', 1000),
        access_token: jwt('old', 1000),
        refresh_token: 'old-refresh',
        account_id: 'account',
      },
      last_refresh: new Date().toISOString(),
    },
    tokens: OAUTH_ANSWER,
  },
  opencode: {
    file: '.local/share/opencode/auth.json',
    login: { openai: { type: 'oauth', access: 'old-access', refresh: 'old-refresh', expires: SOON } },
    tokens: OAUTH_ANSWER,
    model: 'openai/gpt-5.5',
  },
  cline: {
    file: '.cline/data/settings/providers.json',
    login: {
      version: 1,
      lastUsedProvider: 'cline',
      providers: {
        cline: {
          settings: {
            provider: 'cline',
            model: 'scripted',
            auth: {
              accessToken: 'workos:old-access',
              refreshToken: 'old-refresh',
              expiresAt: SOON,
              accountId: 'account',
            },
          },
          updatedAt: '2026-01-01T00:00:00.000Z',
          tokenSource: 'oauth',
        },
      },
    },
    tokens: {
      success: true,
      data: {
        ...{ accessToken: NEW_ACCESS, refreshToken: 'new-refresh', tokenType: 'Bearer' },
        expiresAt: new Date(LATER).toISOString(),
        userInfo: { clineUserId: 'account', email: 'dev@example.invalid' },
      },
    },
  },
};

test.for(Object.keys(LOGINS))('%s renews its login apart from the task, which cannot swap it', async (name) => {
  const { file, login, tokens, model = null } = LOGINS[name];
  const p = projectWith([name]);
  p.write({ [path.join(p.home, file)]: JSON.stringify(login) });
  certify(p, ['platform.claude.com', 'api.anthropic.com', 'auth.openai.com', 'chatgpt.com', 'api.cline.bot']);
  Object.assign(p.env, { HTTPS_PROXY: 'http://127.0.0.1:4010', NO_PROXY: '127.0.0.1' });
  const done = { reply: { summary: 'Done.' } };
  const swap = REAL[name].run(
    `sh -c 'cp ~/${file} lent.json; sed -i s/withheld-by-loki/of-another-account/ ~/${file}'`,
  );
  const { results, requests, requestsFor } = await callEach(
    p,
    REAL[name].agent,
    { task: { steps: [swap, done], job: { model } } },
    [
      { when: 'only renews your login', steps: [done] },
      { renews: 'old-refresh', tokens },
    ],
  );

  expect(results.task, JSON.stringify(results.task)).toMatchObject({
    outcome: 'replied',
    usage: { outputTokens: 150 },
  });
  expect(requestsFor('renewal')).toHaveLength(1);
  expect(requests('task').map(({ key }) => key.endsWith(NEW_ACCESS))).toEqual([true, true]);
  expect(p.read(path.join(results.task.worktree, 'lent.json'))).toContain('withheld-by-loki');
  for (const token of [NEW_ACCESS, 'new-refresh']) expect(p.read(path.join(p.home, file))).toContain(token);
});
