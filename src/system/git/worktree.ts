import fs from 'node:fs';
import path from 'node:path';
import { removeFolder } from '../files.ts';
import { writeGitFolder } from './checkout-git-folder.ts';
import { fileSystemSettings } from './file-system.ts';
import { filterEnvironment, filtersInCheckout } from './filters.ts';
import { fields, git } from './git.ts';
import { LITTER } from './litter.ts';
import { isSubmodule, PRIVATE_INDEX, Repo } from './repo.ts';
import { userSettings } from './user-settings.ts';

export const WITHOUT_LITTER = LITTER.map((pattern) => `--exclude=${pattern}`);

/** git would wait for ever if a .gitignore were a named pipe. */
const GIT_LIMIT_MS = 20 * 60_000;

type Variables = Record<string, string>;

/**
 * A checkout outside the user's. Its `.git` is a repository of its own that borrows the user's objects,
 * so whatever runs in it cannot change their branches, stash, hooks or settings, as it could in a linked
 * worktree. Loki never runs git with that `.git`: it keeps its own index beside the folder.
 */
export class Worktree {
  /** `variables` are given to each of its git commands. */
  constructor(
    readonly repo: Repo,
    readonly folder: string,
    private readonly variables: Variables = {},
  ) {}

  /** `tree` is what the files are; `commit` is what `git log` shows there. */
  static async create(repo: Repo, folder: string, commit: string, tree = commit): Promise<Worktree> {
    const worktree = new Worktree(repo, folder);
    await worktree.remove();
    fs.mkdirSync(path.join(folder, '.git', 'refs'), { recursive: true });
    await worktree.git(['read-tree', '--reset', '-u', '--no-recurse-submodules', tree]);
    await writeGitFolder(repo, folder, commit, worktree.index);
    await worktree.addSubmodules(tree);
    return worktree;
  }

  /** The files that git would report as new or changed. A nested repository ends in a slash. */
  async dirty(): Promise<string[]> {
    const ignoring = ['--exclude-standard', ...WITHOUT_LITTER];
    return [...new Set(fields(await this.git(['ls-files', '-z', '--others', '--modified', ...ignoring])))];
  }

  /** Everything that is not in the commit, ignored or not. A wholly new folder is one entry that ends in a slash. */
  async untracked(): Promise<string[]> {
    return fields(await this.git(['ls-files', '-z', '--others', '--directory']));
  }

  /** Lets `work` stage files, and leaves this worktree's own index as it is. */
  async withCopyOfIndex<T>(work: (copy: Worktree) => Promise<T>): Promise<T> {
    const index = `${this.index}.copy`;
    // A git process that died with the machine leaves its lock behind.
    fs.rmSync(`${index}.lock`, { force: true });
    fs.copyFileSync(this.index, index);
    // Keep the index's modification time. git uses it to detect files that changed just after the index was written.
    const { atime, mtimeMs } = fs.statSync(this.index);
    fs.utimesSync(index, atime, Math.floor(mtimeMs) / 1000);
    try {
      return await work(new Worktree(this.repo, this.folder, { ...this.variables, GIT_INDEX_FILE: index }));
    } finally {
      fs.rmSync(index);
    }
  }

  async remove(): Promise<void> {
    fs.rmSync(this.index, { force: true });
    await removeFolder(this.folder);
  }

  get exists(): boolean {
    return fs.existsSync(this.index) && fs.existsSync(this.folder);
  }

  /** The file of Loki's own index. */
  get index(): string {
    return this.variables.GIT_INDEX_FILE ?? `${this.folder}.index`;
  }

  /** Runs git on these files, with the user's repository and Loki's own index. */
  async git(args: readonly string[], input?: string, variables: Variables = {}): Promise<string> {
    const { repo, folder, index } = this;
    // If git ignored letter case, it would not see a rename that changes nothing else.
    const settings = [...fileSystemSettings(folder), ['core.ignorecase', 'false']];
    const options = [
      ...PRIVATE_INDEX,
      ...settings.flatMap((setting) => ['-c', setting.join('=')]),
      ...filtersInCheckout(await userSettings(repo)),
    ];
    const locations = { GIT_DIR: repo.gitDir, GIT_WORK_TREE: folder, GIT_INDEX_FILE: index };
    const env = { ...filterEnvironment(repo.root), ...locations, ...this.variables, ...variables };
    return git(folder, [...options, ...args], { env, input, timeoutMs: GIT_LIMIT_MS });
  }

  /** Checks out the submodules that the user has fetched. The others stay empty, as in the user's checkout. */
  private async addSubmodules(tree: string): Promise<void> {
    if (!fs.existsSync(path.join(this.folder, '.gitmodules'))) return;
    for (const [name, entry] of await this.repo.list(tree)) {
      const inner = isSubmodule(entry) ? await submoduleOf(this.repo, name) : null;
      if (inner && (await inner.resolve(entry.id)))
        fs.rmSync((await Worktree.create(inner, path.join(this.folder, name), entry.id)).index);
    }
  }
}

/** The repository of a submodule in the user's checkout, or null if they have not fetched it. */
export async function submoduleOf(repo: Repo, name: string): Promise<Repo | null> {
  const source = path.join(repo.root, name);
  return fs.existsSync(path.join(source, '.git')) ? Repo.find(source) : null;
}
