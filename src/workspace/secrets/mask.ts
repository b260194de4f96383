// Takes secrets out of text that is about to be sent or kept.
import { escapeRegExp, unique } from '../../core/text.ts';
import { isHarmlessLogin, isPlaceholder } from './heuristics.ts';
import { shapesIn } from './patterns.ts';

export interface Mask {
  /** Hides the known values, and whatever has the shape of a credential. */
  text(text: string): string;
  /** Hides only the known values. For names that must still match, such as a test's title. */
  name(text: string): string;
}

const SECRET_NAME =
  /(^|_)(\w*(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY)|PASS|KEY|PAT|AUTH|CREDENTIALS?|COOKIE|DSN|WEBHOOK)(_|$)/i;
const NAMES_NO_SECRET =
  /_(FILE|PATH|DIR|SOCK|NAME|TYPE|METHOD|HOST|HEADER|USER(NAME)?)$|(CACHE|PUBLIC|PUBLISHABLE|GPG|SORT|PARTITION)_KEY/i;
const LOGIN = /:\/\/([^\s:/@]*):([^\s/@]+)@([\w.-]+)/;
/** A word, a small number, a path or a bare address. Hiding `postgres` everywhere would garble text, and hide nothing. */
const ORDINARY = /^([A-Za-z]?[a-z]{0,14}|[A-Z]{0,15}|\d{0,11}|~?(\/[\w.-]{1,24})+\/?|https?:\/\/[\w.:-]+\/?)$/;

const isWorthHiding = (value: string): boolean =>
  value.length >= 8 && !ORDINARY.test(value) && (value.length >= 20 || !isPlaceholder(value));

/** The secrets in one variable. */
export function secretsOf(name: string, value: string): string[] {
  const [, user = '', password = '', host = ''] = LOGIN.exec(value) ?? [];
  const isSecret = SECRET_NAME.test(name) && !NAMES_NO_SECRET.test(name);
  // Logs are masked line by line.
  const lines = value.includes('\n') ? value.split(/\r?\n/).filter((line) => /^[\w+/=]{20,}$/.test(line)) : [];
  return [
    ...(isSecret ? [value.trim(), ...lines] : []),
    ...(isHarmlessLogin(user, password, host) ? [] : [password]),
  ].filter(isWorthHiding);
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** A value as it stands in text, in a quoted string, in a URL, in XML and in Base64. */
export function spellingsOf(value: string): string[] {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  // Half of a surrogate pair cannot be put into a URL.
  const whole = Buffer.from(value).toString();
  const inForm = new URLSearchParams({ value }).toString().slice('value='.length);
  return unique([
    ...[value, inJson(value), inJson(inJson(value)), value.replace(/['\\]/g, '\\$&')],
    ...[encodeURIComponent(whole), encodeURI(whole), inForm, inForm.replaceAll('+', '%20')],
    value.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character),
    Buffer.from(value).toString('base64').replace(/=+$/, ''),
  ]);
}

/** Matches a value that is no part of a longer word. In JSON, the line break before a word ends in a letter. */
export const wholeWord = (value: string): RegExp =>
  new RegExp(`(?:(?<![A-Za-z\\d])|(?<=\\\\[nrt]))${escapeRegExp(value)}(?![A-Za-z\\d])`, 'g');

/** Gives a function that puts each secret's label in its place. The longest secret goes first. */
export function replacer(
  labels: ReadonlyMap<string, string>,
  patternOf: (secret: string) => string | RegExp = (secret) => secret,
): (text: string) => string {
  const longestFirst = [...labels].sort(([a], [b]) => b.length - a.length);
  return (text) =>
    longestFirst.reduce(
      (rest, [secret, label]) => (rest.includes(secret) ? rest.replaceAll(patternOf(secret), () => label) : rest),
      text,
    );
}

/**
 * `given` is `checks.env`. `spec` is what the user asked for: a token that stands there is an example which the work
 * needs, unless this machine's environment holds it too.
 */
export function secretMask(given: readonly string[], spec = '', env = process.env): Mask {
  const literals = given.map((entry) => /^([^=]+)=(.*)$/s.exec(entry)?.slice(1) ?? []);
  const variables = [...Object.entries(env), ...literals.filter(([, value]) => value && !spec.includes(value))];
  const labels = new Map(
    variables.flatMap(([name = '', value = '']) =>
      secretsOf(name, value)
        .flatMap(spellingsOf)
        .map((secret) => [secret, `<${name}>`] as const),
    ),
  );
  const name = replacer(labels);
  return { name, text: (text) => hideShapes(name(text), spec) };
}

function hideShapes(text: string, spec: string): string {
  const found = [...new Set(shapesIn(text))].filter((secret) => !spec.includes(secret));
  return found.reduce((rest, secret) => rest.replaceAll(secret, '<secret>'), text);
}

/** Fields that name tests and files, which Loki later looks for. */
export const NAME_FIELDS = new Set([
  'id',
  'evidence',
  'tests',
  'expectedChanges',
  'paths',
  'file',
  'mendIn',
  'label',
  'of',
]);

/** A copy of some JSON data with every string masked. */
export function maskData<T>(data: T, mask: Mask, hide = mask.text): T {
  if (typeof data === 'string') return hide(data) as T;
  if (Array.isArray(data)) return data.map((item) => maskData(item, mask, hide)) as T;
  if (typeof data !== 'object' || data === null) return data;
  const entries = Object.entries(data);
  return Object.fromEntries(
    entries.map(([key, item]) => [mask.name(key), maskData(item, mask, NAME_FIELDS.has(key) ? mask.name : hide)]),
  ) as T;
}

/** A copy of some JSON data with every string edited. `fields` are the keys that lead to the string. */
export function mapStrings<T>(
  data: T,
  edit: (text: string, fields: readonly string[]) => string,
  fields: readonly string[] = [],
): T {
  if (typeof data === 'string') return edit(data, fields) as T;
  if (Array.isArray(data)) return data.map((item) => mapStrings(item, edit, fields)) as T;
  if (typeof data !== 'object' || data === null) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, item]) => [key, mapStrings(item, edit, [...fields, key])]),
  ) as T;
}
