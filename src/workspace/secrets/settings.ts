// Picks the secrets out of a settings file: .env, JSON, YAML, TOML, ini, XML, or a file that is one key.
import path from 'node:path';
import { isPair, isScalar, parseAllDocuments, visit } from 'yaml';
import { unique } from '../../core/text.ts';
import { parseJson } from '../../system/files.ts';
import { isCommonPassword, isDistinctive, isHarmlessLogin, isPlaceholder, looksGenerated } from './heuristics.ts';
import { mapStrings } from './mask.ts';

export interface SettingSecret {
  /** The setting's name, as a variable would spell it. */
  name: string;
  value: string;
  /** It could be an ordinary word, so it counts only where it stands whole. */
  isWord: boolean;
  /** False for a placeholder, or for a value that only stands near a secret. Such a value is masked, and no more. */
  isCertain: boolean;
}

type Setting = [name: string, value: string];

const SECRET_WORD =
  /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY|CREDENTIAL)S?|(^|_)(PASS|PWD?|KEYS?|PAT|AUTH|SALT|PIN|DSN)/;
const HAS_SECRET_WORD = new RegExp(`(${SECRET_WORD.source})(_|\\d|$)`);
const ENDS_IN_SECRET_WORD = new RegExp(`(${SECRET_WORD.source})(_?\\d+|_(BASE|VALUE|DEV|TEST|STAGING|PROD|LIVE))?$`);
const NAMES_NO_SECRET =
  /_(FILE|PATH|DIR|NAME|TYPE|METHOD|HOST|HEADER|USER(NAME)?|UR[LI]|ALGORITHM|PROVIDER|MODE|TTL|PREFIX)$|(^|CACHE_|PUBLIC_|PUBLISHABLE_|SORT_|PARTITION_|PRIMARY_|FOREIGN_)KEYS?$/;
const PATH_OR_ADDRESS = /^(~|\.{0,2})(\/[\w.-]{1,24})+\/?$|^\w+:\/\/|^[\w./-]+\.(json|ya?ml|pem|key|txt)$/;
const LOGIN = /:\/\/([^\s:/@]*):([^\s/]+)@([\w.-]+)/g;
/** Without one of these, a file is not worth parsing. */
const HAS_SECRET_HINT = /token|secret|pass|pwd|key|credential|auth|salt/i;
const MAX_PLAIN_SETTINGS_BYTES = 64 * 1024;
const MIN_LENGTH = 6;
const MIN_UNNAMED_LENGTH = 12;

const SETTINGS_FORMAT = /\.(json[c5]?|ya?ml|toml|ini|cfg|conf|config|properties|xml|plist|tfvars|vars|sh)$/i;
const SECRETS_PLACE =
  /(^|[/._-])(env(rc)?|secrets?|credentials?|creds|keys?|tokens?|passw(or)?ds?|auth|certs?|private|pem|ssh)([/._-]|$)/i;
const CONFIG_PLACE = /(^|\/)\.[^/]*$|config|settings|local|account|\.(ini|cfg|conf|properties|tfvars)$/i;
const DATA_FORMAT = /\.(csv|tsv|jsonl|ndjson|sql|log|md|html?|svg|lock|map)$/i;

export const isEnvFile = (file: string): boolean =>
  /(^|[/.])env(rc)?([._-][^/]*)?$/i.test(file) && !/\.[cm]?[jt]s$/.test(file);

/** Whether a file within a copied folder is worth reading. The rest is data. */
export function isSettingsFile(file: string, bytes: number): boolean {
  if (SECRETS_PLACE.test(file) || CONFIG_PLACE.test(file)) return true;
  return bytes <= MAX_PLAIN_SETTINGS_BYTES && (SETTINGS_FORMAT.test(file) || !path.extname(file));
}

export function secretsInSettings(file: string, text: string): SettingSecret[] {
  const settings = [...lineSettings(text), ...treeSettings(file, text), ...settingsNamedByFile(file, text)];
  // In test data, a random string is an id or a hash. Among settings, it is a key under whatever name.
  const holdsKeys = (SECRETS_PLACE.test(file) || CONFIG_PLACE.test(file)) && !DATA_FORMAT.test(file);
  const fileName = variableName(path.basename(file));
  const unnamed = holdsKeys ? [...settings, [fileName, text] satisfies Setting].flatMap(randomParts) : [];
  const found = new Map<string, SettingSecret>();
  for (const secret of [...settings.flatMap(namedSecret), ...settings.flatMap(loginSecrets), ...unnamed]) {
    const earlier = found.get(secret.value);
    if (!earlier || (secret.isCertain && !earlier.isCertain)) found.set(secret.value, secret);
  }
  // A password that is also the user's or the database's name is in every message about them.
  const ordinary = new Set(settings.flatMap(([name, value]) => (HAS_SECRET_WORD.test(name) ? [] : value)));
  return [...found.values()].filter(({ value, isWord }) => !(isWord && ordinary.has(value)));
}

const variableName = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z\d]+/g, '_')
    .replace(/^_|_$/g, '')
    .toUpperCase();

const ASSIGNMENT =
  /(?<![\w.-])([\w.-]{1,100})["']?[ \t]*(?:=>|[=:>])[ \t]*(?=("(?:\\.|[^"\\]){0,9000}"|'[^']{0,9000}'|`[^`]{0,9000}`|.{0,2000}))/g;
const NETRC_PASSWORD = /(?:^|\s)(password)[ \t]+([^\s=:]\S*)[ \t]*\r?$/gm;

/** Programs disagree on quotes, escapes and comments, so each way to read a value counts. */
function lineSettings(text: string): Setting[] {
  return [...text.matchAll(ASSIGNMENT), ...text.matchAll(NETRC_PASSWORD)].flatMap(([, name = '', written = '']) => {
    const quoted = /^(["'`])(.*)\1$/s.exec(written)?.[2];
    const bare = written.replace(/\s+[#;].*|<\/.*/, '').trim();
    const readings = quoted === undefined ? [bare, bare.replace(/#.*|[,;]$/, '')] : [quoted, parseJson(written)];
    const values = /^([[{]\s*("|'|$)|[|>][+-]?$)/.test(written) ? [] : readings;
    return unique(values).flatMap((value): Setting[] =>
      typeof value === 'string' ? [[variableName(name), value]] : [],
    );
  });
}

/** JSON and YAML also have lists, blocks and nesting. A value's name is its own key, after its parent's. */
function treeSettings(file: string, text: string): Setting[] {
  if (!/\.(json[c5]?|ya?ml)$/i.test(file) || !HAS_SECRET_HINT.test(text)) return [];
  const settings: Setting[] = [];
  const add = (value: string, keys: readonly string[]): string => {
    settings.push([variableName(keys.slice(-2).join('_')), value.trim()]);
    return value;
  };
  // YAML's parser reads JSON too, with its comments, but it is far slower.
  const json = parseJson(text);
  if (json !== undefined) mapStrings(json, add);
  for (const document of json === undefined ? parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false }) : []) {
    visit(document, {
      Scalar(role, { value }, ancestors) {
        const keys = ancestors.flatMap((node) => (isPair(node) && isScalar(node.key) ? String(node.key.value) : []));
        if (role !== 'key') add(String(value), keys);
      },
    });
  }
  return settings;
}

/** Values that only their file names: secrets/db_password holds nothing else, and .pgpass has one at each line's end. */
function settingsNamedByFile(file: string, text: string): Setting[] {
  if (file.endsWith('pgpass'))
    return [...text.matchAll(/^(?:[^:\n]*:){4}(.+)/gm)].map(([, value = '']) => ['PGPASSWORD', value]);
  const value = text.trim();
  const isOneValue = !/\n|^[[{<]|^[\w.-]+ *[=:] *[^=]/.test(value);
  const name = variableName(
    file
      .replace(/\.txt$/, '')
      .split('/')
      .slice(-2)
      .join('_'),
  );
  return isOneValue ? [[name, value]] : [];
}

const hasRandomPart = (value: string): boolean => [value, ...value.split(/[-_ ]/)].some(looksGenerated);

function secretOf(name: string, value: string, isNamedSecret: boolean): SettingSecret[] {
  if (value.length < MIN_LENGTH || isCommonPassword(value) || /^\$\{?\w+\}?$/.test(value)) return [];
  const isRandom =
    hasRandomPart(value) || (isNamedSecret && value.length >= MIN_UNNAMED_LENGTH && isDistinctive(value));
  const isCertain =
    isRandom || (isNamedSecret && !isPlaceholder(value) && !isCommonPassword(value.replace(/\d+$/, '')));
  const isWord = !isRandom && (!isCertain || value.length < 8 || /^([A-Za-z]{1,15}|\d{1,11})$/.test(value));
  return [{ name, value, isWord, isCertain }];
}

function namedSecret([name, value]: Setting): SettingSecret[] {
  if (!HAS_SECRET_WORD.test(name) || NAMES_NO_SECRET.test(name) || PATH_OR_ADDRESS.test(value)) return [];
  const isNamedSecret = ENDS_IN_SECRET_WORD.test(name) && !/AUTH$/.test(name);
  // TOKEN_LIFETIME=360000 and AUTH_FLOW=implicit are no secrets.
  if (!isNamedSecret && /^([A-Za-z]+|\d+[a-z]*)$/.test(value)) return [];
  return secretOf(name, value, isNamedSecret);
}

function loginSecrets([name, value]: Setting): SettingSecret[] {
  return [...value.matchAll(LOGIN)].flatMap(([, user = '', password = '', host = '']) => {
    const decoded = new URLSearchParams(`password=${password.replace(/[+&]/g, encodeURIComponent)}`).get('password');
    const spellings = password === user ? [] : unique([password, decoded ?? password]);
    return spellings.flatMap((spelling) => secretOf(name, spelling, !isHarmlessLogin(user, password, host)));
  });
}

/** The random-looking words of a value: a whole key, the end of a webhook's address, or the lines of a private key. */
function randomParts([name, value]: Setting): SettingSecret[] {
  const words = value.replace(/\\[rn]/g, '\n').split(/[\s"'`<>,;:?&=]+/);
  const parts = words.flatMap((word) =>
    /^[\w+/-]+$/.test(word) && !word.startsWith('//') ? word : word.split(/[/@]/),
  );
  const isPublic = /PUBLIC|PUBLISHABLE/.test(name);
  return parts
    .filter((part) => part.length >= MIN_UNNAMED_LENGTH && looksGenerated(part.replace(/^\/+/, '')))
    .map((part) => ({ name, value: part, isWord: false, isCertain: !isPublic }));
}
