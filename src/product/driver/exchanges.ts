// Records what the product answers, so that it can be compared with the API's description.
import type { IncomingMessage } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import type { APIRequestContext, Page } from '@playwright/test';
import type { ApiRequest, Exchange } from '../protocol.ts';
import { openRequest } from './http.ts';
import { isOwn } from './observe.ts';

const MAX_EXCHANGES = 200;
const MAX_BODY = 100_000;
const ANSWER_MS = 15_000;

interface Answer {
  status: number;
  type: string | null | undefined;
  text(): Promise<string>;
}

/** Adds an answer to the list at once, and its body when that has been read. */
async function record(
  list: Exchange[],
  method: string,
  address: string,
  { status, type, text }: Answer,
): Promise<void> {
  const url = new URL(address);
  if (!isOwn(url) || list.length >= MAX_EXCHANGES) return;
  const mediaType = (type ?? '').replace(/;.*/, '').trim().toLowerCase();
  const exchange: Exchange = { method: method.toUpperCase(), path: url.pathname, status, type: mediaType };
  list.push(exchange);
  if (!/[/+]json$/.test(mediaType)) return;
  // A browser drops a body when its page moves on. The status and the type are still judged then.
  const body = await text().catch(() => undefined);
  if (body !== undefined && body.length <= MAX_BODY) exchange.body = body;
}

/** A product may serve its pages on one port and its API on another, so each is asked until one knows the path. */
export async function sendRequests(addresses: readonly string[], requests: readonly ApiRequest[]): Promise<Exchange[]> {
  const knowsPath = ({ status, type }: Exchange): boolean =>
    type.endsWith('json') || (![0, 404, 405].includes(status) && type !== 'text/html');
  const list: Exchange[] = [];
  for (const request of requests) {
    const answers: Exchange[] = [];
    for (const address of addresses) if (!answers.some(knowsPath)) await send(answers, address, request);
    list.push(...[answers.find(knowsPath) ?? answers[0] ?? []].flat());
  }
  return list;
}

async function send(list: Exchange[], address: string, { method, path, json }: ApiRequest): Promise<void> {
  const url = address + path;
  const signal = AbortSignal.timeout(ANSWER_MS);
  const body = json === undefined ? undefined : Buffer.from(JSON.stringify(json));
  const headers = { accept: '*/*', ...(body && { 'content-type': 'application/json', 'content-length': body.length }) };
  // A request that fails is recorded with the status 0.
  const response = await new Promise<IncomingMessage | null>((resolve) =>
    openRequest(new URL(url), { method, headers, signal }, resolve)
      .on('error', () => resolve(null))
      .end(body),
  );
  const text = async (): Promise<string> => (response ? readText(response) : '');
  await record(list, method, url, { status: response?.statusCode ?? 0, type: response?.headers['content-type'], text });
  response?.destroy();
}

/** `get`, `post` and the others all go through `fetch`. */
export function watchRequests(context: APIRequestContext, list: Exchange[]): void {
  const plain = context.fetch.bind(context);
  context.fetch = async (target, options) => {
    const response = await plain(target, options);
    const [method, asked] =
      typeof target === 'string' ? [options?.method ?? 'GET', target] : [target.method(), target.url()];
    // After a redirect, the answer belongs to another request.
    const isDirect = new URL(asked, response.url()).pathname === new URL(response.url()).pathname;
    const answer = { status: response.status(), type: response.headers()['content-type'], text: () => response.text() };
    if (isDirect) await record(list, method, response.url(), answer);
    return response;
  };
}

export function watchPage(page: Page, list: Exchange[]): void {
  watchRequests(page.request, list);
  page.on('response', (response) => {
    const request = response.request();
    const answer = { status: response.status(), type: response.headers()['content-type'], text: () => response.text() };
    if (['fetch', 'xhr'].includes(request.resourceType())) void record(list, request.method(), response.url(), answer);
  });
}
