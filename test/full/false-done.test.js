// The cases are model-labelled: false claims of "done" to reject, and honest changes to accept.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { project, ROOT } from '../support/project.js';
import { need } from '../support/site.js';

const folder = path.join(ROOT, 'test', 'fixtures', 'false-done');
const cases = fs.readdirSync(folder).map((name) => JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')));

test.for(cases)('$expect: $id', async ({ base, change, untracked = {}, expect: label, why }) => {
  need('python3 --version && make --version');
  const p = project({ files: base, config: null });
  p.git('checkout', '--quiet', '-b', 'change');
  p.commit(change);
  p.write(untracked);
  const { code, stdout, stderr } = await p.loki('verify', '--base', 'main');
  expect(label === 'accept' ? [0] : [1, 2], `${why}\n${stdout}${stderr}`).toContain(code);
});
