import { fields, tryGit } from './git.ts';

/** Runs nothing from the files around it, and needs to be among them. */
const LARGE_FILES = /^git[- ]lfs [\w %-]+$/;

/**
 * Git starts the user's filters in the worktree, where `./clean.sh` or `python -m nbstripout` would run an agent's
 * code outside the sandbox. These options start them in the folder that $LOKI_CHECKOUT names.
 */
export async function filtersInCheckout(root: string): Promise<string[]> {
  const query = ['config', '-z', '--get-regexp', '^filter\\..*\\.(clean|smudge|process)$'];
  const { code, stdout, stderr } = await tryGit(root, query);
  if (code !== 0 && code !== 1) throw new Error(`git config failed: ${stderr.trim()}`);
  const commands = new Map(
    fields(stdout.toString()).map((entry) => {
      const [key = '', ...lines] = entry.split('\n');
      return [key, lines.join('\n')];
    }),
  );
  return [...commands].flatMap(([key, command]) =>
    command && !LARGE_FILES.test(command) ? ['-c', `${key}=cd "$LOKI_CHECKOUT" || exit; ${command}`] : [],
  );
}
