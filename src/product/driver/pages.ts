// Loads the product's pages: first with a plain request, and then, where the answer is HTML, in a browser.
import path from 'node:path';
import type { Browser } from '@playwright/test';
import { oneLine, unique } from '../../core/text.ts';
import { type Fault, type Job, nothingSeen, type PageReport, type Report } from '../protocol.ts';
import { launchBrowser } from './browser.ts';
import { type Answer, get, isPage } from './http.ts';
import { DESKTOP, inspect, observe } from './observe.ts';
import { FIRST_ANSWER_MS } from './running-product.ts';

/** A page that polls or streams never goes idle. */
const IDLE_PATIENCE_MS = 3000;

export class PageLoader {
  private browser: Promise<Browser | string> | undefined;
  private loads = 0;

  constructor(private readonly job: Job) {}

  async loadAll(address: string): Promise<Pick<Report, 'pages' | 'browserFault'>> {
    const pages: PageReport[] = [];
    const { pages: named, loadsRoot } = this.job.app;
    for (const page of unique([...(named ?? []), ...(loadsRoot || !named ? ['/'] : [])]))
      pages.push(await this.load(page, new URL(page, address)));
    const browser = await this.browser;
    return { pages, ...(typeof browser === 'string' && { browserFault: browser }) };
  }

  async close(): Promise<void> {
    const browser = await this.browser;
    if (typeof browser === 'object') await browser.close();
  }

  private async load(page: string, url: URL): Promise<PageReport> {
    const answer = await get(url, FIRST_ANSWER_MS);
    const plain = { ...nothingSeen(), faults: faultsOf(answer), path: page, wasInBrowser: false };
    if (typeof answer === 'object' && answer.status >= 300 && !answer.isPage && plain.faults.length === 0)
      plain.remarks.push(`It answers ${answer.status}, so no page was loaded.`);
    if (!isPage(answer)) return plain;
    this.browser ??= launchBrowser(this.job);
    const browser = await this.browser;
    if (typeof browser === 'string') return plain;

    const tab = await browser.newPage({ viewport: DESKTOP, ignoreHTTPSErrors: url.protocol === 'https:' });
    const seen = observe(tab);
    try {
      await tab.goto(url.href, { timeout: FIRST_ANSWER_MS });
      await tab.waitForLoadState('networkidle', { timeout: IDLE_PATIENCE_MS }).catch(unlessTimeout);
      await inspect(tab, seen, path.join(this.job.output, `page-${++this.loads}`), this.job.secrets);
    } catch (error) {
      seen.faults.push({
        kind: 'no-answer',
        text: 'does not load in a browser',
        detail: oneLine((error as Error).message),
      });
    }
    const report = structuredClone({ ...seen, path: page, wasInBrowser: true });
    await tab.close();
    return report;
  }
}

function unlessTimeout(error: Error): void {
  if (error.name !== 'TimeoutError') throw error;
}

function faultsOf(answer: Answer): Fault[] {
  if (answer === 'no-answer') return [{ kind: 'no-answer', text: 'gets no answer' }];
  if (answer === 'no-http') return [{ kind: 'no-answer', text: 'has its connection closed without an answer' }];
  if (answer.status < 500) return answer.status === 404 ? [{ kind: 'no-page', text: 'answers 404' }] : [];
  const detail = oneLine(answer.body.replace(/<(style|script)\b.*?(<\/\1>|$)|<[^<>]*>/gs, ' '), 200);
  return [{ kind: 'server-error', text: `answers ${answer.status}`, ...(detail && { detail }) }];
}
