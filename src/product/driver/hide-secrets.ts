// Keeps the checks' secrets out of screenshots. Playwright's own `mask` covers only an element's box, which a long key
// overflows, and its locators do not find a field by its value. So Loki changes the page's text.
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame, Page } from '@playwright/test';
import { shipped } from '../../system/paths.ts';
import type { SecretLabels } from '../protocol.ts';

const FRAME_PATIENCE_MS = 10_000;

/** Replaces these secrets in a frame, and returns the text that it can then show. */
async function replaceIn(frame: Frame, labels: SecretLabels): Promise<string> {
  const file = shipped('kit', 'probes', 'page-secrets.cjs');
  const replaceSecrets = createRequire(import.meta.url)(file) as (labels: SecretLabels) => string;
  const text = await Promise.race([
    frame.evaluate(replaceSecrets, labels),
    sleep(FRAME_PATIENCE_MS, null, { ref: false }),
  ]);
  if (text === null) throw new Error('One of its frames could not be searched for secrets.');
  return text;
}

/**
 * Puts a label in the place of each secret on the page. Returns whether there was one. The search happens here, so that
 * no page's script is handed a secret that it does not have already.
 */
export async function hideSecrets(page: Page, secrets: SecretLabels): Promise<boolean> {
  if (secrets.length === 0) return false;
  let hasShownOne = false;
  // A frame that loads lazily has no address until then, and would never answer.
  for (const frame of page.frames().filter((one) => one.url() !== '')) {
    const text = await replaceIn(frame, []);
    const shown = secrets.filter(([secret]) => text.includes(secret));
    if (shown.length > 0) await replaceIn(frame, shown);
    hasShownOne ||= shown.length > 0;
  }
  return hasShownOne;
}

/** Takes a screenshot while the page shows no secret. Throws if the page keeps showing one. */
export async function withoutSecrets(page: Page, secrets: SecretLabels, take: () => Promise<Buffer>): Promise<Buffer> {
  await hideSecrets(page, secrets);
  for (let tries = 3; tries > 0; tries--) {
    const picture = await take();
    if (!(await hideSecrets(page, secrets))) return picture;
  }
  throw new Error('The page keeps showing a secret from `checks.env` or `checks.copy`.');
}
