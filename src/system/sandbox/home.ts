// A private home: toolchains find themselves from it, and nothing written there reaches the user's own.
import fs from 'node:fs';
import path from 'node:path';
import { link, writeFile } from '../files.ts';
import { compilerCaches, sharedCacheVariables, trustedCaches } from './caches.ts';
import { copySettings, variablesWithoutLogins } from './registries.ts';
import { toolchainVariables, versionFiles } from './toolchains.ts';

/** Makes a home in `folder`. Package managers and compilers keep their caches in `caches`, which may outlive it. */
export function createHome(folder: string, caches: string): Record<string, string> {
  const own = path.join.bind(null, folder);
  const cached = path.join.bind(null, caches);
  for (const place of [folder, caches, compilerCaches(caches)]) fs.mkdirSync(place, { recursive: true, mode: 0o700 });
  copySettings(folder, 'without logins');
  for (const [name, text] of Object.entries(versionFiles())) writeFile(own(name), text);
  // Cargo's settings lie beside its downloads, and only the downloads may last.
  const downloads = [caches, trustedCaches(caches)].flatMap((set) => [`${set}/cargo-registry`, `${set}/cargo-git`]);
  for (const place of downloads)
    if (!fs.lstatSync(place, { throwIfNoEntry: false })) fs.mkdirSync(place, { recursive: true });
  for (const name of ['registry', 'git', '.package-cache', '.package-cache-mutate'])
    link(own('.cargo', name), cached(`cargo-${name}`));
  // Left to itself, pnpm puts its store at the top of the project's mount, which is the worktree. Where CI is set, it
  // also refuses to update a lockfile, which a builder must be able to do.
  writeFile(own('.config/pnpm/rc'), `store-dir=${cached('pnpm')}\nfrozen-lockfile=false\n`);
  writeFile(own('.gitconfig'), '[user]\nname = Loki\nemail = loki@localhost\n');
  if (process.platform === 'darwin') fs.mkdirSync(own('tmp'), { recursive: true });
  return {
    ...toolchainVariables(),
    ...variablesWithoutLogins(process.env),
    ...(process.platform === 'darwin' && { TMPDIR: own('tmp') }),
    HOME: folder,
    XDG_CONFIG_HOME: own('.config'),
    XDG_DATA_HOME: own('.local/share'),
    XDG_STATE_HOME: own('.local/state'),
    CARGO_HOME: own('.cargo'),
    GOPATH: own('go'),
    npm_config_userconfig: own('.npmrc'),
    // mise refuses a project's file in a folder that it has not seen, and every checkout is such a folder.
    MISE_TRUSTED_CONFIG_PATHS: path.dirname(folder),
    ...sharedCacheVariables(caches),
  };
}
