import type { Check } from '../../core/checks/check.ts';
import { isDocument } from '../../core/checks/file-roles.ts';
import { saysSomething } from '../../core/lifecycle/sections.ts';
import { matcher } from '../../core/paths.ts';
import { listSome, unique } from '../../core/text.ts';
import type { Lab } from '../context.ts';

const FEWEST_WORDS = 15;

/** Each research task left a document that says something. Whether that is true, no program can tell. */
export const documents: Check<Lab> = {
  id: 'documents',
  stages: ['attempt', 'final'],
  isAskedFor: ({ research = [] }) => research.length > 0,
  async examine(lab) {
    const [written, problems]: [string[], string[]] = [[], []];
    for (const { task, paths } of lab.request.research ?? []) {
      const found: string[] = [];
      for (const file of lab.changed.filter(isDocument).filter(matcher(paths)))
        if (saysSomething(await newLines(lab, file), FEWEST_WORDS)) found.push(file);
      written.push(...found);
      if (found.length === 0) {
        problems.push(
          `${task} must leave a document in ${listSome(paths)} with at least ${FEWEST_WORDS} different words ` +
            'of new text. Headings and placeholders do not count.',
        );
      }
    }
    const summary = problems.length > 0 ? 'a document is missing, or says nothing' : `wrote ${listSome(written)}`;
    return { summary, problems, documents: unique(written) };
  },
};

async function newLines({ repo, trees }: Lab, file: string): Promise<string[]> {
  const linesIn = async (tree: string): Promise<string[]> =>
    ((await repo.read(tree, file)) ?? '').split('\n').map((line) => line.trim());
  const old = new Set(await linesIn(trees.onto));
  return (await linesIn(trees.head)).filter((line) => !old.has(line));
}
