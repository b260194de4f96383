// The secrets that secretlint's recommended rules miss.
import { isHarmlessLogin, isPlaceholder, looksGenerated } from './heuristics.ts';

export interface Match {
  at: number;
  value: string;
  kind: string;
  /**
   * A `token` has a form that only a credential has. A `key` or `login` may be a test's own. A `guess` may be anything.
   * A `marker` stands where Loki took a secret out.
   */
  form: 'token' | 'key' | 'login' | 'guess' | 'marker';
}

const TOKENS: Record<string, RegExp> = {
  'an AWS access key id': /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  'a Stripe key': /\b(?:[sr]k_live_|whsec_)[A-Za-z0-9]{20,250}/g,
  'a PyPI token': /\bpypi-AgE[\w-]{50,500}/g,
  'a Google OAuth secret': /\bGOCSPX-[\w-]{28}/g,
  'an Azure storage key': /(?<=AccountKey=)[A-Za-z0-9+/]{86}==/g,
  'a registry token': /(?<=:_authToken ?= ?"?)[\w+/=.-]{20,500}/g,
  'an API key': /\bsk-(?:(?:proj|ant|or|live|svcacct)-[\w-]{32,250}|[A-Za-z0-9]{32,250})/g,
};

/** These are often public by design. */
const GUESSES: Record<string, RegExp> = {
  'a Google API key': /\bAIza[\w-]{35}/g,
  'a signed web token': /\beyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000}/g,
  'an authorization header': /(?<=\bBearer )[\w+/=.-]{24,500}/g,
};

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----([\s\S]{40,12000}?)-----END /g;
const LOGIN = /:\/\/([^\s:/@'"`]{0,100}):([^\s/@'"`]{3,200})@([\w.-]{1,200}|\[::1\])/g;
const NAME = /(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|secret|private|signing|encryption)[-_]?key)/;
const QUOTED = new RegExp(
  `${NAME.source}["'\`]?\\]?(?: ?: ?&?\\w{3,6}| string)? {0,20}(?::=|=>|={1,3}|:|, ?(?=["'])|\\|\\||\\?\\?) {0,20}b?["'\`]([^"'\`\\s]{8,200})["'\`]`,
  'gi',
);
const BARE = new RegExp(`${NAME.source} ?[=:] ?([^"'\\s]{8,200})[ \\r]*$`, 'gim');
const SETTINGS_FILE = /(^|\/)(\.env[^/]*|Dockerfile[^/]*|\.\w+rc)$|\.(env|ya?ml|ini|cfg|conf|properties|sh)$/;

function* named(text: string, patterns: Record<string, RegExp>, form: Match['form']): Generator<Match> {
  for (const [kind, pattern] of Object.entries(patterns)) {
    for (const { 0: value, index: at } of text.matchAll(pattern)) {
      const isRandom = /^(A[KS]IA|AIza)/.test(value) || looksGenerated(value.replace(/^[a-z_-]+[_-]/, ''));
      if (isRandom && !isPlaceholder(value)) yield { at, value, kind, form };
    }
  }
}

/** What is a credential by its form alone, whatever name it goes by. */
function* shaped(text: string): Generator<Match> {
  yield* named(text, TOKENS, 'token');
  for (const { 1: body = '', index: at } of text.matchAll(PRIVATE_KEY)) {
    const value = (body.replace(/\\[rn]/g, '\n').match(/[A-Za-z0-9+/]{40,}/g) ?? []).join('\n');
    if (new Set(value).size > 24 && !/\.{3}|…/.test(body)) yield { at, value, kind: 'a private key', form: 'key' };
  }
  for (const { 1: user = '', 2: password = '', 3: host = '', index: at } of text.matchAll(LOGIN)) {
    if (isHarmlessLogin(user, password, host)) continue;
    const form = looksGenerated(password) ? 'login' : 'guess';
    yield { at, value: `${password}@${host}`, kind: 'a password in a URL', form };
  }
  yield* named(text, GUESSES, 'guess');
}

/** secretlint finds these in a change. Masking cannot wait for it. */
const PROVIDERS: Record<string, RegExp> = {
  'a GitHub token': /\b(?:gh[pousr]_[A-Za-z0-9]{36,250}|github_pat_\w{50,250})/g,
  'a GitLab token': /\bglpat-[\w-]{20,250}/g,
  'a Slack token': /\b(?:xox[abeprs]|xapp)-[\w-]{20,250}/g,
  'an npm or Hugging Face token': /\b(?:npm|hf)_[A-Za-z0-9]{34,250}/g,
  'a SendGrid key': /\bSG\.[\w-]{22}\.[\w-]{43}/g,
};

/** The stretches of a text that masking hides. */
export function shapesIn(text: string): string[] {
  // In JSON, a line break before a token is a letter, and would hide where the token starts.
  const plain = text.replace(/\\[nrt]/g, '\n');
  const matches = [...named(plain, PROVIDERS, 'token'), ...shaped(plain)];
  return matches.flatMap(({ value, kind }) => (kind === 'a private key' ? value.split('\n') : value));
}

/** The surest matches come first. */
export function* matchesIn(file: string, text: string): Generator<Match> {
  yield* shaped(text);
  for (const pattern of SETTINGS_FILE.test(file) ? [QUOTED, BARE] : [QUOTED]) {
    for (const { 1: value = '', index: at } of text.matchAll(pattern)) {
      if (looksGenerated(value) && !isPlaceholder(value)) yield { at, value, kind: 'a password or key', form: 'guess' };
    }
  }
}
