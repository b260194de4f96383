import type { Gap } from '../../core/check.ts';
import { isRuleFile } from '../../core/file-roles.ts';
import { oneLine } from '../../core/text.ts';
import { parseJson } from '../../system/files.ts';
import { isProjectFile } from '../detect.ts';
import type { Lab } from '../lab.ts';
import type { Source } from '../languages/source.ts';
import { importingTests } from '../related.ts';

const TEMPLATE = /(^|\/)(templates?|docs?|snippets)\/|\{\{/;

const gapIn = (file: string, reason: string): Gap => ({ id: 'syntax', reason, remedy: 'Correct it.', mendIn: [file] });

/** The files that the change leaves broken, where no test or linter would say so. */
export async function unparsable(lab: Lab, sources: readonly Source[]): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const { file, text } of sources.filter((source) => !TEMPLATE.test(source.file))) {
    if (await hasBetterJudge(lab, file)) continue;
    const { syntaxErrorIn } = await import('../languages/syntax-error.ts');
    const fault = await syntaxErrorIn(file, text);
    if (!fault || (await syntaxErrorIn(file, (await lab.repo.read(lab.trees.onto, file)) ?? ''))) continue;
    gaps.push(gapIn(file, `${file}:${fault.line} does not parse: ${oneLine(fault.message, 120)}`));
  }
  for (const file of lab.changed.filter((name) => name.endsWith('.json') && isProjectFile(name) && !isRuleFile(name))) {
    const [before, after] = [await lab.repo.read(lab.trees.onto, file), await lab.repo.read(lab.trees.head, file)];
    if (before === null || after === null || !isJson(before) || isJson(after)) continue;
    // Many tools allow comments in their settings.
    if (file.endsWith('package.json') || !/(^|\s)\/[/*]/m.test(after))
      gaps.push(gapIn(file, `${file} does not parse.`));
  }
  return gaps;
}

const isJson = (text: string): boolean => parseJson(text.replace(/^\uFEFF/, '')) !== undefined;

async function hasBetterJudge(lab: Lab, file: string): Promise<boolean> {
  const { head } = lab.trees;
  if ((await lab.command(head, 'lint')) || (await lab.command(head, 'types'))) return true;
  return (await importingTests(lab, head, [file])).length > 0;
}
