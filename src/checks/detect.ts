import path from 'node:path';
import { COMMAND_NAMES, type Commands } from '../core/config.ts';
import { isTestFile } from '../core/file-roles.ts';
import type { Listing, Repo } from '../system/repo.ts';
import { cargo, go } from './ecosystems/compiled.ts';
import type { Detector, Sources } from './ecosystems/ecosystem.ts';
import { make } from './ecosystems/make.ts';
import { node } from './ecosystems/node.ts';
import { python } from './ecosystems/python.ts';
import { inFolder, joinCommands } from './shell.ts';

const ECOSYSTEMS: Record<string, Detector> = {
  'package.json': node,
  'pyproject.toml': python,
  'go.mod': go,
  'Cargo.toml': cargo,
};
const NO_PROJECT =
  /(^|\/)(\.[^/]+|examples?|samples?|docs?|fixtures|templates?|vendor|third_party|node_modules|bench\w*)\//;
const DEEPEST_PROJECT = 2;

/** It is no part of an example, a template, a fixture or the like. */
export const isProjectFile = (file: string): boolean => !NO_PROJECT.test(file) && !isTestFile(file);

const detected = new WeakMap<Listing, Promise<Commands>>();

/** The commands that the files of a commit or a tree imply. */
export async function detectCommands(repo: Repo, tree: string): Promise<Commands> {
  const listing = await repo.list(tree);
  const commands = detected.get(listing) ?? detect(repo, tree, [...listing.keys()]);
  detected.set(listing, commands);
  return commands;
}

async function detect(repo: Repo, tree: string, all: string[]): Promise<Commands> {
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
  const parts: { folder: string; commands: Commands }[] = [];
  for (const [manifest, detector] of Object.entries(ECOSYSTEMS)) {
    for (const folder of foldersWith(manifest, all)) {
      const commands = await detector(sourcesOf(folder));
      if (commands) parts.push({ folder, commands });
    }
  }
  const targets = await make(sourcesOf('.'));
  return Object.fromEntries(
    COMMAND_NAMES.map((name) => {
      const lines = parts.flatMap(({ folder, commands: { [name]: line } }) => (line ? [inFolder(folder, line)] : []));
      // A Makefile speaks for the whole repository, but a lone package's own script is the more usual way in.
      const isLoneScript = parts.length === 1 && all.includes('package.json') && lines.length === 1;
      return [name, (isLoneScript ? undefined : targets?.[name]) ?? joinCommands(lines, name === 'test')];
    }),
  );
}

/** The folders that may hold a project of one kind. An outer project speaks for those within it, except in Go. */
function foldersWith(manifest: string, files: readonly string[]): string[] {
  const folders = files
    .filter((file) => path.basename(file) === manifest && isProjectFile(file))
    .map((file) => path.dirname(file))
    .filter((folder) => folder.split('/').length <= DEEPEST_PROJECT);
  const isInner = (folder: string): boolean =>
    folders.some((outer) => outer !== folder && (outer === '.' || folder.startsWith(`${outer}/`)));
  return folders.length === 0 ? ['.'] : folders.filter((folder) => manifest === 'go.mod' || !isInner(folder));
}
