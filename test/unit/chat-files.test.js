import { expect, test } from 'vitest';
import { filesForChat } from '../../src/engine/calls/chat-files.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { project } from '../support/project.js';

test("a chat's planner gets the files that the spec is about, and in a revision those of the request", async () => {
  const others = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`src/part${n}.js`, `// Part ${n}\n`]));
  const p = project({ files: { ...others, 'src/cart.js': '', 'src/money.js': 'function roundCents() {}\n' } });
  const base = p.git('rev-parse', 'HEAD');
  const repo = await Repo.find(p.repo);
  const filesFor = (from, requests) => {
    const state = { spec: { text: 'Let the cart be emptied.' }, manifest: { base }, tasks: new Map(), requests };
    return filesForChat({ repo, state }, { step: 'plan', from, prompt: '' }, p.git('ls-files').split('\n'));
  };
  expect(await filesFor(base, [])).toEqual(['src/cart.js']);

  const built = p.commit({ 'src/empty.js': '// Empties it.\n' });
  const request = { text: 'Make `roundCents` round down.', isPlanned: false };
  expect(await filesFor(built, [request])).toEqual(['src/money.js', 'src/empty.js']);
});
