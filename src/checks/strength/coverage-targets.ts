// The lines of a change that its tests have to run.

import { isRuleFile, isTestFile } from '../../core/checks/file-roles.ts';
import { coverageSupportOf } from '../../toolchains/coverage.ts';
import { languageOf, sourceOf } from '../../toolchains/languages.ts';
import { executableLines } from '../../toolchains/shared/coverage/executable.ts';
import type { ExecutableLine, Target } from '../../toolchains/shared/coverage/measure.ts';
import { authorshipOf } from '../change/authorship.ts';
import { originsOf } from '../change/origins.ts';
import type { CheckContext } from '../context.ts';
import { isAside } from './product-files.ts';

/** The languages that Loki cannot parse, and for which test commands usually can write a coverage report. */
const OTHER_CODE = /\.(java|kt|scala|rb|php|cs|swift|c|cc|cpp|ex|exs|dart|vue|svelte)$/;

/** `leftOut` is changed code that is not part of the product. `claimed` is code that only this change calls generated or vendored. */
export async function targetsOf(
  context: CheckContext,
): Promise<{ targets: Target[]; leftOut: string[]; claimed: string[] }> {
  const head = await context.repo.list(context.trees.head);
  const origins = await originsOf(context);
  const isCode = (file: string): boolean => languageOf(file) !== null || OTHER_CODE.test(file);
  const targets: Target[] = [];
  const leftOut: string[] = [];
  const claimed: string[] = [];
  for (const file of context.changed.filter((name) => isCode(name) && !isTestFile(name) && !isRuleFile(name))) {
    const entry = head.get(file);
    if (!entry?.mode.startsWith('100')) continue;
    const text = (await context.repo.blob(entry.id)).toString();
    if (await isAside(context, file)) {
      leftOut.push(file);
      continue;
    }
    if ((await authorshipOf(context, file)) === 'claimed') {
      claimed.push(file);
      continue;
    }
    const source = await sourceOf(context, context.trees.head, file);
    const isChanged = await changedLines(context, origins.get(file) ?? file, entry.id);
    const spots = (source ? executableLines(source) : writtenLines(text)).filter(({ line }) => isChanged(line));
    if (spots.length > 0) targets.push({ file, text, spots, isParsed: source !== null });
  }
  return { targets, leftOut, claimed };
}

const writtenLines = (text: string): ExecutableLine[] =>
  text.split('\n').flatMap((written, index) => {
    const place = { line: index + 1, column: 0 };
    return /^\s*(\W*$|\/\/|\/\*|\* |# )/.test(written)
      ? []
      : { ...place, statement: { ...place, lines: [place.line] } };
  });

async function changedLines(
  { repo, trees }: CheckContext,
  origin: string,
  blob: string,
): Promise<(line: number) => boolean> {
  const old = (await repo.list(trees.onto)).get(origin);
  if (!old?.mode.startsWith('100')) return () => true;
  const spacing = coverageSupportOf(origin)?.indentationMatters ? '--ignore-space-at-eol' : '--ignore-all-space';
  const plain = ['--no-ext-diff', '--no-textconv', '--no-color', '--text', '--unified=0', '--inter-hunk-context=0'];
  const patch = await repo.git(['diff', ...plain, spacing, old.id, blob]);
  const hunks = [...patch.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)].map(([, first, length = '1']) => ({
    first: Number(first),
    end: Number(first) + Number(length),
  }));
  return (line) => hunks.some(({ first, end }) => first <= line && line < end);
}
