import path from 'node:path';
import { MACHINE_NEEDS } from '../toolchains/index.ts';
import type { Variables } from '../toolchains/project.ts';
import type { Environment } from '../toolchains/shared/runners/runner.ts';

const OF_TOOLCHAINS = MACHINE_NEEDS.flatMap(({ environment }) => environment ?? []);

/** What programs need to find themselves, their caches and their registries. No credential is among them. */
const PASSED = [
  /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LANGUAGE|LC_\w+|XDG_(CACHE|CONFIG|DATA)_HOME|(DY)?LD_LIBRARY_PATH)$/,
  /^((HTTPS?|NO|ALL)_PROXY|SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|GIT_SSL_CAINFO)$/i,
  ...OF_TOOLCHAINS.flatMap(({ passed = [] }) => passed),
];

/** With CI set, test runners neither watch for changes nor write snapshots. NO_COLOR would break the tests of coloured output. */
const FIXED: Variables = Object.assign({ CI: 'true' }, ...OF_TOOLCHAINS.map(({ fixed }) => fixed));

/** What an agent gets besides the environment of a project's commands. */
export const AGENT_VARIABLES: Variables = Object.assign(
  { NO_COLOR: '1' },
  ...OF_TOOLCHAINS.map(({ forAgents }) => forAgents),
);

const BIN_FOLDERS = OF_TOOLCHAINS.flatMap(({ binFolder }) => binFolder ?? []);
const DEPENDENCY_BIN_FOLDERS = OF_TOOLCHAINS.flatMap(({ dependencyBinFolder }) => dependencyBinFolder ?? []);

/** The environment of a project's commands: the passed and fixed variables, a private home's variables, and those of `checks.env`. */
export function checkEnvironment(root: string, wanted: readonly string[], home: Variables = {}): Environment {
  // Some tools read their variables in either case, so the user's upper-case one must not compete with the home's.
  const isPassed = (name: string): boolean => PASSED.some((pattern) => pattern.test(name)) && !home[name.toLowerCase()];
  const inherited = Object.entries(process.env).filter(([name]) => isPassed(name));
  // A package manager that starts Loki puts the user's installed packages on the PATH. A clean checkout must not get them.
  const isUsersTools = (folder: string): boolean =>
    folder.startsWith(`${root}/`) && DEPENDENCY_BIN_FOLDERS.some((name) => folder.endsWith(`/${name}`));
  const PATH = (process.env.PATH ?? '').split(path.delimiter).filter((folder) => !isUsersTools(folder));
  return {
    ...Object.fromEntries(inherited),
    ...FIXED,
    ...home,
    PATH: PATH.join(path.delimiter),
    ...variablesOf(wanted),
  };
}

interface CheckoutPaths {
  checkout: string;
  /** The user's own checkout. */
  original: string;
  /** The folders of the checkout whose programs go on the PATH, the innermost first. */
  projects: readonly string[];
}

/** Adds to `env` what makes toolchains use the code and the programs of one checkout. */
export function inCheckout(
  env: Environment,
  { checkout, original, projects }: CheckoutPaths,
  hasLogins: boolean,
): Environment {
  const inProjects = (names: readonly string[]): string[] =>
    projects.flatMap((project) => names.map((name) => path.join(checkout, project, name)));
  const ofDependencies = inProjects(DEPENDENCY_BIN_FOLDERS);
  const others = [...inProjects(BIN_FOLDERS), env.PATH];
  // A new dependency could bring its own package manager, which must not be the one that gets the logins.
  const folders = hasLogins ? [...others, ...ofDependencies] : [...ofDependencies, ...others];
  const added = OF_TOOLCHAINS.map(({ forCheckout }) => forCheckout?.(env, checkout, original));
  return Object.assign({}, env, ...added, { PATH: folders.join(path.delimiter), PWD: checkout });
}

/** Each entry is NAME=value, or a NAME of Loki's own environment. */
export const variablesOf = (entries: readonly string[] = []): Environment =>
  Object.fromEntries(
    entries.map((entry) => {
      const [name = '', ...value] = entry.split('=');
      return [name, value.length > 0 ? value.join('=') : process.env[name]];
    }),
  );
