// A machine on which no sandbox holds.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { unprobedLibrary } from '../support/library.js';
import { exits, project, tempFolder } from '../support/project.js';

function brokenBubblewrap() {
  const file = path.join(tempFolder(), 'bwrap');
  fs.writeFileSync(file, '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1\n', { mode: 0o755 });
  return { env: { PATH: `${path.dirname(file)}:${process.env.LOKI_TEST_PATH}` }, repair: () => fs.rmSync(file) };
}

test('no agent runs until a person has chosen that, and they are asked only once', async () => {
  const p = unprobedLibrary(undefined, { env: brokenBubblewrap().env, config: { sandbox: 'auto' } });
  const { waiting } = exits(await p.build('--playbook', 'quick'), 4);
  expect(waiting).toMatchObject([{ id: 'Q1', kind: 'sandbox', text: expect.stringContaining('No permissions') }]);
  expect(exits(await p.loki('resume', '--yes', '--json'), 4).waiting).toHaveLength(1);
  expect(p.calls()).toEqual([]);

  exits(await p.loki('answer', 'yes'), 0);
  exits(await p.loki('resume', '--yes'), 0);
  const later = await p.loki('plan', 'spec.md');
  exits(later, 0);
  expect(later.stderr).toContain('There is no sandbox');
});

test('the question lapses once a sandbox holds', async () => {
  const { env, repair } = brokenBubblewrap();
  const p = unprobedLibrary(undefined, {
    env,
    config: { sandbox: 'auto', agents: [{ type: 'command', run: ['false'] }] },
  });
  const loop = ['loop', 'Make it so', '--check', 'false', '--max', '1', '--json'];
  exits(await p.loki(...loop), 4);
  repair();
  const { waiting } = exits(await p.loki('resume', '--json'), 2);
  expect(waiting.map(({ kind }) => kind)).not.toContain('sandbox');
  expect(p.events('run.confined')).toMatchObject([{ sandbox: 'bubblewrap' }]);
});

test('the demo goes on and says so, and a worker refuses to start', async () => {
  const { env } = brokenBubblewrap();
  const demo = await project({ config: null, commit: false, env }).loki('demo', '--dir', '.', '--json');
  expect(exits(demo, 4).waiting).toMatchObject([{ kind: 'quote' }]);
  expect(demo.stderr).toMatch(/There is no sandbox.*The demo goes on/);

  const worker = await unprobedLibrary(undefined, { env, config: { sandbox: 'auto' } }).loki('worker');
  exits(worker, 3);
  expect(worker.stderr).toMatch(/no sandbox[\s\S]*`sandbox: off`/);
});
