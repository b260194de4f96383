// What a user would notice on a page: what breaks, how it looks, and what shuts some users out.
import fs from 'node:fs';
import path from 'node:path';
import type { Page, Request, Response } from '@playwright/test';
import { oneLine } from '../../core/text.ts';
import { writeFile } from '../../system/files.ts';
import { type Fault, nothingSeen, type SecretLabels, type Seen, type Violation } from '../protocol.ts';
import { hideSecrets, withoutSecrets } from './hide-secrets.ts';

export const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 390, height: 844 };
const MAX_PICTURE_HEIGHT = 2400;
const MAX_KEPT = 20;

export const isOwn = ({ hostname }: URL): boolean => ['localhost', '127.0.0.1', '[::1]'].includes(hostname);

const FILE_TYPES = ['document', 'script', 'stylesheet', 'image', 'font', 'media', 'manifest'];

/** Gathers what goes wrong from now on. */
export function observe(page: Page): Seen {
  const seen = nothingSeen();
  const add = <T>(list: T[], item: T): void => {
    if (list.length < MAX_KEPT && !list.some((other) => JSON.stringify(other) === JSON.stringify(item)))
      list.push(item);
  };
  const note = (found: Fault | string | null): void => {
    if (typeof found === 'string') add(seen.remarks, found);
    else if (found) add(seen.faults, found);
  };
  page.on('pageerror', ({ name, message, stack = '' }) => {
    const place = /https?:\/\/[^/\s]+(\/[^\s?)]*)(?:\?[^\s:]*)?(:\d+)/
      .exec(stack)
      ?.slice(1)
      .join('')
      .replace(/(:\d+):\d+$/, '$1');
    const text = `throws ${oneLine(`${name || 'Error'}: ${message.replace(/(localhost|127\.0\.0\.1):\d+/g, '$1')}`, 300)}`;
    note({ kind: 'exception', text, ...(place && { detail: `at ${place}` }) });
  });
  page.on('console', (message) => {
    const isNews = message.type() === 'error' && !message.text().startsWith('Failed to load resource');
    if (isNews) note(`The console says: ${oneLine(message.text(), 300)}`);
  });
  page.on('response', (response) => note(judgeResponse(response)));
  page.on('requestfailed', (request) => {
    const url = new URL(request.url());
    if (isOwn(url)) note(judgeFailure(request, url));
    else if (request.resourceType() === 'script') add(seen.unreachable, url.host);
  });
  return seen;
}

function judgeResponse(response: Response): Fault | string | null {
  const url = new URL(response.url());
  if (!isOwn(url) || url.pathname === '/favicon.ico') return null;
  const request = response.request();
  const [status, type] = [response.status(), request.resourceType()];
  const asked = `${request.method()} ${url.pathname}`;
  if (status >= 500) return { kind: 'server-error', text: `gets ${status} for ${asked}` };
  // A single-page app answers any unknown path with its page.
  const isPageInstead = /^(script|stylesheet)$/.test(type) && response.headers()['content-type']?.includes('text/html');
  const isFile = FILE_TYPES.includes(type) || path.posix.extname(url.pathname) !== '';
  if (status === 404 ? isFile : status === 200 && isPageInstead)
    return { kind: 'missing-file', text: `asks for ${url.pathname}, which is not there` };
  return status >= 400 ? `${asked} was answered with ${status}.` : null;
}

function judgeFailure(request: Request, url: URL): Fault | string | null {
  const cause = request.failure()?.errorText ?? '';
  // A page drops its requests when it moves on.
  if (cause.includes('ERR_ABORTED')) return null;
  if (!cause.includes('ERR_CONNECTION_REFUSED')) return `${request.method()} ${url.pathname} failed with ${cause}.`;
  return { kind: 'refused', text: `asks for ${url.pathname} on a port where nothing listens`, detail: url.origin };
}

/** Takes a picture at each width, into files that start with `stem`. The page is left at a phone's width. */
async function photograph(page: Page, stem: string, secrets: SecretLabels): Promise<Seen['pictures']> {
  const pictures: Seen['pictures'] = {};
  for (const [kind, size] of [
    ['desktop', DESKTOP],
    ['phone', PHONE],
  ] as const) {
    await page.setViewportSize(size);
    const file = `${stem}-${kind}.png`;
    const clip = { x: 0, y: 0, width: 2 * size.width, height: MAX_PICTURE_HEIGHT };
    const take = (): Promise<Buffer> => page.screenshot({ fullPage: true, clip, animations: 'disabled' });
    writeFile(file, await withoutSecrets(page, secrets, take));
    pictures[kind] = file;
  }
  return pictures;
}

interface AxeViolation {
  id: string;
  help: string;
  impact: string;
  nodes: { html: string }[];
}

/** The faults that axe rates serious or critical. */
async function audit(page: Page): Promise<Violation[]> {
  await page.evaluate(fs.readFileSync(new URL('axe.min.js', import.meta.url), 'utf8'));
  const found = await page.evaluate<AxeViolation[]>(
    "axe.run({ resultTypes: ['violations'] }).then((all) => all.violations)",
  );
  return found
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, help, nodes }) =>
      nodes.slice(0, MAX_KEPT).map(({ html }) => ({ rule: id, help, element: oneLine(html, 120) })),
    );
}

/** Adds the audit and the pictures. A page that hangs or moves on meanwhile has not failed for that. */
export async function inspect(page: Page, seen: Seen, stem: string, secrets: SecretLabels): Promise<void> {
  try {
    // No page can count on a script that loads whenever it likes, as analytics do.
    const late = await page.evaluate<string[]>(
      '[...document.scripts].filter((s) => s.async && s.src).map((s) => new URL(s.src).host)',
    );
    seen.unreachable = seen.unreachable.filter((host) => !late.includes(host));
    // The audit quotes elements, and may cut a secret in them too short to be masked.
    await hideSecrets(page, secrets);
    seen.violations = await audit(page);
    seen.pictures = await photograph(page, stem, secrets);
  } catch (error) {
    seen.remarks.push(`Loki could not take its picture: ${oneLine((error as Error).message)}`);
  }
}
