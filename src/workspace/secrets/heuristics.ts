// What a value's own characters say about whether it is a real secret.

const PLACEHOLDER =
  /example|sample|placeholder|dummy|redacted|change[-_ ]?(me|this|it)|replace[-_ ]?(me|this|with)|not[-_ ]?(a[-_ ]?)?(real|secret)|your[-_ ]|[-_ ]here\b|foobar|deadbeef/i;
/** These are short enough to turn up by chance in a random string, so they count only in one letter case. */
const SHORT_PLACEHOLDER = /fake|FAKE|Fake|mock|MOCK|test|TEST|TODO|xxxx|XXXX/;
const TEMPLATE = /\$\{|\$\(|\{\{|^\$\w+$|^\{.*\}$|<[^>]+>|%\(?\w*\)?[sv%]|#\{|\*{3}|\.{3}|…/;

/** The longest stretch in which each character repeats or follows the one before it, as in 0000 or abcd. */
function longestRun(value: string): number {
  let longest = 1;
  let run = 1;
  for (let at = 1; at < value.length; at++) {
    const step = value.charCodeAt(at) - value.charCodeAt(at - 1);
    run = step === 0 || step === 1 ? run + 1 : 1;
    longest = Math.max(longest, run);
  }
  return longest;
}

export const isPlaceholder = (value: string): boolean =>
  PLACEHOLDER.test(value) ||
  SHORT_PLACEHOLDER.test(value) ||
  TEMPLATE.test(value) ||
  longestRun(value) >= 8 ||
  /(.{2,8})\1{3}/.test(value);

const kindOf = (character: string): number => [/[a-z]/, /[A-Z]/, /\d/].findIndex((kind) => kind.test(character));

/** Whether it was made to be hard to guess. Names, paths, sentences and words with a number at the end were not. */
export function looksGenerated(value: string): boolean {
  if (value.length < 8 || /\s|^[./~]|:\/\/|^[\w.-]+@[\w-]+\.\w+$|[^ -~]|\\[a-z]|\[.+\]|\(.*\)/.test(value))
    return false;
  if (/\.(json|ya?ml|txt|pem|key|[jt]s|py|html?)$/.test(value)) return false;
  if (/pass|secret|token/i.test(value) && !/\d.*[!@#$%^&*]|[!@#$%^&*].*\d/.test(value)) return false;
  if (/^(?=.*\d)(?=.*[a-z])(?=.*[!@#$%^&*])/i.test(value)) return true;
  const kinds = [...value.replace(/[^a-z\d]/gi, '')].map(kindOf);
  const turns = kinds.filter((kind, at) => at > 0 && kind !== kinds[at - 1] && !(kind === 0 && kinds[at - 1] === 1));
  return /\d\D/.test(value) && turns.length >= Math.max(4, kinds.length / 4);
}

/** Whether letters and digits alternate in it as they do in no ordinary word or number. */
export const isDistinctive = (value: string): boolean =>
  /[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d|[a-z][A-Z][a-z]?[A-Z]|[a-z][A-Z]{2}[a-z]/.test(value);

const COMMON_PASSWORD = /^(my|db|the|top|super)?[-_]?(pass(w(or)?d)?|pwd?|secret|token|admin|root|guest|user)\d*$/i;
const PRIVATE_HOST = /^(localhost|127\.|0\.0\.0\.0|\[::1\]|[^.]+$)|(^|\.)(example(\.\w+)?|invalid|test|local(host)?)$/i;

const DEFAULT_PASSWORD =
  /^(postgres(ql)?|mysql|mariadb|mongo(db)?|redis|rabbitmq|minioadmin|default|development|testing|false|none|null|disabled|required)$/i;

/** A word that stands in every example and many messages, so that hiding it would garble text and protect nothing. */
export const isCommonPassword = (value: string): boolean =>
  /^[^\d]*$/.test(value) && (COMMON_PASSWORD.test(value) || DEFAULT_PASSWORD.test(value));

/** A password in a URL opens nothing if it is the usual word, or if its host is a local or made-up one. */
export function isHarmlessLogin(user: string, password: string, host: string): boolean {
  if (password === user || COMMON_PASSWORD.test(password) || isPlaceholder(password)) return true;
  return /^[A-Z_]+$/.test(password) || (PRIVATE_HOST.test(host) && !looksGenerated(password));
}
