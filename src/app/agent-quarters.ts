import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { LentLogin } from '../agents/login.ts';
import type { Loan, Variables } from '../core/agent.ts';
import type { AgentConfig } from '../core/agent-config.ts';
import { LokiError } from '../core/errors.ts';
import { unique } from '../core/text.ts';
import { replaceFile } from '../system/files.ts';
import { isWithin } from '../system/sandbox/layout.ts';
import { privatePlaces } from '../system/sandbox/private-places.ts';

/** The variables that an agent's `env` names. */
export const askedVariables = ({ env = [] }: AgentConfig): Variables =>
  Object.fromEntries(
    env.map((entry) => {
      const [name = '', ...value] = entry.split('=');
      return [name, value.length > 0 ? value.join('=') : process.env[name]];
    }),
  );

/** Puts into a private home what the agent borrows and what its adapter lends it. */
export function stockHome(home: string, { borrow = [] }: AgentConfig, { files = {}, logins = [] }: Loan): LentLogin[] {
  const borrowed = borrow.map((file) => ({ from: path.join(os.homedir(), file), to: file }));
  for (const { from, to } of borrowed) {
    if (!fs.existsSync(from))
      throw new LokiError(`${from} does not exist.`, 'Log in again, or correct `borrow` in loki.yaml.');
    fs.cpSync(from, path.join(home, to), { recursive: true, dereference: true });
  }
  for (const [file, text] of Object.entries(files)) {
    replaceFile(path.join(home, file), text, { durable: false, mode: 0o600 });
  }
  const renewable = borrowed.filter(({ from }) => from.endsWith('.json') && fs.statSync(from).isFile());
  return [...renewable, ...logins].map((login) => new LentLogin(login, home));
}

/** What the sandbox must show for these files to run: each one's folder, unless that would show far more. */
export function neededFor(files: readonly string[], root: string): string[] {
  const holdsTooMuch = (folder: string): boolean =>
    [root, os.homedir(), os.tmpdir(), '/tmp'].some((kept) => isWithin(kept, folder)) ||
    privatePlaces().includes(folder);
  const present = files.filter((file) => path.isAbsolute(file) && fs.existsSync(file));
  const linked = present.flatMap((file) => [file, fs.realpathSync(file)]);
  return unique(linked.flatMap((file) => [path.dirname(file), file].find((place) => !holdsTooMuch(place)) ?? []));
}
