// Dependencies that a manifest names by a path outside the repository, such as `file:../shared`.
import fs from 'node:fs';
import path from 'node:path';
import { isManifest } from '../../core/checks/file-roles.ts';
import { unique } from '../../core/text.ts';
import { hasCode } from '../../system/errors.ts';
import { isFile, randomId, removeFolder } from '../../system/files.ts';
import type { Listing, Repo } from '../../system/git/repo.ts';
import { isWithin, realPath } from '../../system/sandbox/layout.ts';
import { broadFolders, holdsAny } from '../../system/sandbox/user-folders.ts';
import { isProjectFile } from '../../toolchains/detect.ts';

export interface OutsideDependency {
  /** The path as the manifest spells it. */
  written: string;
  /** What it leads to on the user's disk. */
  source: string;
  /** `beside` the repository, it is copied beside the checkouts. A path that goes `higher` cannot be followed. */
  kind: 'absolute' | 'beside' | 'higher';
}

const namesDependencies = (file: string): boolean =>
  isManifest(file) || ['go.work', 'pnpm-workspace.yaml'].includes(path.basename(file));
const MANIFESTS = ['package.json', 'pyproject.toml', 'Cargo.toml', 'go.mod'];

const RELATIVE = String.raw`(?:\./)?\.\./[^"'\r\n#;[]*`;
const PATHS = [
  // JavaScript's protocols, and Python's `name @ file://`.
  /\b(?:file|link|portal):(?:\/\/)?(\.{1,2}\/[^"'\r\n#]*|\/[^"'\r\n#]+)/g,
  // Cargo, uv and Poetry.
  /\bpath\s*=\s*["']([./][^"']*)/g,
  // Go's `replace`.
  /=>\s*"?([./][^\s"]*)/g,
  // A bare path: a version or a workspace in package.json, a line of requirements.txt or of go.work.
  new RegExp(String.raw`(?:["']|^\s*(?:-e\s+|--editable[ =]|use\s+|-\s+)?)(${RELATIVE})`, 'gm'),
];

/** Only these parts of a package.json can name a dependency. Its scripts name paths too. */
const withoutScripts = (text: string): string => text.replace(/"scripts"\s*:\s*\{(?:"(?:\\.|[^"\\])*"|[^"}])*\}/, '');

const pathsIn = (text: string): string[] =>
  unique(PATHS.flatMap((pattern) => [...withoutScripts(text).matchAll(pattern)].map(([, found = '']) => found.trim())));

const found = new WeakMap<Listing, Promise<OutsideDependency[]>>();

/** Those that the base's manifests name, and those that they name in turn. A change cannot add one. */
export async function outsideDependencies(repo: Repo, base: string): Promise<OutsideDependency[]> {
  const files = await repo.list(base);
  const dependencies = found.get(files) ?? search(repo, base, [...files.keys()]);
  found.set(files, dependencies);
  return dependencies;
}

async function search(repo: Repo, base: string, files: string[]): Promise<OutsideDependency[]> {
  const { root } = repo;
  const dependencies = new Map<string, OutsideDependency>();
  const add = (folder: string, text: string): void => {
    for (const written of pathsIn(text)) {
      const source = path.resolve(folder, written.replace(/\/\*.*$/, ''));
      if (isWithin(source, root) || dependencies.has(source) || !fs.existsSync(source)) continue;
      const isTooBroad = holdsAny(source, [root, ...broadFolders()]);
      const isBeside = !isTooBroad && isWithin(source, path.dirname(root));
      const kind = path.isAbsolute(written) && !isTooBroad ? 'absolute' : isBeside ? 'beside' : 'higher';
      dependencies.set(source, { written, source, kind });
    }
  };
  for (const file of files.filter((name) => namesDependencies(name) && isProjectFile(name)))
    add(path.join(root, path.dirname(file)), (await repo.read(base, file)) ?? '');
  for (const { source, kind } of dependencies.values()) {
    const manifests = kind === 'higher' ? [] : MANIFESTS.map((name) => path.join(source, name)).filter(isFile);
    for (const manifest of manifests) add(source, fs.readFileSync(manifest, 'utf8'));
  }
  return [...dependencies.values()];
}

/** A package in another repository needs the rest of that one, such as its workspace's settings. */
function enclosingProject(source: string, parent: string): string {
  for (let folder = source; folder !== parent; folder = path.dirname(folder)) {
    if (fs.existsSync(path.join(folder, '.git'))) return folder;
  }
  return source;
}

/** History, logins and Cargo's output are no part of a package. */
const isLeftOut = (file: string): boolean => /^(target$|\.(?!yarn|pnp))|(^|\/)\.(env[^/]*|npmrc|git)$/.test(file);

/**
 * Copies the dependencies that lie beside the repository to the same place beside the checkouts in `work`, once for a
 * run. Returns the folders that commands must be able to read.
 */
export async function provideOutsideDependencies(repo: Repo, base: string, work: string): Promise<string[]> {
  const dependencies = await outsideDependencies(repo, base);
  const parent = path.dirname(repo.root);
  const sources = dependencies.flatMap(({ source, kind }) =>
    kind === 'beside' ? enclosingProject(source, parent) : [],
  );
  const copies: string[] = [];
  // An outer folder comes first, as its copy holds the inner ones.
  for (const source of unique(sources).sort()) {
    const copy = path.join(work, path.relative(parent, source));
    if (!fs.existsSync(copy)) await copyPackage(realPath(source) ?? source, copy);
    copies.push(copy);
  }
  return [...copies, ...dependencies.flatMap(({ source, kind }) => (kind === 'absolute' ? source : []))];
}

async function copyPackage(source: string, copy: string): Promise<void> {
  const draft = `${copy}.${randomId()}.tmp`;
  const filter = (file: string): boolean => {
    const stat = fs.lstatSync(file);
    return !isLeftOut(path.relative(source, file)) && !stat.isSocket() && !stat.isFIFO();
  };
  try {
    await fs.promises.cp(source, draft, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter });
    fs.renameSync(draft, copy);
  } catch (error) {
    // Another task made the copy first.
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
  } finally {
    await removeFolder(draft);
  }
}
