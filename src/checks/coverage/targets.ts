// The lines of a change that its tests have to run.
import { isRuleFile, isTestFile } from '../../core/file-roles.ts';
import { isAside } from '../integrity/subjects.ts';
import type { Lab } from '../lab.ts';
import { languageOf } from '../languages/language.ts';
import { sourceOf } from '../languages/source.ts';
import { OTHER_CODE } from '../reading/change.ts';
import { executableLines } from './executable.ts';
import type { Spot, Target } from './measure.ts';

/** `leftOut` is the changed code that is no part of the product. */
export async function targetsOf(lab: Lab): Promise<{ targets: Target[]; leftOut: string[] }> {
  const [head, origins] = [await lab.repo.list(lab.trees.head), await originsOf(lab)];
  const isCode = (file: string): boolean => languageOf(file) !== null || OTHER_CODE.test(file);
  const targets: Target[] = [];
  const leftOut: string[] = [];
  for (const file of lab.changed.filter((name) => isCode(name) && !isTestFile(name) && !isRuleFile(name))) {
    const entry = head.get(file);
    if (!entry?.mode.startsWith('100')) continue;
    const text = (await lab.repo.blob(entry.id)).toString();
    if (await isAside(lab, { file, text })) {
      leftOut.push(file);
      continue;
    }
    const source = await sourceOf(lab, lab.trees.head, file);
    const isChanged = await changedLines(lab, origins.get(file) ?? file, entry.id);
    const spots = (source ? executableLines(source) : writtenLines(text)).filter(({ line }) => isChanged(line));
    if (spots.length > 0) targets.push({ file, text, spots, isParsed: source !== null });
  }
  return { targets, leftOut };
}

const writtenLines = (text: string): Spot[] =>
  text.split('\n').flatMap((written, index) => {
    const place = { line: index + 1, column: 0 };
    return /^\s*(\W*$|\/\/|\/\*|\* |# )/.test(written)
      ? []
      : { ...place, statement: { ...place, lines: [place.line] } };
  });

/** The old name of each file that was moved. */
async function originsOf({ repo, trees }: Lab): Promise<Map<string, string>> {
  const moves = await repo.git([
    'diff-tree',
    '-r',
    '-z',
    '-M',
    '--diff-filter=R',
    '--name-status',
    trees.onto,
    trees.head,
  ]);
  return new Map([...moves.matchAll(/R\d+\0([^\0]+)\0([^\0]+)/g)].map(([, from = '', to = '']) => [to, from]));
}

async function changedLines({ repo, trees }: Lab, origin: string, blob: string): Promise<(line: number) => boolean> {
  const old = (await repo.list(trees.onto)).get(origin);
  if (!old?.mode.startsWith('100')) return () => true;
  const spacing = origin.endsWith('.py') ? '--ignore-space-at-eol' : '--ignore-all-space';
  const plain = ['--no-ext-diff', '--no-textconv', '--no-color', '--text', '--unified=0', '--inter-hunk-context=0'];
  const patch = await repo.git(['diff', ...plain, spacing, old.id, blob]);
  const hunks = [...patch.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)].map(([, first, length = '1']) => ({
    first: Number(first),
    end: Number(first) + Number(length),
  }));
  return (line) => hunks.some(({ first, end }) => first <= line && line < end);
}
