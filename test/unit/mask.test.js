import { expect, test } from 'vitest';
import { masked } from '../../src/app/receipts/mask.ts';
import { Masked } from '../../src/system/process/output.ts';
import { maskData, secretMask } from '../../src/workspace/secrets/mask.ts';
import { githubToken, noise, privateKey } from '../support/made-up-secrets.js';

const VALUE = noise(24, 'value');
const COMMIT = '3f786850e387550fdab836ed7e6dc881de23001b';

test.each([
  ['a secret variable', { DEPLOY_TOKEN: VALUE }, [], `got ${VALUE}.`, 'got <DEPLOY_TOKEN>.'],
  ['a passphrase', { PGPASSWORD: 'blue-horse-staple' }, [], 'blue-horse-staple', '<PGPASSWORD>'],
  ['a value in checks.env', {}, [`STRIPE_KEY=${VALUE}`], VALUE, '<STRIPE_KEY>'],
  ["a URL's password", { DB_URL: `pg://app:${VALUE}@db/x` }, [], `pg://app:${VALUE}@db/x`, 'pg://app:<DB_URL>@db/x'],
  ['a value in JSON', { A_SECRET: `"${VALUE}` }, [], JSON.stringify(`"${VALUE}`), '"<A_SECRET>"'],
  ['a token by its shape', {}, [], `use ${githubToken()}`, 'use <secret>'],
  ['a token after a line break in JSON', {}, [], JSON.stringify(`a\n${githubToken()}`), '"a\\n<secret>"'],
])('%s is masked', (_, env, given, text, expected) => {
  expect(secretMask(given, '', env).text(text)).toBe(expected);
});

test('ordinary text stays as it is', () => {
  const env = {
    DB_PASSWORD: 'postgres',
    USE_AUTH: 'true',
    MAX_TOKENS: '100000000',
    API_KEY: 'test-key',
    SSH_KEY: '/home/dev/id_ed25519',
    TOKEN_FILE: 'config/token.json',
    GIT_AUTHOR_NAME: 'Ada Lovelace',
    CACHE_KEY: COMMIT,
    GITHUB_SHA: COMMIT,
    DATABASE_URL: 'postgres://postgres:postgres@localhost/app',
  };
  const text = `${Object.values(env).join('\n')}\nrefuses a wrong password: token = "abc123XYZ789def"`;
  expect(secretMask(['STAGE=integration-7'], '', env).text(`${text} integration-7`)).toBe(`${text} integration-7`);
});

test("a spec's example token stays, unless the environment holds it", () => {
  const [example, other] = [githubToken('example'), githubToken('other')];
  const spec = `parse("${example}") gives "github"`;
  expect(secretMask([], spec, {}).text(`${example} ${other}`)).toBe(`${example} <secret>`);
  expect(secretMask([], spec, { GH_TOKEN: example }).text(example)).toBe('<GH_TOKEN>');
});

test("a test's title in a reply still names the test", () => {
  const title = `rejects ${githubToken()}`;
  const reply = { summary: title, evidence: { R1: [title, VALUE] }, count: 1, none: null };
  expect(maskData(reply, secretMask([], '', { A_TOKEN: VALUE }))).toEqual({
    ...reply,
    summary: 'rejects <secret>',
    evidence: { R1: [title, '<A_TOKEN>'] },
  });
});

test('a receipt loses its secrets and keeps its commits', () => {
  const receipt = { head: COMMIT, problems: [`${githubToken()} ${VALUE}`], title: VALUE };
  expect(masked(receipt, '/nowhere', { env: [`BUILD_KEY=${COMMIT}`, `A_TOKEN=${VALUE}`], copy: [] })).toEqual({
    head: COMMIT,
    problems: ['<secret> <A_TOKEN>'],
    title: '<A_TOKEN>',
  });
});

function streamed(text, size) {
  const [bytes, chunks] = [Buffer.from(text), []];
  const stream = new Masked(secretMask([], '', { A_TOKEN: VALUE }).text, { add: (chunk) => chunks.push(chunk) });
  for (let at = 0; at < bytes.length; at += size) stream.add(bytes.subarray(at, at + size));
  stream.flush();
  return Buffer.concat(chunks).toString();
}

test('a log is masked alike wherever its chunks end', () => {
  const key = privateKey();
  const [begin, , end] = key.split('\n');
  const text = `né ${VALUE}\n${key}→ ${githubToken()}`;
  for (let size = 1; size <= text.length; size++)
    expect(streamed(text, size)).toBe(`né <A_TOKEN>\n${begin}\n<secret>\n${end}\n→ <secret>`);
});

test('a line too long to hold back is masked across the cut', () => {
  const filler = '. '.repeat(2 ** 19 - 5);
  expect(streamed(`${filler}${VALUE} end`, 2 ** 16) === `${filler}<A_TOKEN> end`).toBe(true);
});
