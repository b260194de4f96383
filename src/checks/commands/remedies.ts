// A command may work for the user and fail in Loki's checkout. This reads its output and suggests the setting that helps.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { listSome, unique } from '../../core/text.ts';
import { isSubmodule } from '../../system/git/repo.ts';
import { submoduleOf } from '../../system/git/worktree.ts';
import { isWithin } from '../../system/sandbox/layout.ts';
import { PROJECTS } from '../../toolchains/index.ts';
import { type CommandResult, failureText } from '../../workspace/command-result.ts';
import type { CheckContext } from '../context.ts';
import { ignoredEntries, mentions } from './ignored-files.ts';

const GENERAL =
  'If it passes in your own checkout, give Loki what it lacks: `checks.env` for variables, ' +
  '`checks.copy` for ignored files, `commands.setup` for anything to install.';
const IN_SANDBOX = "Loki's docs/reference/sandbox.md says what else the sandbox keeps from it.";

/** Error codes are matched as whole words in capitals: "ModuleNotFoundError" holds the letters of ENOTFOUND. */
const NETWORK_CODE = /\b(ENETUNREACH|ECONNREFUSED|EAI_AGAIN|ENOTFOUND|UnknownHostException|NameResolutionError)\b/;
const NETWORK_WORDS =
  /fetch failed|network is unreachable|connection refused|failure in name resolution|(could not|couldn't) resolve (host|proxy)|dial tcp/i;
const NO_SOCKET = /connect ENOENT|dial unix|\/[\w.-]+\.sock\b|\.s\.PGSQL/;
const NO_WRITING = /\bEROFS\b|[Rr]ead-only file system/;
const NO_LOGIN = [
  /\b40[13]\b.{0,20}(Unauthorized|Forbidden)/,
  ...PROJECTS.flatMap(({ registries }) => registries?.refusal ?? []),
];
const MISSING_PACKAGE = PROJECTS.flatMap(({ missingPackage }) => missingPackage ?? []);
const MISSING_PROGRAM = /([\w.+-]+): (?:command )?not found$/gm;
const ABSOLUTE_PATH = /(?<![\w.])\/[^\s'"`:,;()[\]]+/g;

const namesIn = (text: string, pattern: RegExp): string[] =>
  unique([...text.matchAll(pattern)].map(([whole, name = whole]) => name));

export async function ifOnlyHere(context: CheckContext, ran: CommandResult, isSetup = false): Promise<string> {
  if (ran.excess) return 'If it really needs that much, raise the limit in loki.yaml.';
  const said = failureText(ran);
  const isConfined = context.workspace.sandbox.name !== null;
  const hints = [...(await missingThings(context, said)), ...(isConfined ? closedThings(context, said, isSetup) : [])];
  if (hints.length > 0) return hints.join(' ');
  return isConfined ? `${GENERAL} ${IN_SANDBOX}` : GENERAL;
}

/** Hints for what a clean checkout lacks, with or without a sandbox. */
async function missingThings(context: CheckContext, said: string): Promise<string[]> {
  const ignored = (await ignoredEntries(context)).filter((entry) => mentions(said, entry));
  const packages = unique(MISSING_PACKAGE.flatMap((pattern) => namesIn(said, pattern)));
  const programs = namesIn(said, MISSING_PROGRAM);
  const unfetched = await unfetchedSubmodules(context, said);
  return [
    ignored.length > 0 &&
      `It seems to need ${listSome(ignored)}, which git ignores: name that in \`checks.copy\`, or make it in \`commands.setup\`.`,
    unfetched.length > 0 &&
      `It seems to need the submodule ${listSome(unfetched)}: run \`git submodule update --init\`.`,
    packages.length > 0 &&
      `It cannot import ${listSome(packages)}: declare that as a dependency, or install it in \`commands.setup\`.`,
    programs.length > 0 && `It cannot find ${listSome(programs)}: install that, or declare it as a dependency.`,
  ].filter((hint) => hint !== false);
}

async function unfetchedSubmodules({ repo, trees }: CheckContext, said: string): Promise<string[]> {
  const named = [...(await repo.list(trees.head))].filter(([name, entry]) => isSubmodule(entry) && said.includes(name));
  const clones = await Promise.all(named.map(([name]) => submoduleOf(repo, name)));
  return named.flatMap(([name], at) => (clones[at] ? [] : name));
}

/** Hints for what the sandbox denies a command. Set-up always has the network. */
function closedThings({ request, repo, workspace }: CheckContext, said: string, isSetup: boolean): string[] {
  const isOffline = !isSetup && !request.project.checks.network;
  const isHidden = (file: string): boolean =>
    isWithin(file, os.homedir()) &&
    ![repo.root, workspace.cache, path.dirname(workspace.work)].some((folder) => isWithin(file, folder)) &&
    fs.existsSync(file);
  const complaints = said.split('\n').filter((line) => /ENOENT|no such file|not found|not exist/i.test(line));
  const hidden = namesIn(complaints.join('\n'), ABSOLUTE_PATH).filter(isHidden);
  return [
    isOffline &&
      (NETWORK_CODE.test(said) || NETWORK_WORDS.test(said)) &&
      'It seems to need the network or a server on this machine, which the sandbox shuts out: set `checks.network: true`.',
    NO_SOCKET.test(said) && "It seems to need a Unix socket: add the socket's folder to `checks.writable`.",
    NO_WRITING.test(said) && 'It seems to write outside its checkout: add that folder to `checks.writable`.',
    hidden.length > 0 &&
      `It seems to read ${listSome(hidden.map((file) => `~/${path.relative(os.homedir(), file)}`))}, which the sandbox hides: add that to \`checks.readable\`.`,
    isSetup &&
      NO_LOGIN.some((pattern) => pattern.test(said)) &&
      "A registry refused it. Loki's docs/reference/sandbox.md says which logins set-up gets.",
  ].filter((hint) => hint !== false);
}
