import path from 'node:path';
import { expect, test } from 'vitest';
import { exits, project } from '../support/project.js';

test('the demo says that its agent is scripted, catches a hidden broken test, and ends VERIFIED', async () => {
  const p = project({ config: null, commit: false });
  const result = await p.loki('demo', '--dir', '.', '--yes', '--json');
  expect(exits(result, 0).tasks.map(({ attempts }) => attempts)).toEqual([2, 1, 1]);
  expect(result.stderr).toMatch(/agent is scripted[\s\S]*T1: attempt 1 fails base-tests.*refund/);
  exits(await p.loki('apply'), 0);
  expect(p.sh('npm', 'test')).toContain('pass 7');

  const again = await p.loki('demo', '--dir', path.join(p.repo, 'src'));
  exits(again, 3);
  expect(again.stderr).toContain('not an empty folder');
});
