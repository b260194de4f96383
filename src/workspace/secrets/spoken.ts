// Secrets that an agent says in words, such as "the password is ...". They have no form of their own.
import { readIfExists, replaceFile } from '../../system/files.ts';
import { isCommonPassword, isPlaceholder, looksGenerated } from './heuristics.ts';
import { mapStrings, NAME_FIELDS, replacer, wholeWord } from './mask.ts';

const PASSWORD = 'pass(?:word|wd|phrase|code)|pwd|(?<![a-z])(?:pin|pw)(?= is|:)';
const CREDENTIAL = `${PASSWORD}|secret|token|credential|login|(?:api|access|private|signing|encryption|license|master)[-_ ]?key|(?<![a-z])key`;
const VERB = '(?:is|was|are|be|now|still|becomes|reads|equals|(?:re)?set to|changed to|defaults to)';
/** As in "the password for the staging database is". */
const OWNER = "(?: (?:for|of|to|in|on|from|that|which|I|we)(?: [\\w.'@/-]{1,40}){1,6}?)?";
const VALUE = '(?:["\'`“‘](?<quoted>[^"\'`”’\\n\\\\]{4,200})["\'`”’]|(?<bare>[^\\s"\'`“‘\\\\]{4,200}))';

/** The words say that the value is the secret. */
const STATED = [
  `(?<what>${CREDENTIAL})s?[*\`"']{0,2}(?<link>${OWNER}(?: ${VERB}){1,2}:? |${OWNER} ?[:=]\\*{0,2} ?| to | \\(?)\\*{0,2}${VALUE}`,
  `(?<![^\\s"(])${VALUE},?(?<link> (?:is|was|as) )(?:the|my|our|its|their|a) (?:[\\w-]{1,30} ){0,3}(?<what>${CREDENTIAL})\\b`,
].map((pattern) => new RegExp(`(?=${pattern})`, 'gi'));

const SPEAKS_OF_CREDENTIAL = new RegExp(CREDENTIAL, 'i');
/** The rest of a sentence that speaks of a credential. */
const NEARBY = new RegExp(
  `(?:${CREDENTIAL}|(?:log|sign)(?:ged|ed|s)? ?in)s?[:,]? ((?:[^\\s"]{1,200}(?<!\\.) ){0,8}[^\\s"]{1,200})`,
  'gi',
);
const IS_PASSWORD = new RegExp(`^(${PASSWORD})$`, 'i');

/** What people say of a secret without giving it away: an algorithm, a size, a variable, a file or some code. */
const DESCRIPTION = new RegExp(
  [
    '^(sha|md|aes|rsa|hs|rs|es|ed|x|base|utf|argon|pbkdf|hmac|oauth|uuid|chacha|blake|pkcs|rfc|iso|tls|u?int|v)-?\\d+[a-z]{0,2}([-_/.][a-z\\d]+)*$',
    '^\\d+[-+]?(bits?|bytes?|char\\w*|digits?|ms|s|m|h|d|min\\w*|hours?|days?)(-\\w+)*$',
    '^\\$\\w+$|^\\$?[<{[(./~-]|[([{]$|\\w\\(.*[)([]|://|^[\\w./-]+\\.[a-z]{1,5}(:\\d+)*$|^\\w+(\\.[a-z_]\\w*)+$',
  ].join('|'),
  'i',
);

/** `link` is what stands between the word `what` and the value, such as " is " or "=". */
function isSecret(value: string, { what = '', link = '', quoted }: Record<string, string | undefined>): boolean {
  const isPassword = IS_PASSWORD.test(what);
  if (DESCRIPTION.test(value) || /^[A-Z]+\d*(_[A-Z\d]+)+$/.test(value) || isCommonPassword(value)) return false;
  if ([value, ...value.split(/[-_]/)].some(looksGenerated)) return true;
  if (!isPassword && isPlaceholder(value)) return false;
  const isMixed = /[a-z]/i.test(value) && /\d|\w[!@#$%^&*]/.test(value) && !value.includes(' ');
  if (!isPassword) return isMixed && value.length >= 10 && /[\w:=]/.test(link);
  // In code, `password: "Too short"` is as likely a message.
  const isQuotedInWords = quoted !== undefined && /\w/.test(link);
  const isPhrase =
    /^[a-z]+(-[a-z]+){3,}$/i.test(value) ||
    (isQuotedInWords && !/^(undefined|null|empty|string|required)$/i.test(value));
  return value.length >= 6 && (isMixed || isPhrase || /^\d+$/.test(value));
}

const withoutPunctuation = (word: string): string => word.replace(/^[('`*]+|[.,;:?)}\]'`*]+$/g, '');

export function spokenSecrets(text: string): string[] {
  if (!SPEAKS_OF_CREDENTIAL.test(text) && !/(log|sign)\w* ?in/i.test(text)) return [];
  // An agent's log is JSON, in which its words are escaped.
  const plain = text.replace(/\\[nrt]/g, '\n').replace(/\\{1,7}"/g, '"');
  const stated = STATED.flatMap((pattern) => [...plain.matchAll(pattern)]).flatMap(({ groups = {} }) => {
    const value = groups.quoted ?? withoutPunctuation(groups.bare ?? '');
    return isSecret(value, groups) ? value : [];
  });
  const nearby = [...plain.matchAll(NEARBY)]
    .flatMap(([, words = '']) => words.split(/[ =]/).map(withoutPunctuation))
    .filter((word) => looksGenerated(word) && !DESCRIPTION.test(word) && !/[()[\]{}]/.test(word));
  return [...stated, ...nearby];
}

/** Loki runs these as they are. */
const COMMAND_FIELDS = ['command', 'commands', 'verification'];
const KEPT_FIELDS = new Set([...NAME_FIELDS, ...COMMAND_FIELDS]);

/** Masks what agents say. It remembers each secret, so one that is said again without a clue is hidden too. */
export class SpokenMask {
  private readonly labels = new Map<string, string>();
  private hide = replacer(this.labels);

  /** A value that stands in the spec is an example which the work needs. */
  constructor(private readonly spec: string) {}

  add(secrets: readonly string[]): void {
    const fresh = secrets.filter((secret) => !this.labels.has(secret) && !this.spec.includes(secret));
    for (const secret of fresh) this.labels.set(secret, '<secret>');
    if (fresh.length > 0) this.hide = replacer(this.labels, wholeWord);
  }

  /** Hides the secrets that were learned after a log's earlier lines had been written. */
  revise(log: string): void {
    const text = this.labels.size > 0 ? readIfExists(log) : null;
    const hidden = text && this.hide(text);
    if (hidden && hidden !== text) replaceFile(log, hidden, { durable: false });
  }

  text(text: string): string {
    this.add(spokenSecrets(text));
    return this.hide(text);
  }

  /** A copy of a reply without the secrets that any part of it gives away. */
  data<T>(data: T): T {
    const inWords = (edit: (text: string) => string): T =>
      mapStrings(data, (text, fields) => (fields.some((field) => KEPT_FIELDS.has(field)) ? text : edit(text)));
    inWords((text) => this.text(text));
    return inWords(this.hide);
  }
}
