import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { pinned } from '../support/programs.js';
import { exits, LOKI, project, ROOT } from '../support/project.js';

// Installing needs this machine's registry and cache, so npm keeps its settings. Loki itself never gets them.
const NPM_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_|^NODE_(ENV|OPTIONS)$/.test(name)),
);
const npm = (cwd, ...args) =>
  execFileSync('npm', args, {
    cwd,
    env: { ...NPM_ENV, npm_config_prefer_offline: 'true' },
    encoding: 'utf8',
    stdio: 'pipe',
  });

/** What a clone of the working tree would hold: no node_modules and no dist. */
function freshClone() {
  const p = project({ config: null, name: 'clone' });
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  for (const file of files.split('\0').filter((name) => name && fs.existsSync(path.join(ROOT, name)))) {
    fs.cpSync(path.join(ROOT, file), path.join(p.repo, file));
  }
  p.commit({});
  return p;
}

async function runsDemo(p, program, ...args) {
  const result = await p.start(program, [...args, 'demo', '--dir', path.join(p.root, 'demo'), '--yes', '--json'], {
    cwd: p.home,
  });
  expect(exits(result, 0).headline).toBe('VERIFIED');
}

test('on a fresh clone `npm run demo` installs what it needs, and its tarball installs as one package', async () => {
  const p = freshClone();
  expect(npm(p.repo, 'run', 'demo', '--', '--dir', path.join(p.root, 'first'))).toMatch(/^VERIFIED {2}Split the bill/m);

  const prefix = path.join(p.root, 'prefix');
  const tarball = npm(p.repo, 'pack', '--silent', '--pack-destination', p.root).trim();
  fs.rmSync(p.repo, { recursive: true });
  expect(npm(p.root, 'install', '--global', '--prefix', prefix, path.join(p.root, tarball))).toContain(
    'added 1 package',
  );
  await runsDemo(p, path.join(prefix, 'bin', 'loki'));
});

test('it installs from a git URL', async () => {
  const p = freshClone();
  const prefix = path.join(p.root, 'prefix');
  npm(p.root, 'install', '--global', '--install-links', '--prefix', prefix, `git+file://${p.repo}`);
  fs.rmSync(p.repo, { recursive: true });
  await runsDemo(p, path.join(prefix, 'bin', 'loki'));
});

test('the same bundle runs under Bun', async () => {
  await runsDemo(project({ config: null }), pinned('bun'), LOKI);
});
