// The user's git filters need the user's keys and logins, so they run outside the sandbox. Git would take their scripts,
// their settings and the choice of their files from the worktree, which an agent wrote. Loki makes them take all of
// that from the user's own clone.
import path from 'node:path';

const LARGE_FILES = /^("[^"]*git-lfs"|\S*git[- ]lfs) [\w %-]+$/;

/** An empty or relative entry would find the filter's shell, or its libraries, in the worktree. */
const absoluteOnly = (folders?: string): string | undefined =>
  folders?.split(path.delimiter).filter(path.isAbsolute).join(path.delimiter);

export const filterEnvironment = (root: string): Record<string, string | undefined> => ({
  LOKI_ORIGINAL: root,
  PATH: absoluteOnly(process.env.PATH),
  LD_LIBRARY_PATH: absoluteOnly(process.env.LD_LIBRARY_PATH),
});

/**
 * Git LFS would download from the server that the worktree's `.lfsconfig` names. In an empty folder it reads that file
 * from the user's index. It cannot start in the user's checkout: it would take each file's size from there, and read only
 * the start of a file that has grown.
 */
const FOR_LARGE_FILES =
  'unset GIT_INDEX_FILE; export GIT_WORK_TREE="$GIT_DIR/lfs/loki-empty"; mkdir -p "$GIT_WORK_TREE" && cd "$GIT_WORK_TREE" || exit;';

/** Without the `unset`, `git rev-parse --show-toplevel` would lead a filter back to the worktree. */
const IN_CHECKOUT = 'cd "$LOKI_ORIGINAL" || exit; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY;';

/** Passes a file through unchanged, unless the user's checkout gives it this filter. Git puts its quoted name for %f. */
function onlyForOwnFiles(name: string): string {
  const ending = `: filter: ${name}`.replaceAll("'", `'\\''`).replaceAll('%', '%%');
  return `loki_filter=$(git check-attr filter -- %f) || exit; case $loki_filter in *'${ending}') ;; *) exec cat;; esac;`;
}

/** The name and the step of a setting such as `filter.lfs.clean`. Both are undefined for any other setting. */
const partsOf = (key: string): (string | undefined)[] => /^filter\.(.+)\.(\w+)$/.exec(key)?.slice(1) ?? [];

/** The names of the filters that the user has set up. */
export const filterNames = (settings: ReadonlyMap<string, string>): Set<string> =>
  new Set([...settings].flatMap(([key, command]) => (command && partsOf(key)[0]) || []));

/** Git's options that, with `filterEnvironment`, tie the filters to the user's checkout. */
export const filtersInCheckout = (settings: ReadonlyMap<string, string>): string[] =>
  [...settings].flatMap(([key, command]) => {
    const [name, step] = partsOf(key);
    if (!name || !command) return [];
    if (LARGE_FILES.test(command)) return ['-c', `${key}=${FOR_LARGE_FILES} ${command}`];
    // A `process` filter serves many files, and its command is told none of their names.
    return ['-c', `${key}=${IN_CHECKOUT} ${step === 'process' ? '' : onlyForOwnFiles(name)} ${command}`];
  });
