import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFile } from '../../src/system/files.ts';
import { copiedSecrets } from '../../src/workspace/secrets/copied.ts';
import { projectMask } from '../../src/workspace/secrets/project-mask.ts';
import { SpokenMask } from '../../src/workspace/secrets/spoken.ts';
import { noise, privateKey } from '../support/made-up-secrets.js';
import { tempFolder } from '../support/project.js';

const RANDOM = noise(24, 'copied');
const PHRASE = 'blue-horse-staple';

function copying(files) {
  const root = tempFolder();
  for (const [file, text] of Object.entries(files)) writeFile(path.join(root, file), text);
  const copy = [...fs.readdirSync(root), 'missing'];
  return { mask: projectMask(root, { env: [], copy }), secrets: copiedSecrets(root, copy) };
}

test.each([
  ['.env', `DB_PASSWORD=${PHRASE}\n`],
  ['.env.local', `\uFEFFexport DB_PASSWORD = "${PHRASE}" # mine\r\n`],
  ['prod.env', `A=1\rDB_PASS='${PHRASE}'\r`],
  ['.envrc', `export API_TOKEN=${PHRASE} # mine\n`],
  ['.env', Buffer.from(`\uFEFFSECRET_KEY=${PHRASE}\r\n`, 'utf16le')],
  ['.env', `# OLD_PASSWORD=${PHRASE}\n`],
  ['.env', `DATABASE_URL=postgres://app:${PHRASE}@db.corp.io/app\n`],
  ['local.json', JSON.stringify({ db: { user: 'app', clientSecret: PHRASE } })],
  ['local.json', JSON.stringify({ passwords: [PHRASE] }, null, 2)],
  ['config/database.yml', `db:\n  password: >-\n    ${PHRASE}\n`],
  ['app.ini', `[db]\npassword = ${PHRASE} ; mine\n`],
  ['app.toml', `api-key = "${PHRASE}"\n`],
  ['settings.xml', `<server><password>${PHRASE}</password></server>`],
  ['local_settings.py', `SECRET_KEY = '${PHRASE}'\n`],
  ['.netrc', `machine a.invalid login me password ${PHRASE}\n`],
  ['.pgpass', `db.corp.io:5432:app:me:${PHRASE}\n`],
  ['secrets/db_password', `${PHRASE}\n`],
])('the password in %s is masked, and known for a secret (%#)', (file, text) => {
  const { mask, secrets } = copying({ [file]: text });
  expect(mask.text(`got '${PHRASE}'`)).toMatch(/^got '<\w+>'$/);
  expect(secrets).toContainEqual(expect.objectContaining({ value: PHRASE, isCertain: true, file }));
});

test.each([
  ['.env', `STRIPE=${RANDOM}\n`],
  ['.env', `HOOK=https://hooks.corp.io/services/${RANDOM}\n`],
  ['.npmrc', `//registry.corp.io/:_auth=${RANDOM}\n`],
  ['config/master.key', RANDOM],
])('a random value in %s is masked under any name (%#)', (file, text) => {
  expect(copying({ [file]: text }).mask.name(`got ${RANDOM}`)).toMatch(/^got <\w+>$/);
});

test('each line of a private key is masked', () => {
  const key = privateKey('ec', { namedCurve: 'P-256' });
  for (const files of [{ 'certs/dev.pem': key }, { 'account.json': JSON.stringify({ private_key: key }) }]) {
    const { mask } = copying(files);
    for (const line of key.trim().split('\n').slice(1, -1)) expect(mask.text(line)).toMatch(/^<\w+>=*$/);
  }
});

const AWKWARD = `p@ss "w/${RANDOM.slice(0, 6)}&`;

test.each([
  ['in JSON', JSON.stringify(AWKWARD), '"<B_SECRET>"'],
  ['in a URL', `?a=${encodeURIComponent(AWKWARD)}`, '?a=<B_SECRET>'],
  ['in a form', `${new URLSearchParams({ a: AWKWARD })}`, 'a=<B_SECRET>'],
  ['in Base64', Buffer.from(RANDOM).toString('base64'), '<A_SECRET>'],
  ['cut short', `'${RANDOM.slice(0, 6)}...${RANDOM.slice(-6)}' == 'x'`, "'<A_SECRET>...<A_SECRET>' == 'x'"],
  ['split by a diff', `was:<${RANDOM.slice(0, 12)}[${RANDOM.slice(12)}]>`, 'was:<<A_SECRET>[<A_SECRET>]>'],
  ['as a plain word', 'sunshine, not sunshines or src/sunshine.js', '<C_PASSWORD>, not sunshines or src/sunshine.js'],
])('a copied value is masked %s', (_, text, expected) => {
  const { mask } = copying({ '.env': `A_SECRET=${RANDOM}\nB_SECRET='${AWKWARD}'\nC_PASSWORD=sunshine\n` });
  expect(mask.text(text)).toBe(expected);
});

test('ordinary settings and test data are no secrets', () => {
  const settings = {
    NODE_ENV: 'development',
    APP_NAME: 'text-kit-api',
    API_URL: 'https://api.corp.io/v1/items',
    DB_PASSWORD: 'postgres',
    DATABASE_URL: 'postgres://shop:shop@localhost:5432/shop_test',
    TOKEN_LIFETIME: '3600000',
    AUTH_PROVIDER: 'google-oauth',
    KEY_FILE: 'certs/dev.pem',
    MODEL: 'gpt-4o-mini-2024-07-18',
    AWS_REGION: 'eu-central-1',
  };
  const env = Object.entries(settings)
    .map((setting) => setting.join('='))
    .join('\n');
  const data = JSON.stringify([{ id: RANDOM, key: 'first-row' }]);
  expect(copying({ '.env': env, 'corpus/rows.json': data, 'node_modules/a/.env': `TOKEN=${RANDOM}` }).secrets).toEqual(
    [],
  );
});

test.each([
  ['The password is %.', 'hunter2-Xy93k'],
  ['the password is %', 'hunter2'],
  ['I set the admin password to `%` for now', 'Summer2024'],
  ['The password for the staging database was %, I think', 'Tr0ub4dor&3'],
  ['**Password:** %', 'letmein99'],
  ['Its passphrase is "%".', 'correct horse battery staple'],
  ['Use DB_PASSWORD=% locally', 'qwerty12!'],
  ['% is the root password', 'hunter22'],
  ['The API key (%) works', RANDOM],
  ['Log in as admin / % to see it', 'hunter2-Xy93k'],
  ['{"text":"ok.\\nThe token is \\"%\\""}', RANDOM],
])('a secret that is said in words is masked: %s', (sentence, secret) => {
  expect(new SpokenMask('').text(sentence.replace('%', () => secret))).toBe(sentence.replace('%', '<secret>'));
});

test.each([
  'The password is hashed with bcrypt, and the token is base64-encoded.',
  'The password is SHA-256 hashed. The secret is read from process.env.APP_SECRET.',
  'The key is a 256-bit value, and the token is "identifier" in src/auth2.js:14.',
  'The password is `undefined` when DB_PASSWORD is unset; password: ********',
  'Pin lodash@4.17.21; the form shows password: "Too short", and the key user2email is new.',
  'A password is required. Passwords are case-sensitive. All 12 tests pass: test/add2.test.js',
  '{"input_tokens":123456,"session_id":"9a82b823-c5c0-43a4-9b7e-e399220d39bb"}',
])('talk about secrets stays: %s', (sentence) => {
  expect(new SpokenMask('').text(sentence)).toBe(sentence);
});

test("a secret is hidden in every part of a reply, but a spec's example and a test's title stay", () => {
  const reply = {
    lessons: ['Try hunter22.'],
    summary: 'The password is hunter22, not password "Abc12345".',
    evidence: { R1: ['password is short1'] },
  };
  expect(new SpokenMask('Accept Abc12345.').data(reply)).toEqual({
    ...reply,
    lessons: ['Try <secret>.'],
    summary: 'The password is <secret>, not password "Abc12345".',
  });
});

test('a secret from `checks.env` is hidden where a message cuts it short', () => {
  const key = noise(40);
  const { text } = projectMask(tempFolder(), { env: [`SHOP_API_KEY=${key}`], copy: [] });
  expect(text(`The console says: ${key.slice(0, 20)}…`)).toBe('The console says: <SHOP_API_KEY>…');
});
