import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT, tempFolder } from './project.js';

/** Loki's source in a folder of its own, so that building there does not disturb the bundle that other tests run. */
export function copyOfLoki() {
  const folder = tempFolder();
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', ':!test'];
  for (const file of execFileSync('git', listing, { cwd: ROOT, encoding: 'utf8' }).split('\0'))
    if (file && fs.existsSync(path.join(ROOT, file))) fs.cpSync(path.join(ROOT, file), path.join(folder, file));
  fs.symlinkSync(fs.realpathSync(path.join(ROOT, 'node_modules')), path.join(folder, 'node_modules'));
  return folder;
}
