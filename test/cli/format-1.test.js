// test/fixtures/format-1 was stored by the first release. Every later one must open it, so it is never edited.
import fs from 'node:fs';
import path from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { exits, project, ROOT } from '../support/project.js';

const stored = (name) => path.join(ROOT, 'test/fixtures/format-1', name);

function storedProject() {
  const p = project({ config: null });
  p.git(
    'fetch',
    '--quiet',
    stored('repository.bundle'),
    'refs/heads/loki/*:refs/heads/loki/*',
    'refs/loki/*:refs/loki/*',
  );
  for (const folder of ['runs', 'memory'])
    fs.cpSync(stored(folder), path.join(p.repo, '.loki', folder), { recursive: true });
  return p;
}

test('a journal, a receipt and a memory of format 1 open whole', async () => {
  const p = storedProject();
  const json = async (...args) => exits(await p.loki(...args, '--json'), 0);

  const status = await json('status');
  expect(status).toMatchObject({ state: 'finished', headline: 'VERIFIED', cost: { usd: 2, calls: 8 } });
  expect(status.tasks.map(({ id, attempts }) => `${id} ${attempts}`)).toEqual([
    'design-prod-architect 1',
    'T2 2',
    'T3 1',
    'fix-F1 1',
  ]);
  expect((await json('log')).events).toHaveLength(p.events().length);
  expect((await p.loki('log')).stdout).toContain('T2: attempt 1 fails');

  const { checks } = await json('receipt', 'verify', status.receipt, '--signer', stored('signer.pub'));
  expect(checks.filter((check) => check.status !== 'pass')).toEqual([]);
  expect(checks.map(({ id }) => id)).toEqual(expect.arrayContaining(['signature', 'approvals', 'diff']));
  const fits = new Ajv2020({ strict: false }).compile(
    JSON.parse(p.read(path.join(ROOT, 'schemas/receipt.schema.json'))),
  );
  expect([fits(p.receipt()), fits.errors]).toEqual([true, null]);

  const listed = JSON.stringify(await json('memory', 'list'));
  for (const file of fs.readdirSync(stored('memory'), { recursive: true }).filter((name) => name.endsWith('.md')))
    expect(listed).toContain(path.parse(file).name);
});

test('the facts of a receipt of format 1 come out the same when they are derived again', async () => {
  const p = storedProject();
  const receipt = path.join(p.runFolder(), 'receipt.dsse.json');
  const result = await p.loki('receipt', 'verify', receipt, '--rerun', '--signer', stored('signer.pub'), '--json');
  expect(exits(result, 0).checks).toContainEqual(expect.objectContaining({ id: 'rerun', status: 'pass' }));
});
