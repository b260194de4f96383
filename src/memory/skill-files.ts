// Finds skills in the folders where agent programs keep them, and reads the files that come with one.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { AgentConfig } from '../core/config/agent-config.ts';
import { isFile, listFolder } from '../system/files.ts';
import { isSubmodule, type Listing, type Repo } from '../system/git/repo.ts';
import { agentFolder } from './agent-folders.ts';

export const SKILLS_FOLDER = 'loki/skills';

/** Of two skills with one name, the one in the later folder is used. */
const IN_PROJECT = ['.github', '.cline', '.opencode', '.codex', '.agents', '.claude'].map((name) => `${name}/skills`);

const MAX_FILE_BYTES = 2 << 20;
const MAX_FILES = 200;

export interface SkillPlace {
  name: string;
  /** Its SKILL.md: a path in the commit for a project's skill, and a full path for any other. */
  file: string;
  origin: 'loki' | 'user' | 'project';
}

export const skillsIn = (folder: string, origin: SkillPlace['origin']): SkillPlace[] =>
  listFolder(folder)
    .map((name) => ({ name, origin, file: path.join(folder, name, 'SKILL.md') }))
    .filter(({ name, file }) => !name.startsWith('.') && isFile(file));

/** The skills that the user keeps for these agents. Those in `~/.agents` are meant for every agent. */
export function userSkills(readers: readonly AgentConfig[]): SkillPlace[] {
  if (readers.length === 0) return [];
  const folders = new Set([
    path.join(os.homedir(), '.agents'),
    ...readers.flatMap((agent) => agentFolder(agent) ?? []),
  ]);
  return [...folders].flatMap((folder) => skillsIn(path.join(folder, 'skills'), 'user'));
}

export const projectSkills = (listing: Listing): SkillPlace[] =>
  [...IN_PROJECT, SKILLS_FOLDER].flatMap((folder) =>
    [...listing.keys()].flatMap((file): SkillPlace[] => {
      const [name = '', ...rest] = file.startsWith(`${folder}/`) ? file.slice(folder.length + 1).split('/') : [];
      return rest.join('/').toLowerCase() === 'skill.md' ? [{ name, file, origin: 'project' }] : [];
    }),
  );

interface SkillFile {
  /** Its path in the skill's folder. */
  name: string;
  content: Buffer;
  isProgram: boolean;
}

const INSTALLED = /(^|\/)(node_modules|__pycache__|venv|site-packages)(\/|$)/;
const MAY_HOLD_A_LOGIN =
  /(^|\/)\.|\.(pem|key|p12|env)$|(credential|secret|token|cookie|auth|session|state|config|setting)[^/]*(\/|\.(json|ya?ml|toml|ini|txt|db|sqlite|pickle)$)/i;

const isWanted = (name: string): boolean => !INSTALLED.test(name) && !MAY_HOLD_A_LOGIN.test(name);

/** A skill's own files. Very large ones are left out, and so are those of the user's that may hold a login. */
export async function filesOfSkill(
  { file, origin, source }: SkillPlace & { source: string },
  { repo, commit }: { repo: Repo; commit: string },
): Promise<SkillFile[]> {
  const folder = path.dirname(file);
  const others = origin === 'project' ? await committedFiles(repo, commit, folder) : filesOnDisk(folder);
  const main = { name: 'SKILL.md', content: Buffer.from(source), isProgram: false };
  return [
    main,
    ...others.filter(({ name, content }) => name !== path.basename(file) && content.length <= MAX_FILE_BYTES),
  ];
}

async function committedFiles(repo: Repo, commit: string, folder: string): Promise<SkillFile[]> {
  const entries = [...(await repo.list(commit))]
    .filter(([file, entry]) => file.startsWith(`${folder}/`) && !isSubmodule(entry) && entry.mode.startsWith('100'))
    .map(([file, entry]) => ({ name: file.slice(folder.length + 1), ...entry }))
    .filter(({ name }) => !INSTALLED.test(name))
    .slice(0, MAX_FILES);
  const files: SkillFile[] = [];
  for (const { name, id, mode } of entries)
    files.push({ name, content: await repo.blob(id), isProgram: mode === '100755' });
  return files;
}

/** A link to a file is followed, as dotfile managers make those. A link to a folder is not. */
function filesOnDisk(folder: string): SkillFile[] {
  const namesBelow = (below: string): string[] =>
    fs.readdirSync(path.join(folder, below), { withFileTypes: true }).flatMap((entry) => {
      const name = path.join(below, entry.name);
      if (entry.isDirectory()) return isWanted(`${name}/`) ? namesBelow(name) : [];
      return isWanted(name) && isFile(path.join(folder, name)) ? name : [];
    });
  return namesBelow('')
    .slice(0, MAX_FILES)
    .flatMap((name) => {
      const { size, mode } = fs.statSync(path.join(folder, name));
      const isProgram = (mode & 0o100) !== 0;
      return size > MAX_FILE_BYTES ? [] : { name, content: fs.readFileSync(path.join(folder, name)), isProgram };
    });
}
