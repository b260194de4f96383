import { LokiError } from '../core/errors.ts';
import { oneLine } from '../core/text.ts';
import type { Host } from './hosts.ts';

/** Octokit's error. It has no response if the host was not reached. */
export interface Refusal extends Error {
  status: number;
  response?: { headers: Record<string, string | undefined>; data: unknown };
}

export const isRefusal = (error: unknown): error is Refusal => error instanceof Error && error.name === 'HttpError';

export function refusal({ status, response, message }: Refusal, purpose: string, host: Host): LokiError {
  const failure = (cause: string, remedy: string): LokiError =>
    new LokiError(`Loki could not ${purpose}: ${cause.replace(/\.$/, '')}.`, remedy);
  if (!response)
    return failure(`${host.api} failed (${oneLine(message)})`, 'Check the network and that address, then try again.');

  const { headers } = response;
  const { variable, token, name } = host;
  const said = `${name} answered ${status}, "${oneLine(wordsOf(response.data) || message, 300)}"`;
  const isLimited = headers['retry-after'] || headers['x-ratelimit-remaining'] === '0' || /rate limit/i.test(message);
  if (status === 429 || (status === 403 && isLimited))
    return failure(
      `${name} is limiting requests`,
      `Try again ${whenAllowed(headers)}.${token ? '' : ` A token in ${variable} raises the limit.`}`,
    );
  if (status >= 500) return failure(said, 'The fault is on its side. Try again later.');
  if (![401, 403, 404].includes(status)) return failure(said, 'Settle that, then try again.');
  if (!token) return failure(said, `Check the name. If it is private, set ${variable} to a token that can read it.`);
  if (status === 401) return failure(said, `The token in ${variable} is wrong, expired or revoked. Replace it.`);

  const signOn = /url=(\S+)/.exec(headers['x-github-sso'] ?? '')?.[1];
  if (signOn) return failure(said, `Authorise the token in ${variable} for single sign-on: ${signOn}`);
  const needed = headers['x-accepted-github-permissions'] || headers['x-accepted-oauth-scopes'];
  const access = `the token in ${variable} has access${needed ? ` (it needs ${needed})` : ''}`;
  // GitHub answers 404 for whatever a token may not see.
  return failure(said, status === 404 ? `Check the name, and that ${access}.` : `Check that ${access}.`);
}

function wordsOf(data: unknown): string {
  const { message, errors } = Object(data) as { message?: unknown; errors?: unknown };
  const details = Array.isArray(errors) ? errors.map((error) => error?.message ?? JSON.stringify(error)) : [];
  return [message, ...details].filter(Boolean).join(': ');
}

function whenAllowed(headers: Record<string, string | undefined>): string {
  const isSpent = headers['x-ratelimit-remaining'] === '0';
  const untilReset = isSpent ? Number(headers['x-ratelimit-reset']) - Date.now() / 1000 : 0;
  const minutes = Math.ceil((Number(headers['retry-after']) || untilReset) / 60);
  return minutes > 1 ? `in ${minutes} minutes` : 'in a minute';
}
