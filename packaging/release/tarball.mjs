import { execFileSync } from 'node:child_process';

const tar = (...args) => execFileSync('tar', args, { encoding: 'utf8', maxBuffer: 2 ** 28 });

export const filesIn = (tarball) =>
  tar('-tzf', tarball)
    .split('\n')
    .filter((name) => name && !name.endsWith('/'))
    .map((name) => name.replace(/^package\//, ''));

export const manifestIn = (tarball) => JSON.parse(tar('-xzOf', tarball, 'package/package.json'));

export const allTextIn = (tarball) => tar('-xzOf', tarball);
