// Reads what people have written for their agents: AGENTS.md, CLAUDE.md, rules, and the files that those import.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fromMarkdown } from 'mdast-util-from-markdown';
import * as z from 'zod';
import type { AgentConfig } from '../core/config/agent-config.ts';
import { isFile, isFolder } from '../system/files.ts';
import type { Repo } from '../system/git/repo.ts';
import { expandHome } from '../system/sandbox/user-folders.ts';
import { readText } from '../system/text-file.ts';
import { agentFolder } from './agent-folders.ts';
import { readCommitted } from './committed.ts';
import { commaList, problemWith, readFrontMatter } from './front-matter.ts';

export interface Instructions {
  file: string;
  text: string;
  /** The folders or globs that it is for. Empty if it is for all work. */
  paths: string[];
}

/** The files of one commit, or those on the user's disk. */
interface Source {
  /** The file that `@target` names in the file `from`, or null if there is none. */
  find(target: string, from: string): string | null;
  read(file: string): string | Promise<string>;
}

const NAMED = /^(?:(.*?)\/)?(?:AGENTS(?:\.override)?|(?:\.claude\/)?CLAUDE(?:\.local)?)\.md$/;
const RULE = /^(?:(.*?)\/)?\.claude\/rules\/.+\.md$/;
const OF_OTHERS = /(^|\/)(node_modules|vendor|third_party|fixtures|testdata)\//;
/** Claude Code follows this many imports in a row. */
const MAX_IMPORT_DEPTH = 5;

const ruleFields = z.object({ paths: commaList.default([]) });

/** The base commit's instructions, outermost first. An import cannot leave the commit, as the project is not trusted. */
export async function projectInstructions(
  repo: Repo,
  commit: string,
  warn: (text: string) => void,
): Promise<Instructions[]> {
  const listing = await repo.list(commit);
  const folderOf = (file: string): string =>
    (RULE.exec(file) ?? NAMED.exec(file))?.[1]?.replace(/(^|\/)\.claude$/, '') ?? '';
  const files = [...listing.keys()]
    .filter((file) => (NAMED.test(file) || RULE.test(file)) && !OF_OTHERS.test(`${folderOf(file)}/`))
    .map((file) => ({ file, folder: folderOf(file) }))
    .sort((a, b) => a.folder.length - b.folder.length || Number(RULE.test(a.file)) - Number(RULE.test(b.file)));
  const source: Source = {
    find: (target, from) =>
      [path.posix.join(path.posix.dirname(from), target)].find((file) => listing.has(file)) ?? null,
    read: (file) => readCommitted(repo, commit, file),
  };
  return readAll(files, source, warn);
}

/** The files that the user wrote for this agent, and that its own program would read. They may not exist. */
async function filesFor(agent: AgentConfig, repo: Repo, commit: string): Promise<string[]> {
  const folder = agentFolder(agent);
  if (!folder) return [];
  if (agent.type === 'opencode') return [path.join(folder, 'AGENTS.md')];
  if (agent.type === 'codex')
    return [['AGENTS.override.md', 'AGENTS.md'].map((name) => path.join(folder, name)).find(isFile) ?? ''];
  if (agent.type !== 'claude') return [];

  const rules = path.join(folder, 'rules');
  const ruleFiles = isFolder(rules) ? fs.readdirSync(rules, { recursive: true, encoding: 'utf8' }).sort() : [];
  const local = 'CLAUDE.local.md';
  const isTracked =
    (await repo.list(commit)).has(local) ||
    !isFile(path.join(repo.root, local)) ||
    (await repo.git(['ls-files', '--', local]));
  return [
    path.join(folder, 'CLAUDE.md'),
    ...ruleFiles.filter((name) => name.endsWith('.md')).map((name) => path.join(rules, name)),
    ...(isTracked ? [] : [path.join(repo.root, local)]),
  ];
}

/**
 * What the user wrote for the `readers`: their instructions for every project, and those for this one that git does not
 * track. A prompt gets only its own agent's, as the user chose to show those to that agent's provider alone.
 */
export async function userInstructions(
  repo: Repo,
  commit: string,
  warn: (text: string) => void,
  readers: readonly AgentConfig[],
): Promise<Instructions[]> {
  const files = (await Promise.all(readers.map((agent) => filesFor(agent, repo, commit)))).flat();
  const source: Source = {
    find: (target, from) => [path.resolve(path.dirname(from), expandHome(target))].find(isFile) ?? null,
    read: (file) => readText(file, 'it'),
  };
  const found = await readAll(
    files.filter(isFile).map((file) => ({ file, folder: '' })),
    source,
    warn,
  );
  return found.map((one) => ({ ...one, file: one.file.replace(`${os.homedir()}/`, '~/') }));
}

async function readAll(
  files: readonly { file: string; folder: string }[],
  source: Source,
  warn: (text: string) => void,
): Promise<Instructions[]> {
  const found: Instructions[] = [];
  const add = async (file: string, folder: string, inherited: string[] | null, depth: number): Promise<void> => {
    try {
      const whole = await source.read(file);
      const isRule = !inherited && /(^|\/)rules\//.test(file) && !NAMED.test(file);
      const { fields, body } = isRule
        ? readFrontMatter(whole, ruleFields)
        : { fields: { paths: [] }, body: whole.trim() };
      const own = fields.paths.map((glob) => path.posix.join(folder, glob));
      const paths = inherited ?? (own.length > 0 || !folder ? own : [folder]);
      // CLAUDE.md is often a link to AGENTS.md, a copy of it, or an import of it.
      const isKnown = found.some(
        (other) => other.text === body && (other.paths.length === 0 || `${other.paths}` === `${paths}`),
      );
      if (!body || isKnown) return;
      found.push({ file, text: body, paths });
      const imported =
        depth < MAX_IMPORT_DEPTH ? importsIn(body).flatMap((target) => source.find(target, file) ?? []) : [];
      for (const other of imported) await add(other, folder, paths, depth + 1);
    } catch (error) {
      warn(problemWith(file, error));
    }
  };
  for (const { file, folder } of files) await add(file, folder, null, 0);
  return found;
}

interface MarkdownNode {
  type: string;
  position?: { start: { offset?: number | undefined }; end: { offset?: number | undefined } } | undefined;
  children?: MarkdownNode[];
}

/** Each `@path` outside code and comments. A sentence may end right after it. */
function importsIn(text: string): string[] {
  if (!text.includes('@')) return [];
  const isInCode = ({ type, position, children = [] }: MarkdownNode, at: number): boolean =>
    ['code', 'inlineCode', 'html'].includes(type)
      ? (position?.start.offset ?? 0) <= at && at < (position?.end.offset ?? 0)
      : children.some((child) => isInCode(child, at));
  const tree = fromMarkdown(text);
  return [...text.matchAll(/(?<![^\s(*])@((?:\\ |\S)+)/g)]
    .filter(({ index }) => !isInCode(tree, index))
    .map(([, target = '']) => target.replaceAll('\\ ', ' ').replace(/#.*|[.,;:!?)*]+$/, ''));
}
