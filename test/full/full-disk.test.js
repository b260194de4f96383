import path from 'node:path';
import { expect, test } from 'vitest';
import { honest, unprobedLibrary } from '../support/library.js';
import { onMachine } from '../support/programs.js';
import { LOKI } from '../support/project.js';

const FILL = 'test -f "$BESIDE/freed" || cat /dev/zero > "$BESIDE/disk/filler" || true';

test.each([
  ['as an agent ends', { moves: [{ ...honest(3), shell: FILL }] }, {}],
  [
    'during a check',
    {},
    { lint: 'test -f "$HOME/../freed" || test ! -f src/add3.js || cat /dev/zero > "$HOME/../disk/filler"' },
  ],
])('a disk that fills %s ends in a clear message, and nothing is lost or paid for twice', async (_, task, commands) => {
  const p = unprobedLibrary({ 2: {}, 3: { dependsOn: ['T2'], ...task } }, { config: { commands } });
  // The repository and Loki's own folder share a small file system, which only this script's namespace has.
  const script = `
    mkdir disk && mount -t tmpfs -o size=16m tmpfs disk && cp -a repo disk/ && cd disk/repo || exit 9
    export LOKI_HOME="$PWD/../loki"
    node '${LOKI}' start --playbook quick > ../../full.log 2>&1; echo "full $?"
    rm ../filler && touch ../../freed
    node '${LOKI}' resume --json > ../../resumed.json; echo "resumed $?"`;
  const flags = process.getuid() === 0 ? '-m' : '-rm';
  const result = await p.start(onMachine('unshare', 'util-linux'), [flags, 'sh', '-c', script], { cwd: p.root });
  const said = p.read(path.join(p.root, 'full.log'));
  expect(result.stdout, said + result.stderr).toBe('full 3\nresumed 0\n');
  expect(said).toContain('The disk is full');
  expect(said).not.toMatch(/^\s+at /m);
  expect(JSON.parse(p.read('../resumed.json')).tasks.map(({ attempts }) => attempts)).toEqual([1, 1]);
  expect(p.calls().map((call) => call.task)).toEqual(['plan', 'T2', 'T3']);
});
