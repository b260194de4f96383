// Runs inside Playwright Test. Journeys get this `test`, so that each leaves pictures and an account of what it saw.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import type { Page, test as playwrightTest } from '@playwright/test';
import { type Exchange, RESTART_URL } from '../protocol.ts';
import { watchPage, watchRequests } from './exchanges.ts';
import { inspect, observe } from './observe.ts';

/** kit/probes/mutants/page.cjs */
interface PageSwitches {
  install(page: Page, folder: string): Promise<void>;
}

export interface FixtureOptions {
  takesPictures: boolean;
  /** Holds the job's `secrets` as JSON. */
  secretsFile: string;
  switches?: { module: string; folder: string };
}

export const withEvidence = (
  test: typeof playwrightTest,
  { takesPictures, secretsFile, switches }: FixtureOptions,
): unknown =>
  test.extend<{ exchanges: Exchange[] }>({
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    exchanges: async ({}, use, info) => {
      const exchanges: Exchange[] = [];
      await use(exchanges);
      await info.attach('exchanges', { body: JSON.stringify(exchanges), contentType: 'application/json' });
    },
    request: async ({ request, exchanges }, use) => {
      if (takesPictures) watchRequests(request, exchanges);
      // A restart takes as long as the product's start, which can be far longer than an action may.
      const post = request.post.bind(request);
      request.post = (url, options) =>
        post(url, url === process.env[RESTART_URL] ? { timeout: 0, ...options } : options);
      await use(request);
    },
    page: async ({ page, exchanges }, use, info) => {
      const seen = observe(page);
      if (takesPictures) watchPage(page, exchanges);
      if (switches) {
        const { install } = createRequire(import.meta.url)(switches.module) as PageSwitches;
        await install(page, switches.folder);
      }
      await use(page);
      if (takesPictures && !page.isClosed() && page.url() !== 'about:blank')
        await inspect(page, seen, info.outputPath('end'), JSON.parse(fs.readFileSync(secretsFile, 'utf8')));
      await info.attach('seen', { body: JSON.stringify(seen), contentType: 'application/json' });
    },
  });
