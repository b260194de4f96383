// test/soak/screenshots.test.js compares the pictures of a whole `loki verify`.
import { expect, test } from 'vitest';
import { withoutSecrets } from '../../src/product/driver/hide-secrets.ts';
import { browse } from '../support/browser.js';
import { noise } from '../support/made-up-secrets.js';
import { tempFolder } from '../support/project.js';

test('a page shows no secret while its picture is taken, or else gets no picture', async () => {
  const key = noise(32);
  const secrets = [[key, '<KEY>']];
  const { page } = await browse('about:blank', { PATH: process.env.LOKI_TEST_PATH, HOME: tempFolder() });
  await page.setContent(`<p>Key: <b>${key.slice(0, 9)}</b>${key.slice(9)}.</p><input value="${key}">`);
  const shown = async () => [await page.innerText('p'), await page.inputValue('input')];
  expect(await withoutSecrets(page, secrets, shown)).toEqual(['Key: <KEY>.', '<KEY>']);

  const showsItAgain = () =>
    page.locator('input').evaluate((input, value) => Object.assign(input, { value }) && null, key);
  await expect(withoutSecrets(page, secrets, showsItAgain)).rejects.toThrow('keeps showing a secret');
});
