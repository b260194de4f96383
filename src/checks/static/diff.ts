import path from 'node:path';
import type { Check } from '../../core/checks/check.ts';
import { isLokiFile } from '../../core/checks/file-roles.ts';
import { foldersDownTo } from '../../core/paths.ts';
import { count } from '../../core/text.ts';
import { isCut, isSubmodule } from '../../system/git/repo.ts';
import { languageOf } from '../../toolchains/languages.ts';
import type { CheckContext } from '../context.ts';
import { judgeNames } from './file-names.ts';
import { judgeSizes } from './file-sizes.ts';

/** A larger file is taken for a real change without a look at its words. */
const MAX_COMPARED_CHARACTERS = 1024 * 1024;

/** There is a real change, no conflict is left in it, and it can be pushed and checked out elsewhere. */
export const diff: Check<CheckContext> = {
  id: 'diff',
  stages: ['attempt', 'merge', 'final'],
  async run(context) {
    const [before, after] = await Promise.all([
      context.repo.list(context.trees.onto),
      context.repo.list(context.trees.head),
    ]);
    const names = judgeNames(before.keys(), after.keys());
    if (names.problems.length > 0) return { summary: 'two names clash', problems: names.problems };
    // Each task's files were examined with its attempt. Only their names can clash with another task's.
    if (context.request.stage === 'merge') return { summary: 'no names clash' };

    const files = context.changed.filter((file) => !isLokiFile(file) || isOfAnotherFolder(context, file));
    const { isReal, conflicted, large } = await readChange(context, files);
    const sizes = await judgeSizes(context, large);
    if (sizes.problems.length > 0) return { summary: 'a file is too large to push', problems: sizes.problems };
    if (conflicted.length > 0) {
      const problems = conflicted.map((file) => `${file} holds conflict markers.`);
      return { summary: 'conflict markers are left', problems };
    }
    if (isReal) {
      const gaps = [...names.gaps, ...sizes.gaps];
      return { summary: `${count(files.length, 'file')} changed`, gaps, notes: sizes.notes };
    }
    if (context.request.mayBeEmpty) return { summary: 'no change, and none is needed', applies: false };
    const what =
      context.changed.length === 0
        ? 'nothing changed'
        : files.length === 0
          ? "only Loki's own files changed"
          : 'only whitespace changed';
    return { summary: what, problems: [`There is nothing to verify: ${what}.`] };
  },
};

/** A loki.yaml that these checks do not use is a change like any other. Grafana Loki's settings have the same name. */
const isOfAnotherFolder = ({ request }: CheckContext, file: string): boolean =>
  /\/loki\.ya?ml$/.test(file) && !foldersDownTo(request.project.folder).includes(path.dirname(file));

/** `large` are the files of the head that are too large to read whole. */
async function readChange(
  context: CheckContext,
  files: readonly string[],
): Promise<{ isReal: boolean; conflicted: string[]; large: string[] }> {
  const bytesOf = async (tree: string, file: string): Promise<Buffer | null> => {
    const entry = (await context.repo.list(tree)).get(file);
    return entry && !isSubmodule(entry) ? context.repo.blob(entry.id) : null;
  };
  const conflicted: string[] = [];
  const large: string[] = [];
  let isReal = false;
  for (const file of files) {
    const [oldBytes, newBytes] = await Promise.all([
      bytesOf(context.trees.onto, file),
      bytesOf(context.trees.head, file),
    ]);
    const before = oldBytes?.toString() ?? null;
    const after = newBytes?.toString() ?? null;
    isReal ||= isRealChange(file, before, after);
    if (conflicts(after) > conflicts(before)) conflicted.push(file);
    if (newBytes && isCut(newBytes)) large.push(file);
  }
  return { isReal, conflicted, large };
}

function isRealChange(file: string, before: string | null, after: string | null): boolean {
  if (Math.max(before?.length ?? 0, after?.length ?? 0) > MAX_COMPARED_CHARACTERS) return true;
  // With the same text on both sides, the file's mode changed, or it is a submodule.
  if (before === after) return before === null || !isBlank(before);
  return differsBeyondWhitespace(file, before ?? '', after ?? '');
}

const isBlank = (text: string): boolean => text.trim() === '';

const conflicts = (text: string | null): number =>
  text?.match(/^<{7} ([0-9a-f]{7,64}\b|(HEAD|ours|Updated upstream)\r?$)/gm)?.length ?? 0;

/** White space counts where it separates words or stands inside quotes. In some languages, indentation counts too. */
function differsBeyondWhitespace(file: string, before: string, after: string): boolean {
  const indents = languageOf(file)?.isIndentationSignificant || /\.ya?ml$|(^|\/)Makefile$/.test(file);
  const normalize = (text: string): string =>
    text
      .split('\n')
      .filter((line) => !isBlank(line))
      .map((line) => (indents ? (/^\s*/.exec(line)?.[0] ?? '') : '') + (line.match(TOKEN) ?? []).join(' '))
      .join(indents ? '\n' : ' ');
  return normalize(before) !== normalize(after);
}

const TOKEN = /"[^"]{0,200}"|'[^']{0,200}'|`[^`]{0,200}`|[\p{L}\p{N}_]+|\S/gu;
