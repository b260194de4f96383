import fs from 'node:fs';
import path from 'node:path';
import { ROOT, tempFolder } from './project.js';

/** A pinned program from test/programs. A missing one fails the test. */
export function pinned(name) {
  const file = path.join(ROOT, 'test/programs/node_modules/.bin', name);
  if (!fs.existsSync(file)) throw new Error(`${name} is not installed for the tests. Run: npm run install:programs`);
  return fs.realpathSync(file);
}

export function onMachine(name, debianPackage) {
  const file = path.join(process.env.LOKI_TEST_PATH, name);
  if (!fs.existsSync(file)) throw new Error(`${name} is not installed. Run: sudo apt-get install ${debianPackage}`);
  return file;
}

/** The tests' PATH, with pinned programs added. */
export function pathWith(...names) {
  const bin = tempFolder();
  for (const name of names) fs.symlinkSync(pinned(name), path.join(bin, name));
  return `${bin}:${process.env.LOKI_TEST_PATH}`;
}

/** Starts a command in a network namespace that has only loopback. */
export function offline(p, argv) {
  const flags = process.getuid() === 0 ? '-n' : '-rn';
  const script = `${onMachine('ip', 'iproute2')} link set lo up && exec "$@"`;
  return p.start(onMachine('unshare', 'util-linux'), [flags, 'sh', '-c', script, 'sh', ...argv]);
}
