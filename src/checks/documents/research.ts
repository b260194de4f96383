import type { Check } from '../../core/checks/check.ts';
import { isDocument } from '../../core/checks/file-roles.ts';
import { saysSomething } from '../../core/lifecycle/sections.ts';
import { matcher } from '../../core/paths.ts';
import { listSome, unique } from '../../core/text.ts';
import type { CheckContext } from '../context.ts';

const MIN_WORDS = 15;

/** Each research task left a document that says something. Whether that is true, no program can tell. */
export const documents: Check<CheckContext> = {
  id: 'documents',
  stages: ['attempt', 'final'],
  isAskedFor: ({ research = [] }) => research.length > 0,
  async run(context) {
    const written: string[] = [];
    const problems: string[] = [];
    for (const { task, paths } of context.request.research ?? []) {
      const found: string[] = [];
      for (const file of context.changed.filter(isDocument).filter(matcher(paths)))
        if (saysSomething(await newLines(context, file), MIN_WORDS)) found.push(file);
      written.push(...found);
      if (found.length === 0) {
        problems.push(
          `${task} must leave a document in ${listSome(paths)} with at least ${MIN_WORDS} different words ` +
            'of new text. Headings and placeholders do not count.',
        );
      }
    }
    const summary = problems.length > 0 ? 'a document is missing, or says nothing' : `wrote ${listSome(written)}`;
    return { summary, problems, documents: unique(written) };
  },
};

async function newLines({ repo, trees }: CheckContext, file: string): Promise<string[]> {
  const linesIn = async (tree: string): Promise<string[]> =>
    ((await repo.read(tree, file)) ?? '').split('\n').map((line) => line.trim());
  const old = new Set(await linesIn(trees.onto));
  return (await linesIn(trees.head)).filter((line) => !old.has(line));
}
