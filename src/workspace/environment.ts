import path from 'node:path';

/** What toolchains need to find themselves, their caches and their registries. No credential is among them. */
const PASSED = [
  /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LANGUAGE|LC_\w+|XDG_(CACHE|CONFIG|DATA)_HOME|(DY)?LD_LIBRARY_PATH)$/,
  /^((HTTPS?|NO|ALL)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|\w+_CA_BUNDLE|GIT_SSL_CAINFO)$/i,
  /^npm_config_(registry|cache|offline|prefer_offline|userconfig|cafile|nodedir|update_notifier)$/i,
  /^(NVM_DIR|VOLTA_HOME|PNPM_HOME|BUN_INSTALL|COREPACK_(HOME|NPM_REGISTRY|ENABLE_\w+)|(ASDF|MISE)_(DATA_)?DIR)$/,
  // Not VIRTUAL_ENV or CONDA_PREFIX: Poetry would install the checkout into the environment that they name.
  /^(PYENV_(ROOT|VERSION)|PIP_(CERT|FIND_LINKS)|UV_(CACHE_DIR|OFFLINE)|JAVA_HOME|SDKROOT|DEVELOPER_DIR|CC|CXX)$/,
  /^(GO(ROOT|PATH|CACHE|MODCACHE|PROXY|PRIVATE|FLAGS|TOOLCHAIN)|CARGO_HOME|RUSTUP_(HOME|TOOLCHAIN|AUTO_INSTALL))$/,
];

const FIXED = {
  // Runners then neither watch nor write snapshots.
  CI: 'true',
  NO_COLOR: '1',
  npm_config_update_notifier: 'false',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  POETRY_VIRTUALENVS_IN_PROJECT: 'true',
};

/** The environment of a project's commands: the list above, a private home's variables, and those of `checks.env`. */
export function checkEnvironment(
  root: string,
  wanted: readonly string[],
  home: Record<string, string> = {},
): Record<string, string | undefined> {
  // npm reads its variables in either case.
  const isPassed = (name: string): boolean => PASSED.some((pattern) => pattern.test(name)) && !home[name.toLowerCase()];
  const inherited = Object.entries(process.env).filter(([name]) => isPassed(name));
  // Started by `npm run` or npx, Loki would otherwise lend the user's installed tools to a clean checkout.
  const isUsersTools = (folder: string): boolean =>
    folder.startsWith(`${root}/`) && folder.endsWith('/node_modules/.bin');
  const PATH = (process.env.PATH ?? '').split(path.delimiter).filter((folder) => !isUsersTools(folder));
  return {
    ...Object.fromEntries(inherited),
    ...FIXED,
    ...home,
    PATH: PATH.join(path.delimiter),
    ...variablesOf(wanted),
  };
}

/** Each entry is NAME=value, or a NAME of Loki's own environment. */
export const variablesOf = (entries: readonly string[] = []): Record<string, string | undefined> =>
  Object.fromEntries(
    entries.map((entry) => {
      const [name = '', ...value] = entry.split('=');
      return [name, value.length > 0 ? value.join('=') : process.env[name]];
    }),
  );
