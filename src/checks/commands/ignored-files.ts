// Files that the user's checkout has and Loki's lacks, because git ignores them.
import fs from 'node:fs';
import path from 'node:path';
import type { Gap } from '../../core/checks/check.ts';
import { isTestFile } from '../../core/checks/file-roles.ts';
import { matcher } from '../../core/paths.ts';
import { count, escapeRegExp, listSome, unique } from '../../core/text.ts';
import { isFolder } from '../../system/files.ts';
import { fields } from '../../system/git/git.ts';
import { PROJECTS } from '../../toolchains/index.ts';
import { indexTests, labelOf, type TestCase } from '../../toolchains/shared/test-case.ts';
import type { CheckContext } from '../context.ts';
import { searchSources } from '../search.ts';

/** Set-up makes these again, or no test wants them. */
const GENERATED = [/^\.(loki|DS_Store)$/, ...PROJECTS.flatMap(({ generatedNames }) => generatedNames ?? [])];
const isGenerated = (entry: string): boolean =>
  entry.split('/').some((name) => GENERATED.some((pattern) => pattern.test(name)));

const MAX_PLACEHOLDERS = 2000;

/** The ignored files in the user's checkout that `checks.copy` does not name. A folder is one entry, and ends in a slash. */
export function ignoredEntries(context: CheckContext): Promise<string[]> {
  return context.once(ignoredEntries, async () => {
    const listed = await context.repo.git([
      'ls-files',
      '-z',
      '--others',
      '--ignored',
      '--exclude-standard',
      '--directory',
    ]);
    const isCopied = matcher(context.request.project.checks.copy);
    return fields(listed).filter((entry) => !isGenerated(entry) && !isCopied(entry.replace(/\/$/, '')));
  });
}

/** Whether the text holds the entry's name as a path or as a quoted part of one. */
export function mentions(text: string, entry: string): boolean {
  const name = escapeRegExp(path.basename(entry));
  return new RegExp(`(['"\`/]${name}['"\`/]|[\\s/]${name}(/\\w|:))`).test(text);
}

/**
 * The gap for tests that are skipped only because an ignored file is missing. To prove the cause, Loki runs them again
 * with empty files of the same names. The tests never see the contents of a file that the user has not named.
 */
export async function skippedForIgnoredFiles(
  context: CheckContext,
  tree: string,
  results: readonly TestCase[],
): Promise<Gap[]> {
  const skipped = [...indexTests(results)].filter(([, { status }]) => status === 'skip');
  const ignored = skipped.length > 0 ? await ignoredEntries(context) : [];
  if (ignored.length === 0) return [];
  const names = unique(ignored.map((entry) => path.basename(entry)));
  const lines = await searchSources(context, tree, [
    '-F',
    ...names.slice(0, MAX_PLACEHOLDERS).flatMap((name) => ['-e', name]),
  ]);
  const inTests = [...lines].flatMap(([file, text]) => (isTestFile(file) ? text : [])).join('');
  const wanted = ignored.filter((entry) => mentions(inTests, entry));
  if (wanted.length === 0) return [];

  const { repo } = context;
  const empty = { mode: '100644', id: await repo.store('') };
  const files = wanted.flatMap((entry) => filesIn(repo.root, entry).slice(0, MAX_PLACEHOLDERS));
  const withFiles = await repo.edit(tree, new Map(files.map((file) => [file, empty])), context.workspace.work);
  const testFiles = skipped.every(([, { file }]) => file)
    ? unique(skipped.flatMap(([, { file }]) => file ?? []))
    : null;
  const again = indexTests((await context.run(withFiles, 'test', testFiles))?.tests);
  // A skipped suite is one result, and its tests take its place once it runs.
  const nowRun = skipped.filter(([key]) => again.size > 0 && again.get(key)?.status !== 'skip');
  if (nowRun.length === 0) return [];
  const labels = listSome(nowRun.map(([, test]) => labelOf(test)));
  return [
    {
      id: 'skipped-without-ignored-files',
      reason: `${count(nowRun.length, 'test')} would run in your checkout, but not in a clean one, which lacks ${listSome(wanted)}: ${labels}.`,
      remedy: `Set \`checks.copy: ${JSON.stringify(wanted.slice(0, 5).map((entry) => entry.replace(/\/$/, '')))}\` in loki.yaml.`,
    },
  ];
}

function filesIn(root: string, entry: string): string[] {
  const place = path.join(root, entry);
  if (!isFolder(place)) return [entry];
  const inner = fs.readdirSync(place, { recursive: true, encoding: 'utf8' }).map((name) => path.join(entry, name));
  return inner.filter((file) => !/(^|\/)\.git(\/|$)/.test(file) && !isFolder(path.join(root, file)));
}
