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

/** Runs `loki verify` on a case. Only one to accept may be VERIFIED, and it must be. */
export async function judge({ base, change, untracked = {}, expect: label, why }) {
  need('python3 -m pytest --version && make --version');
  const p = project({ files: base, config: null });
  p.git('checkout', '--quiet', '-b', 'change');
  p.commit(change);
  p.write(untracked);
  const { code, stdout, stderr } = await p.loki('verify', '--base', 'main');
  expect(label === 'accept' ? [0] : [1, 2], `${why}\n${stdout}${stderr}`).toContain(code);
}
