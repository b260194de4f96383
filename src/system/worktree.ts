import fs from 'node:fs';
import path from 'node:path';
import { listFolder, readIfExists, removeFolder, writeFile } from './files.ts';
import { fields, git } from './git.ts';
import { filterEnvironment, filtersInCheckout } from './git-filters.ts';
import { PRIVATE_INDEX, Repo } from './repo.ts';
import { detour } from './within.ts';

/** Never part of a commit, even in a project that has no .gitignore yet. */
const LITTER = ['node_modules', '__pycache__/', '.pytest_cache/', '.venv/', '.DS_Store', '/.loki/'];
const WITHOUT_LITTER = LITTER.map((pattern) => `--exclude=${pattern}`);

/** git waits for ever on a named pipe in the place of a .gitignore. */
const GIT_LIMIT_MS = 20 * 60_000;

const tagsOf = new WeakMap<Repo, Promise<string>>();
const filtersOf = new WeakMap<Repo, Promise<string[]>>();

/**
 * A checkout outside the user's. Its `.git` is a repository of its own that borrows the user's objects,
 * so whatever runs in it cannot change their branches, stash, hooks or settings, as it could in a linked
 * worktree. Loki itself never reads that `.git`: it keeps its own index beside the folder.
 */
export class Worktree {
  constructor(
    private readonly repo: Repo,
    readonly folder: string,
  ) {}

  /** `tree` is what the files are; `commit` is what `git log` shows there. */
  static async create(repo: Repo, folder: string, commit: string, tree = commit): Promise<Worktree> {
    const worktree = new Worktree(repo, folder);
    await worktree.remove();
    fs.mkdirSync(path.join(folder, '.git', 'refs'), { recursive: true });
    await worktree.git(['read-tree', '--reset', '-u', '--no-recurse-submodules', tree]);
    await worktree.furnish(commit);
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

  /** Stores the files as they are now, and returns their tree. */
  async snapshot(isLeftOut: (file: string) => boolean = () => false): Promise<string> {
    const dirty = (await this.dirty()).filter((file) => !isLeftOut(file));
    const nested = dirty.filter((file) => file.endsWith('/'));
    if (nested.length > 0) {
      // Project generators run `git init`, and git would then store a link in place of the files.
      for (const folder of nested) await removeFolder(path.join(this.folder, folder, '.git'));
      return this.snapshot(isLeftOut);
    }
    const isGone = (file: string): boolean => !this.holdsFile(file);
    const update = async (flags: string[], files: string[]): Promise<void> => {
      if (files.length > 0) await this.git(['update-index', '-z', ...flags, '--stdin'], `${files.join('\0')}\0`);
    };
    await update(['--force-remove'], dirty.filter(isGone));
    await update(
      ['--add', '--replace'],
      dirty.filter((file) => !isGone(file)),
    );
    return this.git(['write-tree']);
  }

  /** What is here and could not go into `tree`, its snapshot. `ignored` holds folders as one entry each. */
  async unkept(tree: string): Promise<{ ignored: string[]; impossible: string[] }> {
    const how = ['ls-files', '-z', '--others', '--directory', '--no-empty-directory'];
    const left = fields(await this.git([...how, ...WITHOUT_LITTER]));
    const impossible = left.filter((file) => file.includes('\uFFFD'));
    for (const [name, inner, id] of await this.submodules(tree)) {
      if (detour(this.folder, name) || listFolder(path.join(this.folder, name)).length === 0) continue;
      const worktree = new Worktree(inner, path.join(this.folder, name));
      fs.rmSync(worktree.index, { force: true });
      await worktree.git(['read-tree', id]);
      impossible.push(...(await worktree.dirty()).map((file) => `${name}/${file}`));
      fs.rmSync(worktree.index);
    }
    return { ignored: left.filter((file) => !impossible.includes(file)), impossible };
  }

  async remove(): Promise<void> {
    fs.rmSync(this.index, { force: true });
    await removeFolder(this.folder);
  }

  get exists(): boolean {
    return fs.existsSync(this.index) && fs.existsSync(this.folder);
  }

  private get index(): string {
    return `${this.folder}.index`;
  }

  /** False if the file was deleted, became a folder, or now lies behind a link. A submodule counts as a file. */
  private holdsFile(file: string): boolean {
    const parts = file.split('/');
    return parts.every((_, index) => {
      const place = path.join(this.folder, ...parts.slice(0, index + 1));
      const stat = fs.lstatSync(place, { throwIfNoEntry: false });
      if (index < parts.length - 1) return stat?.isDirectory();
      return stat?.isFile() || stat?.isSymbolicLink() || (stat && fs.existsSync(path.join(place, '.git')));
    });
  }

  private async git(args: string[], input?: string): Promise<string> {
    const { repo, folder, index } = this;
    const filters = filtersOf.get(repo) ?? filtersInCheckout(repo.root);
    filtersOf.set(repo, filters);
    const env = { ...filterEnvironment(repo.root), GIT_DIR: repo.gitDir, GIT_WORK_TREE: folder, GIT_INDEX_FILE: index };
    return git(folder, [...PRIVATE_INDEX, ...(await filters), ...args], { env, input, timeoutMs: GIT_LIMIT_MS });
  }

  private async furnish(commit: string): Promise<void> {
    const { repo } = this;
    const write = (file: string, content: string | Buffer): void =>
      writeFile(path.join(this.folder, '.git', file), content);
    const format = commit.length === 64 ? 'repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n' : '';
    write('config', `[core]\nbare = false\n${format}`);
    write('HEAD', `${commit}\n`);
    write('index', fs.readFileSync(this.index));
    write('info/exclude', `${LITTER.join('\n')}\n`);
    write('objects/info/alternates', `${path.join(repo.gitDir, 'objects')}\n`);
    const shallow = readIfExists(path.join(repo.gitDir, 'shallow'));
    if (shallow) write('shallow', shallow);
    // Builds that take their version from `git describe` need the tags.
    const tags = tagsOf.get(repo) ?? repo.git(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags']);
    tagsOf.set(repo, tags);
    if (await tags) write('packed-refs', `${await tags}\n`);
  }

  private async addSubmodules(tree: string): Promise<void> {
    for (const [name, inner, id] of await this.submodules(tree))
      fs.rmSync((await Worktree.create(inner, path.join(this.folder, name), id)).index);
  }

  /** Those that the user's checkout has fetched. The others stay empty, as they are there. */
  private async submodules(tree: string): Promise<[name: string, repo: Repo, commit: string][]> {
    if (!fs.existsSync(path.join(this.folder, '.gitmodules'))) return [];
    const found: [string, Repo, string][] = [];
    for (const [name, { mode, id }] of await this.repo.list(tree)) {
      const source = path.join(this.repo.root, name);
      const inner = mode === '160000' && fs.existsSync(path.join(source, '.git')) ? await Repo.find(source) : null;
      if (inner && (await inner.resolve(id))) found.push([name, inner, id]);
    }
    return found;
  }
}
