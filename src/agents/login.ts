import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Login } from '../core/agents/agent.ts';
import { parseJson, readIfExists, replaceFile } from '../system/files.ts';
import { readOwnFile, withOwnFile } from './safe-read.ts';
import { tableOf } from './settings/user-files.ts';

const TOKEN_KEY = /^((access|refresh)(_?token)?|id_?token|expires(_?at)?|expiry_date|last_refresh)$/i;
const TOKEN = /^[\w.~+/=:;|,-]{1,20000}$/;

/** `base` with the tokens that it already has taken from `donor`. Nothing else can cross, so nothing can be planted. */
function withTokens(base: unknown, donor: unknown, key = ''): unknown {
  if (tableOf(base) === base) {
    const entries = Object.entries(tableOf(base));
    return Object.fromEntries(entries.map(([name, value]) => [name, withTokens(value, tableOf(donor)[name], name)]));
  }
  const isToken = typeof donor === 'number' || (typeof donor === 'string' && TOKEN.test(donor));
  return TOKEN_KEY.test(key) && isToken && typeof donor === typeof base ? donor : base;
}

/**
 * A copy of a login in a private home. Renewing a token ends the old one, so a renewal goes back to the user's file,
 * and from there to the other calls under way.
 */
export class SyncedLogin {
  /** The user's login when the two last agreed. */
  private agreed: unknown;
  /** The copy as it was when the user's login last changed under it. */
  private stale: unknown;
  /** The user's file when it was lent. */
  readonly text: string;
  /** Whether someone else renewed it during the call, which may have left this agent with a dead token. */
  wasOvertaken = false;

  constructor(
    private readonly login: Login,
    private readonly home: string,
  ) {
    this.text = readIfExists(login.from) ?? '';
    if (!this.text) return;
    this.agreed = parseJson(this.text);
    const lent = login.keys && Object.fromEntries(login.keys.map((key) => [key, tableOf(this.agreed)[key]]));
    replaceFile(path.join(home, login.to), lent ? JSON.stringify(lent) : this.text, { durable: false, mode: 0o600 });
  }

  sync(): void {
    const users = parseJson(readIfExists(this.login.from) ?? '');
    if (users === undefined || this.agreed === undefined) return;
    if (isDeepStrictEqual(withTokens(this.agreed, users), this.agreed)) this.giveBack(users);
    else this.catchUp(users);
  }

  private giveBack(users: unknown): void {
    const own = parseJson(readOwnFile(this.home, this.login.to));
    const renewed = withTokens(users, own);
    if (isDeepStrictEqual(own, this.stale) || isDeepStrictEqual(renewed, users)) return;
    replaceFile(fs.realpathSync(this.login.from), `${JSON.stringify(renewed, null, 2)}\n`, { mode: 0o600 });
    this.agreed = renewed;
  }

  private catchUp(users: unknown): void {
    // Written in place, and only to a file with the old tokens, as the agent may have made the path lead elsewhere.
    withOwnFile(this.home, this.login.to, (text, descriptor) => {
      const own = parseJson(text);
      const renewed = withTokens(own, users);
      if (isDeepStrictEqual(renewed, own) || !isDeepStrictEqual(withTokens(own, this.agreed), own)) return;
      fs.ftruncateSync(descriptor, fs.writeSync(descriptor, JSON.stringify(renewed), 0));
    });
    this.wasOvertaken = true;
    this.agreed = users;
    this.stale = parseJson(readOwnFile(this.home, this.login.to));
  }
}
