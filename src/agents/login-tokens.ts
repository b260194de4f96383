// Finds and edits the OAuth tokens in a login file. Each program has its own layout and its own names for them.
import { parseJson } from '../system/files.ts';
import { asObject, isObject, type Settings, textOf } from './settings/user-files.ts';
import { timestampOf } from './timestamp.ts';

const ACCESS_KEY = /^access(_?token)?$/i;
const REFRESH_KEY = /^refresh(_?token)?$/i;
const EXPIRY_KEY = /^(expires(_?at)?|expiry_date)$/i;
const TOKEN_KEY = /^((access|refresh)(_?token)?|id_?token|(refreshToken)?expires(_?at)?|expiry_date|last_refresh)$/i;

/** Stands in for a refresh token, as some programs refuse a login that has none. */
const WITHHELD = 'withheld-by-loki';

/** An access token that expires, with the refresh token that gets the next one. */
export interface Grant {
  access: string;
  refresh: string;
  /** In milliseconds since 1970. Null if the login does not say. */
  expiresAt: number | null;
}

const fieldOf = (fields: Settings, key: RegExp): unknown =>
  Object.entries(fields).find(([name]) => key.test(name))?.[1];

const withField = (fields: Settings, key: RegExp, edit: (value: unknown) => unknown): Settings =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, key.test(name) ? edit(value) : value]));

/** `name` is the key that holds these fields. opencode sends GitHub Copilot's "refresh" token with each request. */
function grantOf(fields: Settings, name: string): Grant | null {
  const [access, refresh] = [ACCESS_KEY, REFRESH_KEY].map((key) => textOf(fieldOf(fields, key)));
  if (!access || !refresh || name.includes('copilot')) return null;
  // Codex keeps the expiry only inside its token, which is a JWT.
  const claims = asObject(parseJson(Buffer.from(access.split('.')[1] ?? '', 'base64url').toString()));
  const expiry = timestampOf(fieldOf(fields, EXPIRY_KEY) || claims.exp);
  return { access, refresh, expiresAt: expiry ? Date.parse(expiry) : null };
}

export function grantsIn(login: unknown, name = ''): Grant[] {
  const grant = grantOf(asObject(login), name);
  return grant ? [grant] : Object.entries(asObject(login)).flatMap(([key, value]) => grantsIn(value, key));
}

/** A copy of a login, with the fields of each grant edited. `path` is the keys that lead to those fields. */
function editGrants(
  login: unknown,
  edit: (fields: Settings, grant: Grant, path: string[]) => Settings,
  path: string[] = [],
): unknown {
  if (!isObject(login)) return login;
  const grant = grantOf(login, path.at(-1) ?? '');
  if (grant) return edit(login, grant, path);
  return Object.fromEntries(
    Object.entries(login).map(([key, value]) => [key, editGrants(value, edit, [...path, key])]),
  );
}

export const withoutRefreshTokens = (login: unknown): unknown =>
  editGrants(login, (fields) => withField(fields, REFRESH_KEY, () => WITHHELD));

/** Marks the tokens that expire before `deadline` as expired already, so that their program renews them now. */
export function withEarlyExpiry(login: unknown, deadline: number): unknown {
  const past = Date.now() - 3_600_000;
  const inSameUnit = (old: unknown): unknown =>
    typeof old === 'string' ? new Date(past).toISOString() : Number(old) < 1e11 ? Math.floor(past / 1000) : past;
  return editGrants(login, (fields, { expiresAt }) =>
    expiresAt !== null && expiresAt < deadline ? withField(fields, EXPIRY_KEY, inSameUnit) : fields,
  );
}

/**
 * Copies `login`, and takes over each grant that changed between `before` and `after`. A grant that is no longer the one
 * of `before` stays. Only token fields are taken, and none is added.
 */
export const withRenewedTokens = (login: unknown, before: unknown, after: unknown): unknown =>
  editGrants(login, (fields, { access }, path) => {
    const fieldsIn = (other: unknown): Settings => asObject(path.reduce((rest, key) => asObject(rest)[key], other));
    const source = fieldsIn(after);
    // A program empties its tokens when the provider refuses to renew them. They are then no grant.
    const [old, renewed] = [fieldsIn(before), source].map((one) => grantOf(one, ''));
    if (!old || !renewed || old.access !== access) return fields;
    if (renewed.access === old.access && renewed.refresh === old.refresh) return fields;
    const isTaken = (name: string): boolean => TOKEN_KEY.test(name) && typeof source[name] === typeof fields[name];
    return Object.fromEntries(Object.keys(fields).map((name) => [name, isTaken(name) ? source[name] : fields[name]]));
  });
