import { expect, test } from 'vitest';
import { relatedTests } from '../../src/checks/change/related.ts';
import { CheckContext } from '../../src/checks/context.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { project } from '../support/project.js';

async function relatedIn(files) {
  const p = project({ files, config: null });
  const tree = p.git('rev-parse', 'HEAD^{tree}');
  const context = new CheckContext({}, { base: tree, onto: tree, head: tree }, [], { repo: await Repo.find(p.repo) });
  return (...changed) => relatedTests(context, tree, changed);
}

test('JavaScript is followed through indexes, aliases and workspaces', async () => {
  const related = await relatedIn({
    'src/é fee.ts': '',
    'src/index.ts': "export {\n  fee,\n} from './é fee.js';\r\n",
    'src/cart/total.ts': '',
    'packages/tax/package.json': '{"name": "@shop/tax"}',
    'packages/tax/rate.js': '',
    'packages/tax/benchmark/rate.js': '',
    'test/index.test.ts': "import { fee } from '../src';",
    'test/alias.test.ts': "vi.mock('@/cart/total');",
    'test/tax.test.js': "const tax = require('@shop/tax');",
  });
  expect(await related('src/é fee.ts', 'README.md')).toEqual(['test/index.test.ts']);
  expect(await related('packages/tax/benchmark/rate.js')).toEqual([]);
  expect(await related('src/cart/total.ts')).toEqual(['test/alias.test.ts']);
  expect(await related('packages/tax/rate.js', 'test/alias.test.ts')).toEqual([
    'test/alias.test.ts',
    'test/tax.test.js',
  ]);
});

test('a test that starts programs may reach anything, and data, Rust and what a config loads are unknown', async () => {
  const related = await relatedIn({
    'src/a.js': '',
    'src/setup.js': '',
    'vitest.config.js': "import './src/setup.js';",
    'test/run.js': "import 'node:child_process';",
    'test/cli.test.js': "import './run.js';",
    'test/other.test.js': '',
  });
  expect(await related('src/a.js')).toEqual(['test/cli.test.js', 'test/run.js']);
  for (const file of ['rates.json', 'src/lib.rs', 'src/setup.js']) expect(await related(file)).toBeNull();
});

test('Python is followed through packages and conftest.py, and Go by package', async () => {
  const related = await relatedIn({
    'src/shop/__init__.py': '',
    'src/shop/fee.py': 'from . import rate\n',
    'src/shop/rate.py': '',
    'src/shop/db.py': '',
    'tests/test_fee.py': 'from shop.fee import fee\n',
    'tests/db/conftest.py': 'import shop.db as db\n',
    'tests/db/test_rows.py': '',
    'go.mod': 'module example.invalid/m\n',
    'a/a.go': 'package a\n',
    'a/a_test.go': 'package a\n',
    'b/b.go': 'package b\n\nimport (\n\tx "example.invalid/m/a"\n)\n',
    'b/b_test.go': 'package b\n',
    'c/c_test.go': 'package c\n',
  });
  expect(await related('src/shop/rate.py')).toEqual(['tests/test_fee.py']);
  expect(await related('src/shop/db.py')).toEqual(['tests/db/conftest.py', 'tests/db/test_rows.py']);
  expect(await related('a/a.go')).toEqual(['a/a_test.go', 'b/b_test.go']);
});
