import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';

export type Answer =
  | { status: number; isPage: boolean; body: string }
  /** `no-http` is a port that is closed, or speaks another protocol. */
  | 'no-http'
  | 'no-answer';

const MAX_REDIRECTS = 5;

export const isPage = (answer: Answer | undefined): boolean => typeof answer === 'object' && answer.isPage;

/** A product that speaks HTTPS on this machine has a certificate of its own making, so Loki accepts any. */
export const openRequest = (
  url: URL,
  options: http.RequestOptions,
  onResponse: (response: http.IncomingMessage) => void,
): http.ClientRequest =>
  url.protocol === 'https:'
    ? https.request(url, { ...options, agent: false, rejectUnauthorized: false }, onResponse)
    : http.request(url, { ...options, agent: false }, onResponse);

export function speaksTls(port: number, timeoutMs: number): Promise<boolean> {
  const socket = tls.connect({ host: 'localhost', port, timeout: timeoutMs, rejectUnauthorized: false });
  return new Promise<boolean>((resolve) => {
    socket.on('secureConnect', () => resolve(true));
    for (const event of ['error', 'timeout', 'close']) socket.on(event, () => resolve(false));
  }).finally(() => socket.destroy());
}

/** Asks for a page as a browser would. It follows a redirect only to the same server. */
export function get(url: URL, timeoutMs: number, redirects = MAX_REDIRECTS): Promise<Answer> {
  const signal = AbortSignal.timeout(timeoutMs);
  return new Promise((resolve) => {
    const failed = (): void => resolve(signal.aborted ? 'no-answer' : 'no-http');
    const headers = { accept: 'text/html,*/*;q=0.8' };
    const request = openRequest(url, { signal, headers }, (response) => {
      const { statusCode: status = 0, headers: said } = response;
      const next = said.location && URL.canParse(said.location, url.href) ? new URL(said.location, url) : null;
      const isHtml = Boolean(said['content-type']?.includes('html'));
      // A redirect may wait for a cookie, so only a browser can tell whether it ever ends.
      if (status >= 300 && status < 400 && next?.origin === url.origin)
        resolve(redirects > 0 ? get(next, timeoutMs, redirects - 1) : { status, isPage: true, body: '' });
      // Any other answer may be a stream that never ends.
      else if (!isHtml && status < 500) resolve({ status, isPage: false, body: '' });
      else return void text(response).then((body) => resolve({ status, isPage: isHtml && status < 300, body }), failed);
      response.destroy();
    });
    request.on('error', failed).end();
  });
}
