import path from 'node:path';
import { isTestFile } from '../core/checks/file-roles.ts';
import { COMMAND_NAMES, type CommandName, type Commands } from '../core/config/config.ts';
import { foldersDownTo } from '../core/paths.ts';
import type { Listing, Repo } from '../system/git/repo.ts';
import { node, unreachedScripts } from './javascript/detect.ts';
import { python } from './python/detect.ts';
import { cargo, go } from './shared/compiled.ts';
import { make } from './shared/make.ts';
import { type Detector, parseToml, type Sources } from './shared/project-files.ts';
import { inFolder, joinCommands } from './shared/shell.ts';

const ECOSYSTEMS: Record<string, Detector> = {
  'package.json': node,
  'pyproject.toml': python,
  'go.mod': go,
  'Cargo.toml': cargo,
};
const NO_PROJECT =
  /(^|\/)(\.[^/]+|examples?|samples?|docs?|fixtures|templates?|vendor|third_party|node_modules|bench\w*)\//;
const MAX_PROJECT_DEPTH = 2;

/** It is no part of an example, a template, a fixture or the like. */
export const isProjectFile = (file: string): boolean => !NO_PROJECT.test(file) && !isTestFile(file);

interface Part {
  folder: string;
  commands: Commands;
}

const detected = new WeakMap<Listing, Map<string, Promise<Commands>>>();

/** The commands that the files of a commit or a tree imply. They cover the package that holds `folder` too. */
export async function detectCommands(repo: Repo, tree: string, folder = '.'): Promise<Commands> {
  const listing = await repo.list(tree);
  const byFolder = detected.get(listing) ?? new Map<string, Promise<Commands>>();
  const commands = byFolder.get(folder) ?? detect(repo, tree, [...listing.keys()], folder);
  detected.set(listing, byFolder.set(folder, commands));
  return commands;
}

async function detect(repo: Repo, tree: string, all: string[], startFolder: string): Promise<Commands> {
  const sourcesOf = (folder: string): Sources => {
    const prefix = folder === '.' ? '' : `${folder}/`;
    const files = all.filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length));
    return {
      isRoot: folder === '.',
      files,
      has: (file) => files.includes(file),
      read: (file) => repo.read(tree, prefix + file),
    };
  };
  const parts: Part[] = [];
  for (const [manifest, detector] of Object.entries(ECOSYSTEMS)) {
    for (const folder of foldersWith(manifest, all)) {
      const commands = await detector(sourcesOf(folder));
      if (commands) parts.push({ folder, commands });
    }
  }
  const targets = await make(sourcesOf('.'));
  const missed = await missedPackages(startFolder, all, sourcesOf);
  return Object.fromEntries(
    COMMAND_NAMES.map((name) => {
      const lines = linesOf(parts, name);
      // A Makefile speaks for the whole repository, but a lone package's own script is the more usual way in.
      const isLoneScript = parts.length === 1 && all.includes('package.json') && lines.length === 1;
      const target = isLoneScript ? undefined : targets?.[name];
      return [name, joinCommands([...(target ? [target] : lines), ...linesOf(missed, name)], name === 'test')];
    }),
  );
}

const linesOf = (parts: readonly Part[], name: CommandName): string[] =>
  parts.flatMap(({ folder, commands: { [name]: line } }) => (line ? [inFolder(folder, line)] : []));

/** The package in which the user started Loki, with those of its commands that the repository's own may not reach. */
async function missedPackages(
  startFolder: string,
  files: readonly string[],
  sourcesOf: (folder: string) => Sources,
): Promise<Part[]> {
  const parts: Part[] = [];
  for (const [manifest, detector] of Object.entries(ECOSYSTEMS)) {
    const projects = foldersDownTo(startFolder).filter((folder) => files.includes(path.join(folder, manifest)));
    const outermost = projects[0];
    const folder = projects.at(-1);
    if (!outermost || !folder || foldersWith(manifest, files).includes(folder)) continue;
    const outer = sourcesOf(outermost);
    const isCovered = foldersWith(manifest, files).includes(outermost);
    // Cargo tests a whole workspace, and pytest collects from every folder below it.
    if (isCovered && manifest === 'Cargo.toml' && parseToml(await outer.read(manifest))?.workspace) continue;
    if (isCovered && manifest === 'pyproject.toml') continue;
    const isInNodeProject = isCovered && manifest === 'package.json';
    const ofMember = isInNodeProject ? await unreachedScripts(outer, path.relative(outermost, folder)) : null;
    const commands = ofMember ?? (await detector(sourcesOf(folder)));
    if (commands) parts.push({ folder, commands });
  }
  return parts;
}

/** The folders that may hold a project of one kind. An outer project speaks for those within it, except in Go. */
function foldersWith(manifest: string, files: readonly string[]): string[] {
  const folders = files
    .filter((file) => path.basename(file) === manifest && isProjectFile(file))
    .map((file) => path.dirname(file))
    .filter((folder) => folder.split('/').length <= MAX_PROJECT_DEPTH);
  const isInner = (folder: string): boolean =>
    folders.some((outer) => outer !== folder && (outer === '.' || folder.startsWith(`${outer}/`)));
  return folders.length === 0 ? ['.'] : folders.filter((folder) => manifest === 'go.mod' || !isInner(folder));
}
