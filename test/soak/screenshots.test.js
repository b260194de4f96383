import { expect, test } from 'vitest';
import { noise } from '../support/made-up-secrets.js';
import { exits, fact } from '../support/project.js';
import { page, server, webApp } from '../support/web-app.js';

test('no screenshot shows a secret of the checks, and no trace is kept', async () => {
  const [key, password] = [noise(32), noise(24)];
  const before = `const shown = { KEY: process.env.SHOP_API_KEY, PASSWORD: fs.readFileSync('.env', 'utf8').slice(12, -1) };
const fill = (text, values) => text.replace(/KEY|PASSWORD/g, (name) => values[name]);
const page = fs.readFileSync('public/page.html', 'utf8');
fs.writeFileSync('public/index.html', fill(page, shown));
fs.writeFileSync('public/labels.html', fill(page, { KEY: '\\x3cSHOP_API_KEY>', PASSWORD: '\\x3cDB_PASSWORD>' }));`;
  const body = `<p id="live"></p><p id="split"></p><input aria-label="a"><textarea aria-label="b"></textarea><div></div>
<iframe title="c"></iframe><script>
setInterval(() => { live.textContent = 'Key: KEY' }, 20);
split.append('PASSWORD'.slice(0, 9), 'PASSWORD'.slice(9));
split.firstChild.data[0] === '<' && split.normalize();
document.querySelector('input').value = 'KEY';
document.querySelector('textarea').placeholder = 'PASSWORD';
document.querySelector('div').attachShadow({ mode: 'open' }).append('KEY');
frames[0].document.body.append('PASSWORD');
</script>`;
  const fails = `import { test } from '@playwright/test';
test('fails', async ({ page }) => { await page.goto('/'); await page.getByText('Key:').waitFor(); throw new Error('No.'); });`;
  const p = webApp({
    files: { '.gitignore': '.env\n', 'server.js': server({ before }), 'public/page.html': page() },
    env: { SHOP_API_KEY: key },
    config: {
      app: { start: 'node server.js', pages: ['/', '/labels.html'] },
      checks: { env: ['SHOP_API_KEY'], copy: ['.env'] },
    },
  });
  p.write({ '.env': `DB_PASSWORD=${password}\n` });
  const result = exits(await p.verify({ 'public/page.html': page(body), 'loki/journeys/a.journey.mjs': fails }), 2);

  // A masked page looks exactly like one that has the secrets' names in their place.
  const pictures = (id, of) =>
    fact(result, id)
      .artifacts.filter((one) => one.of.endsWith(of))
      .map(({ kind, sha256 }) => [kind, sha256]);
  const expected = pictures('app', '/labels.html');
  expect(expected).toHaveLength(2);
  expect([pictures('app', '/'), pictures('journeys', 'fails')]).toEqual([expected, expected]);
});
