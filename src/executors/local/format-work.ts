// Runs the project's formatter on the files that an agent changed, so that no attempt is spent on their layout.
import fs from 'node:fs';
import path from 'node:path';
import { digestOutput } from '../../checks/digest.ts';
import { couldNotStart } from '../../checks/failures.ts';
import type { Project } from '../../core/checks/check.ts';
import { causeOf } from '../../core/checks/failure-text.ts';
import { isLockfile, isManifest, isRuleFile, isTestFile } from '../../core/checks/file-roles.ts';
import type { CallResult, Snapshot } from '../../core/run/executor.ts';
import { listSome, shellQuote } from '../../core/text.ts';
import type { Listing, TreeEntry } from '../../system/git/repo.ts';
import { findUnsafeSegment } from '../../system/within.ts';
import { commandFor } from '../../toolchains/commands.ts';
import { formattersFor } from '../../toolchains/formatters.ts';
import { languageOf } from '../../toolchains/languages.ts';
import type { Formatter } from '../../toolchains/project.ts';
import { Checkout, type Workspace } from '../../workspace/checkout.ts';
import { succeeded } from '../../workspace/command-result.ts';
import { setUp } from '../../workspace/setup/set-up.ts';

const MAX_FILES = 300;
const MAX_FILE_BYTES = 1 << 20;

export type Formatted = { work: Snapshot } & Pick<CallResult, 'formatting' | 'missingFormatter'>;

/** A test may compare these byte for byte. */
const isTestData = (file: string): boolean =>
  /(^|\/)_*(fixtures?|testdata|snapshots?|golden|expected)_*[/.]/i.test(file) ||
  (isTestFile(file) && !languageOf(file));

const mayHoldSettings = (file: string): boolean =>
  isRuleFile(file) || isManifest(file) || isLockfile(file) || file.endsWith('.editorconfig');

/**
 * The formatter runs in a checkout of `onto`, as the agent's commit is not checked yet. So it would not see new settings,
 * and a change that may hold some is left alone.
 */
export async function formatWork(
  workspace: Workspace,
  project: Project,
  { onto, work }: { onto: string; work: Snapshot },
  signal: AbortSignal,
): Promise<Formatted> {
  const { repo } = workspace;
  const formatters = await formattersFor(repo, project, onto);
  const changed = formatters.length > 0 ? await repo.changed(onto, work.commit) : [];
  if (changed.length === 0 || changed.length > MAX_FILES || changed.some(mayHoldSettings)) return { work };
  const [before, after] = await Promise.all([repo.list(onto), repo.list(work.commit)]);
  const plain = changed.filter((file) => after.get(file)?.mode.startsWith('100') && !isTestData(file));
  const sizes = await repo.sizes(plain.map((file) => after.get(file)?.id ?? ''));
  const files = plain.filter((file) => (sizes.get(after.get(file)?.id ?? '') ?? 0) <= MAX_FILE_BYTES);
  const used = formatters.filter((formatter) => files.some((file) => formatter.files.test(file)));
  if (used.length === 0) return { work };

  const checkout = await Checkout.open(workspace, project, { commit: onto }, signal);
  try {
    const setup = used.some(({ needsSetup }) => needsSetup) && (await commandFor(repo, project, onto, 'setup'));
    if (setup) await setUp(checkout, setup.line);
    // The project does not keep such a file formatted. Doing so now would bury the change in other edits.
    const unkept = await format(
      checkout,
      used,
      before,
      files.filter((file) => before.get(file)?.mode.startsWith('100')),
    );
    const { edited, failures, missingFormatter } = await format(checkout, used, after, files);
    const missing = missingFormatter && { missingFormatter };
    for (const file of unkept.edited.keys()) edited.delete(file);
    if (edited.size === 0) return { work, ...missing, ...(failures.length > 0 && { formatting: failures.join(' ') }) };
    const tree = await repo.edit(work.commit, edited, workspace.work);
    return {
      work: { tree, commit: await repo.commit(tree, [work.commit], 'Format the changed files') },
      formatting: [`Loki formatted ${listSome([...edited.keys()])}.`, ...failures].join(' '),
      ...missing,
    };
  } finally {
    await checkout.close();
  }
}

/** Writes these files as the listing has them, runs the formatters, and returns the files that they edited. */
async function format(
  checkout: Checkout,
  formatters: readonly Formatter[],
  listing: Listing,
  files: readonly string[],
): Promise<{ edited: Map<string, TreeEntry>; failures: string[]; missingFormatter: string | undefined }> {
  const { repo } = checkout.workspace;
  const entries = files.map((file) => [file, listing.get(file) as TreeEntry] as const);
  // A folder that the change turns into a file is still a folder in this checkout, and the other way round.
  const placed = entries.filter(([file]) => fitsIn(checkout.folder, file));
  for (const [file, { id }] of placed) fs.writeFileSync(checkout.writablePath(file), await repo.blob(id));

  const failures: string[] = [];
  let missingFormatter: string | undefined;
  for (const { command, files: pattern } of formatters) {
    const names = placed.flatMap(([file]) => (pattern.test(file) ? shellQuote(`./${file}`) : []));
    const ran = names.length > 0 && (await checkout.run(`${command} ${names.join(' ')}`, { label: 'the formatter' }));
    if (ran && couldNotStart(ran)) missingFormatter = command;
    else if (ran && !succeeded(ran)) failures.push(causeOf(`The formatter failed:\n${digestOutput(ran.output).text}`));
  }

  const edited = new Map<string, TreeEntry>();
  for (const [file, { id, mode }] of placed) {
    const place = path.join(checkout.folder, file);
    if (findUnsafeSegment(checkout.folder, file) || !fs.existsSync(place)) continue;
    const bytes = fs.readFileSync(place);
    if (!bytes.equals(await repo.blob(id))) edited.set(file, { mode, id: await repo.store(bytes) });
  }
  return { edited, failures, missingFormatter };
}

function fitsIn(folder: string, file: string): boolean {
  const names = file.split('/');
  const kinds = names.map((_, at) => path.join(folder, ...names.slice(0, at + 1)));
  const firstOther = kinds.find((place) => !fs.lstatSync(place, { throwIfNoEntry: false })?.isDirectory());
  const stat = firstOther && fs.lstatSync(firstOther, { throwIfNoEntry: false });
  return firstOther !== undefined && (!stat || (firstOther === kinds.at(-1) && stat.isFile()));
}
