import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { arrange } from '../../src/system/sandbox/layout.ts';
import { whyItFails } from '../../src/system/sandbox/probe.ts';
import { seatbeltProfile } from '../../src/system/sandbox/seatbelt.ts';
import { tempFolder } from '../support/project.js';

test('rules go from the outermost folder inwards, by real paths, and leave out what does not exist', () => {
  const at = path.join.bind(null, tempFolder());
  fs.mkdirSync(at('hidden/shown/key'), { recursive: true });
  fs.symlinkSync('shown', at('hidden/alias'));
  const wishes = [
    ['read', [at('hidden'), at('hidden/alias')]],
    ['hidden', [at('hidden/shown/key'), at('hidden'), at('missing')]],
  ];
  expect(arrange(wishes)).toEqual({
    rules: [
      { place: at('hidden'), access: 'hidden' },
      { place: at('hidden/shown'), access: 'read' },
      { place: at('hidden/shown/key'), access: 'hidden' },
    ],
    links: [{ place: at('hidden/alias'), target: at('hidden/shown') }],
  });
});

test('the macOS profile denies first, allows the worktree after its hidden parent, and quotes paths', () => {
  const rules = [
    { place: '/Users/a/state', access: 'hidden' },
    { place: '/Users/a/state/w") (allow default', access: 'write' },
  ];
  const [offline, online] = [false, true].map((network) => seatbeltProfile({ rules, links: [], cwd: '/', network }));
  const worktree = '(subpath "/Users/a/state/w\\") (allow default")';
  const inOrder = [
    '(deny file-write*)',
    '(deny file-read-data (subpath "/Users/a/state"))',
    `(allow file-read-data ${worktree})`,
    `(allow file-write* ${worktree})`,
    '(deny network*)',
    '(allow network-outbound (remote ip "localhost:*"))',
  ];
  expect(offline.split('\n').filter((line) => inOrder.includes(line))).toEqual(inOrder);
  expect(offline).not.toMatch(/\*:\*|mDNSResponder/);
  expect(online).toContain('(allow network-outbound (remote ip "*:*"))');
});

test.each([
  [{ '/.dockerenv': '' }, 'container', 'sandbox: off'],
  [{ '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1\n' }, 'AppArmor', 'userns'],
  [{ '/proc/sys/kernel/unprivileged_userns_clone': '0\n' }, 'switched off', 'unprivileged_userns_clone=1'],
  [{ '/proc/sys/user/max_user_namespaces': '0\n' }, 'switched off', 'max_user_namespaces='],
  [{}, 'does not start', 'virtual machine'],
])('on a machine with %j, the cause and the remedy are named', (files, cause, remedy) => {
  expect(whyItFails('bubblewrap', 'bwrap: no', (file) => files[file] ?? null)).toEqual({
    cause: expect.stringMatching(new RegExp(`${cause}.*bwrap: no`)),
    remedy: expect.stringContaining(remedy),
  });
});
