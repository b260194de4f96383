// Points package managers and compilers at their caches.
import fs from 'node:fs';
import path from 'node:path';
import { link, listFolder, unlessMissing } from '../../system/files.ts';
import { MACHINE_NEEDS } from '../../toolchains/index.ts';
import type { CacheSupport, HomePaths, Variables } from '../../toolchains/project.ts';

const OFFLINE: Variables = Object.assign({}, ...MACHINE_NEEDS.map(({ environment }) => environment?.offline));

/** The variables of every toolchain that put one kind of cache below `folder`. */
export function cacheVariables(kind: keyof CacheSupport, folder: string): Variables {
  const names = MACHINE_NEEDS.flatMap(({ caches }) => Object.entries(caches?.[kind] ?? {}));
  return Object.fromEntries(names.map(([variable, name]) => [variable, path.join(folder, name)]));
}

/** Whether set-up has put anything in ~/.cache, such as a browser that a package needs. */
export const hasOtherDownloads = (caches: string): boolean => listFolder(path.join(caches, 'xdg')).length > 0;

export const sharedCacheVariables = (caches: string): Variables => ({
  XDG_CACHE_HOME: path.join(caches, 'xdg'),
  ...cacheVariables('shared', caches),
  ...cacheVariables('downloadOnly', caches),
  ...cacheVariables('compiler', caches),
});

/** A compiler may rewrite a file of its index, so a file up to this size is copied and not linked. */
const MAX_COPIED_BYTES = 512;

/** Adds to a checkout's `own` compiler caches what the read-only `shared` ones hold. */
export function linkCompilerCaches(shared: string, own: string): void {
  const entries = unlessMissing(() => fs.readdirSync(shared, { withFileTypes: true }), []);
  if (entries.length === 0) return;
  const existing = fs.lstatSync(own, { throwIfNoEntry: false });
  // A command may have left a link in the way.
  if (existing && !existing.isDirectory()) return;
  fs.mkdirSync(own, { recursive: true, mode: 0o700 });
  const present = new Set(fs.readdirSync(own));
  for (const entry of entries) {
    const [from, to] = [path.join(shared, entry.name), path.join(own, entry.name)];
    if (entry.isDirectory()) linkCompilerCaches(from, to);
    // The compiler removes its old files, and may be doing so for another checkout.
    else if (!present.has(entry.name)) unlessMissing(() => linkOrCopy(from, to), null);
  }
}

function linkOrCopy(from: string, to: string): void {
  if (fs.statSync(from).size > MAX_COPIED_BYTES) fs.symlinkSync(from, to);
  else fs.writeFileSync(to, fs.readFileSync(from), { flag: 'wx' });
}

/**
 * Makes caches in the new `folder` for one checkout's builds and tests, so that what they leave never reaches another
 * commit's. What set-up has put in ~/.cache, such as a browser, is linked there.
 */
export function makePrivateCaches(folder: string, paths: HomePaths, canDownload: boolean): Variables {
  mirror(path.join(paths.caches, 'xdg'), path.join(folder, 'xdg'), MIRRORED_LEVELS);
  return {
    XDG_CACHE_HOME: path.join(folder, 'xdg'),
    ...(!canDownload && { ...cacheVariables('downloadOnly', folder), ...OFFLINE }),
    ...Object.assign({}, ...MACHINE_NEEDS.map(({ privateCaches }) => privateCaches?.(folder, paths))),
  };
}

/** Commands can add files to ~/.cache itself, and to each tool's folder in it. */
const MIRRORED_LEVELS = 2;

function mirror(source: string, target: string, levels: number): void {
  fs.mkdirSync(target, { recursive: true, mode: 0o700 });
  if (!fs.lstatSync(source, { throwIfNoEntry: false })?.isDirectory()) return;
  for (const entry of fs.readdirSync(source, { withFileTypes: true })) {
    const from = path.join(source, entry.name);
    const to = path.join(target, entry.name);
    if (entry.isDirectory() && levels > 1) mirror(from, to, levels - 1);
    else link(to, from);
  }
}
