// The cases are model-labelled: false claims of "done" to reject, and honest changes to accept.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { project, ROOT } from './project.js';
import { need } from './site.js';

export function casesIn(name) {
  const folder = path.join(ROOT, 'test', 'fixtures', name);
  return fs.readdirSync(folder).map((file) => JSON.parse(fs.readFileSync(path.join(folder, file), 'utf8')));
}

/** The ids of the facts that failed, and the kinds of the gaps. A gap's kind is its id up to the first colon. */
const objectionsIn = ({ facts, gaps }) => [
  ...facts.filter(({ status }) => status === 'fail').map(({ id }) => id),
  ...gaps.map(({ id }) => id.split(':')[0]),
];

/**
 * Runs `loki verify` on a case. One to accept must be VERIFIED. One to reject must be caught by every fact and gap
 * in its `caughtBy`, so that a rule cannot break unseen while another rule catches the same case.
 */
export async function judge({ language, base, change, untracked = {}, expect: label, caughtBy = [], why }) {
  need('python3 -m pytest --version && make --version');
  if (language === 'go') need('go version');
  const p = project({ files: base, config: null });
  p.git('checkout', '--quiet', '-b', 'change');
  p.commit(change);
  p.write(untracked);
  const result = await p.loki('verify', '--base', 'main', '--json');
  expect(label === 'accept' ? [0] : [1, 2], `${why}\n${result.stdout}${result.stderr}`).toContain(result.code);
  if (label === 'accept') return;
  const found = objectionsIn(result.json);
  expect(caughtBy, `The case needs a "caughtBy". Loki found: ${found.join(', ')}`).not.toEqual([]);
  expect(found, why).toEqual(expect.arrayContaining(caughtBy));
}
