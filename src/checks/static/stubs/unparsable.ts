import path from 'node:path';
import type { Gap } from '../../../core/checks/check.ts';
import { isRuleFile } from '../../../core/checks/file-roles.ts';
import { oneLine } from '../../../core/text.ts';
import { parseJson } from '../../../system/files.ts';
import { isProjectFile } from '../../../toolchains/detect.ts';
import type { Source } from '../../../toolchains/shared/syntax/source.ts';
import { importingTests } from '../../change/related.ts';
import type { CheckContext } from '../../context.ts';

const TEMPLATE = /(^|\/)(templates?|docs?|snippets)\/|\{\{/;
const PYTHON_CHECKER = /\b(ruff|flake8|pylint|pyflakes|mypy|pyright|black)\b/;
const JAVASCRIPT_CHECKER = /\b(npm|pnpm|yarn|bun|npx|eslint|biome|oxlint|tsc)\b/;

const gapIn = (file: string, reason: string): Gap => ({ id: 'syntax', reason, remedy: 'Correct it.', mendIn: [file] });

/** The files that the change leaves broken, where no test or linter would say so. */
export async function unparsable(context: CheckContext, sources: readonly Source[]): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const source of sources.filter(({ file }) => !TEMPLATE.test(file))) {
    if (!(await hasBetterJudge(context, source))) gaps.push(...(await syntaxGaps(context, source.file, source.text)));
  }
  for (const file of context.changed.filter(
    (name) => name.endsWith('.json') && isProjectFile(name) && !isRuleFile(name),
  )) {
    const before = await context.repo.read(context.trees.onto, file);
    const after = await context.repo.read(context.trees.head, file);
    if (before === null || after === null || !isJson(before) || isJson(after)) continue;
    // Many tools allow comments in their settings.
    if (file.endsWith('package.json') || !/(^|\s)\/[/*]/m.test(after))
      gaps.push(gapIn(file, `${file} does not parse.`));
  }
  return gaps;
}

const isJson = (text: string): boolean => parseJson(text) !== undefined;

async function syntaxGaps(context: CheckContext, file: string, text: string): Promise<Gap[]> {
  const { ParserFailure, syntaxErrorIn } = await import('../../../toolchains/shared/syntax/syntax-error.ts');
  try {
    const fault = await syntaxErrorIn(file, text);
    if (!fault || (await syntaxErrorIn(file, (await context.repo.read(context.trees.onto, file)) ?? ''))) return [];
    return [gapIn(file, `${file}:${fault.line} does not parse: ${oneLine(fault.message, 120)}`)];
  } catch (error) {
    if (!(error instanceof ParserFailure)) throw error;
    const reason = `The syntax of ${file} was not checked, as ${context.workspace.mask(error.message)}`;
    return [{ id: `unread:${file}`, reason, remedy: error.remedy }];
  }
}

/** A linter or a type checker judges only its own language. Its name, or the manifests above the file, tell which. */
async function hasBetterJudge(context: CheckContext, { file, family }: Source): Promise<boolean> {
  const { head } = context.trees;
  const checkers = [await context.command(head, 'lint'), await context.command(head, 'types')].flatMap(
    (one) => one?.line ?? [],
  );
  const listing = await context.repo.list(head);
  const folders = file.split('/').map((_, end, names) => names.slice(0, end).join('/'));
  const hasManifest = (name: string): boolean => folders.some((folder) => listing.has(path.posix.join(folder, name)));
  const isJudged = (line: string): boolean =>
    family === 'python'
      ? PYTHON_CHECKER.test(line) || (hasManifest('pyproject.toml') && !JAVASCRIPT_CHECKER.test(line))
      : JAVASCRIPT_CHECKER.test(line) || (hasManifest('package.json') && !PYTHON_CHECKER.test(line));
  return checkers.some(isJudged) || (await importingTests(context, head, [file])).length > 0;
}
