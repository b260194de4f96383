// The copies of the user's login in agents' private homes.
//
// An agent can write anything into its copy, and Loki cannot tell a renewed token from another account's. So a call that
// does a task gets no refresh token, and nothing comes back from it. A separate call renews the login.
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Login } from '../core/agents/agent.ts';
import { parseJson, readIfExists, replaceFile } from '../system/files.ts';
import { type Grant, grantsIn, withEarlyExpiry, withoutRefreshTokens, withRenewedTokens } from './login-tokens.ts';
import { readOwnFile, withOwnFile } from './safe-read.ts';
import { asObject } from './settings/user-files.ts';

/** The part of the user's file that an agent gets. The rest, such as another provider's key, is none of its business. */
function partFor({ part }: Login, text: string): unknown {
  const whole = parseJson(text);
  return part ? part(asObject(whole)) : whole;
}

const readPart = (login: Login): unknown => partFor(login, readIfExists(login.from) ?? '');

/** The grants that the user's file now has for an agent. */
export const grantsOf = (login: Login): Grant[] => grantsIn(readPart(login));

export abstract class LoginCopy {
  /** The text of the user's file when the copy was made. */
  readonly text: string;
  /** The copy at the last sync. */
  protected synced: unknown;
  /** True if another process renewed the login during the call. This agent's token may then have stopped working. */
  wasRenewedElsewhere = false;

  protected constructor(
    readonly login: Login,
    protected readonly home: string,
    edit: (part: unknown) => unknown,
  ) {
    this.text = readIfExists(login.from) ?? '';
    if (!this.text) return;
    this.synced = edit(partFor(login, this.text));
    const copy = this.synced === undefined ? this.text : JSON.stringify(this.synced);
    replaceFile(path.join(home, login.to), copy, { durable: false, mode: 0o600 });
  }

  abstract sync(): void;
}

/** The copy for a call that does a task. Tokens go only from the user's file into it. */
export class LentLogin extends LoginCopy {
  constructor(login: Login, home: string) {
    super(login, home, withoutRefreshTokens);
  }

  sync(): void {
    const before = this.synced;
    const now = withRenewedTokens(before, before, withoutRefreshTokens(readPart(this.login)));
    if (isDeepStrictEqual(now, before)) return;
    // The agent may have redirected this path. So write through the open descriptor, and only if the file still has the
    // old tokens.
    withOwnFile(this.home, this.login.to, (bytes, descriptor) => {
      const own = parseJson(bytes.toString());
      const renewed = withRenewedTokens(own, before, now);
      if (!isDeepStrictEqual(renewed, own))
        fs.ftruncateSync(descriptor, fs.writeSync(descriptor, JSON.stringify(renewed), 0));
    });
    this.wasRenewedElsewhere = true;
    this.synced = now;
  }
}

/**
 * The copy for a call that only renews the tokens that expire before `deadline`. Renewing invalidates the old token, so
 * the new one is written to the user's file.
 */
export class RenewingLogin extends LoginCopy {
  constructor(login: Login, home: string, deadline: number) {
    super(login, home, (part) => withEarlyExpiry(part, deadline));
  }

  sync(): void {
    const own = parseJson(readOwnFile(this.home, this.login.to));
    const users = parseJson(readIfExists(this.login.from) ?? '');
    const renewed = withRenewedTokens(users, this.synced, own);
    if (isDeepStrictEqual(renewed, users)) return;
    replaceFile(fs.realpathSync(this.login.from), `${JSON.stringify(renewed, null, 2)}\n`, { mode: 0o600 });
    this.synced = own;
  }
}
