// A commit can point a submodule at another of its commits. It cannot hold edits to the submodule's files.
import fs from 'node:fs';
import path from 'node:path';
import { listSome } from '../../../core/text.ts';
import { listFolder, removeFolder } from '../../../system/files.ts';
import { isSubmodule, type Listing, type Repo } from '../../../system/git/repo.ts';
import { submoduleOf, Worktree } from '../../../system/git/worktree.ts';
import { objectStores } from '../../../system/sandbox/repository.ts';
import { findUnsafeSegment, readWithin } from '../../../system/within.ts';
import type { Search } from '../../../workspace/secrets/find.ts';
import { changedFiles, statWithin } from './changed-files.ts';
import { findNoise } from './noise.ts';
import { type StageResult, stageFiles } from './stage.ts';
import { nothingStaged, parseIndex } from './staged.ts';

interface Options {
  /** What the worktree's commit holds. */
  tracked: Listing;
  search: Search;
  patch: { file: string; name: string };
  isForeign: (file: string) => boolean;
}

/** A submodule's folder in the agent's worktree. */
interface Submodule {
  /** From the top of the worktree. */
  name: string;
  commit: string;
  /** Its clone in the user's checkout, if they have fetched it. */
  clone: Repo | null;
}

/**
 * Keeps a submodule's move to a commit that the user has. Any other change is refused, and edits are saved as a patch.
 */
export async function settleSubmodules(worktree: Worktree, options: Options): Promise<StageResult> {
  const stored: StageResult = { refusals: [], secrets: [] };
  const patchFile = `${worktree.index}.patch`;
  const submodules = [...options.tracked].filter(([, entry]) => isSubmodule(entry));
  if (submodules.length === 0) return stored;
  fs.writeFileSync(patchFile, '');
  const edited: string[] = [];
  for (const [name, { id }] of submodules) {
    if (!statWithin(worktree.folder, name)?.isDirectory()) continue;
    const clone = await submoduleOf(worktree.repo, name);
    const now = await commitInIndex(worktree, name);
    if (now === null) continue;
    const isKept = now === id || (await isPublished(clone, now));
    if (!isKept) {
      await worktree.git(['update-index', '--add', '--cacheinfo', `160000,${id},${name}`]);
      stored.refusals.push(
        `The submodule ${name} is at commit ${now.slice(0, 12)}, which your clone of it lacks, so the branch cannot point there.`,
      );
    }
    edited.push(...(await saveEdits(worktree, { name, commit: isKept ? now : id, clone }, options, stored)));
  }
  if (edited.length > 0) {
    fs.mkdirSync(path.dirname(options.patch.file), { recursive: true });
    fs.copyFileSync(patchFile, options.patch.file);
    stored.refusals.push(
      `The branch cannot hold edits in a submodule: ${listSome(edited)}. They are saved in ${options.patch.name}, for \`git apply\`. Do the task without them, or have a person commit them in the submodule first.`,
    );
  }
  fs.rmSync(patchFile);
  return stored;
}

async function commitInIndex(worktree: Worktree, name: string): Promise<string | null> {
  return parseIndex(await worktree.git(['ls-files', '-z', '--stage', '--', `:(literal)${name}`])).get(name)?.id ?? null;
}

async function isPublished(clone: Repo | null, commit: string): Promise<boolean> {
  if (!clone || !(await clone.resolve(commit))) return false;
  return (await clone.git(['for-each-ref', '--count=1', '--contains', commit])) !== '';
}

/** Adds the submodule's edits to the patch, and returns their files. The user's repositories get none of the objects. */
async function saveEdits(
  top: Worktree,
  { name, commit, clone }: Submodule,
  options: Options,
  stored: StageResult,
): Promise<string[]> {
  const folder = path.join(top.folder, name);
  if (!statWithin(top.folder, name)?.isDirectory() || listFolder(folder).length === 0) return [];
  const scratch = fs.mkdtempSync(`${top.index}.submodule-`);
  try {
    const stores = [...(clone ? objectStores(clone.root, clone.gitDir) : []), ...agentsObjects(top.folder, name)];
    fs.mkdirSync(path.join(scratch, 'objects', 'info'), { recursive: true });
    fs.writeFileSync(path.join(scratch, 'objects', 'info', 'alternates'), `${stores.join('\n')}\n`);
    const inner = new Worktree(clone ?? top.repo, folder, {
      GIT_INDEX_FILE: path.join(scratch, 'index'),
      GIT_OBJECT_DIRECTORY: path.join(scratch, 'objects'),
    });
    // Where nobody has fetched the submodule, every file in its folder is new.
    const isFetched = (await inner.git(['cat-file', '--batch-check'], `${commit}\n`)).includes(' commit ');
    const base = isFetched ? commit : await inner.git(['mktree'], '');
    await inner.git(['read-tree', base]);
    const tracked = parseIndex(await inner.git(['ls-files', '-z', '--stage']));
    const files = await editedFiles(
      inner,
      tracked,
      (file) => options.isForeign(`${name}/${file}`),
      Boolean(await clone?.resolve(commit)),
    );
    if (files.length > 0) {
      const { refusals, secrets } = await stageFiles(inner, files, { tracked, search: options.search });
      stored.refusals.push(...refusals);
      stored.secrets.push(...secrets);
      const output = path.join(scratch, 'patch');
      const flags = [
        '--cached',
        '--binary',
        '--no-ext-diff',
        '--no-textconv',
        `--src-prefix=a/${name}/`,
        `--dst-prefix=b/${name}/`,
      ];
      await inner.git(['diff-index', ...flags, `--output=${output}`, base]);
      for await (const chunk of fs.createReadStream(output)) fs.appendFileSync(`${top.index}.patch`, chunk);
    }

    const edited = files.map((file) => `${name}/${file}`);
    for (const [inside, { id }] of [...tracked].filter(([, entry]) => isSubmodule(entry))) {
      const nested = { name: `${name}/${inside}`, commit: id, clone: clone && (await submoduleOf(clone, inside)) };
      edited.push(...(await saveEdits(top, nested, options, stored)));
    }
    return edited;
  } finally {
    await removeFolder(scratch);
  }
}

/** `hasBlobs` says that the worktree's repository has the submodule's files, to compare them with. */
async function editedFiles(
  inner: Worktree,
  tracked: Listing,
  isForeign: (file: string) => boolean,
  hasBlobs: boolean,
): Promise<string[]> {
  const changed = (await changedFiles(inner, isForeign)).filter((file) => !isSubmodule(tracked.get(file)));
  if (!hasBlobs) return changed;
  const noise = await findNoise(inner, changed, {
    task: { paths: [], asksForLockfile: false },
    tracked,
    staged: nothingStaged(),
  });
  return changed.filter((file) => !noise.has(file));
}

/**
 * The object folder of the agent's own clone of a submodule. `git submodule update` puts it in the worktree's `.git`.
 */
function agentsObjects(root: string, name: string): string[] {
  const marker = `${name}/.git`;
  const isPointer = (statWithin(root, marker)?.size ?? 0) < 4096;
  const pointer = isPointer ? /^gitdir: (.+)/.exec(readWithin(root, marker) ?? '')?.[1] : undefined;
  const objects = path.relative(root, path.resolve(root, name, pointer ?? '.git', 'objects'));
  return !findUnsafeSegment(root, objects) && statWithin(root, objects)?.isDirectory()
    ? [path.join(root, objects)]
    : [];
}
