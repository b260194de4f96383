// Git starts the user's filters in the worktree, where `./clean.sh` or `python -m nbstripout` would run an agent's
// code outside the sandbox.
import path from 'node:path';

/** Git LFS runs no code from the worktree, and must run inside it, so its filters are left as they are. */
const LARGE_FILES = /^git[- ]lfs [\w %-]+$/;

/** An empty or relative entry would find the filter's shell, or its libraries, in the worktree. */
const absoluteOnly = (folders?: string): string | undefined =>
  folders?.split(path.delimiter).filter(path.isAbsolute).join(path.delimiter);

export const filterEnvironment = (root: string): Record<string, string | undefined> => ({
  LOKI_ORIGINAL: root,
  PATH: absoluteOnly(process.env.PATH),
  LD_LIBRARY_PATH: absoluteOnly(process.env.LD_LIBRARY_PATH),
});

/** Git's options that, with `filterEnvironment`, start the filters in the user's checkout. */
export const filtersInCheckout = (settings: ReadonlyMap<string, string>): string[] =>
  [...settings].flatMap(([key, command]) =>
    key.startsWith('filter.') && command && !LARGE_FILES.test(command)
      ? ['-c', `${key}=cd "$LOKI_ORIGINAL" || exit; ${command}`]
      : [],
  );
