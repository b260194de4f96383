import type { Gap } from '../../core/check.ts';
import { isRuleFile } from '../../core/file-roles.ts';
import { parseJson } from '../../system/files.ts';
import { isProjectFile } from '../detect.ts';
import type { Lab } from '../lab.ts';
import { lineOf, type Node, type Source, sourceOf } from '../languages/source.ts';
import { importingTests } from '../related.ts';

const TEMPLATE = /(^|\/)(templates?|docs?|snippets)\/|\{\{/;

/** The files that the change leaves broken, where no test, build or linter would say so. */
export async function unparsable(lab: Lab, sources: readonly Source[]): Promise<Gap[]> {
  const gaps: Gap[] = [];
  const add = (file: string, place: string): void => {
    gaps.push({ id: 'syntax', reason: `${place} does not parse.`, remedy: 'Correct its syntax.', mendIn: [file] });
  };
  for (const source of sources.filter(({ root, file }) => root.hasError && !TEMPLATE.test(file))) {
    const wasBroken = (await sourceOf(lab, lab.trees.onto, source.file))?.root.hasError;
    if (!wasBroken && !(await hasBetterJudge(lab, source)))
      add(source.file, `${source.file}:${lineOf(faultIn(source.root))}`);
  }
  // Settings of tools may hold comments.
  for (const file of lab.changed.filter((name) => name.endsWith('.json') && isProjectFile(name) && !isRuleFile(name))) {
    const [before, after] = [await lab.repo.read(lab.trees.onto, file), await lab.repo.read(lab.trees.head, file)];
    if (before !== null && after !== null && isJson(before) && !isJson(after)) add(file, file);
  }
  return gaps;
}

const isJson = (text: string): boolean => parseJson(text.replace(/^\uFEFF/, '')) !== undefined;

/** Loki's grammars may lag behind a language, so the project's own tools come first. */
async function hasBetterJudge(lab: Lab, { file, family, language }: Source): Promise<boolean> {
  const { head } = lab.trees;
  const isCompiled = language !== 'javascript' && family !== 'python';
  for (const name of ['lint', 'types', ...(isCompiled ? (['build'] as const) : [])] as const) {
    if (await lab.command(head, name)) return true;
  }
  return (await importingTests(lab, head, [file])).length > 0;
}

function faultIn(node: Node): Node {
  const inner = node.isError ? undefined : node.children.find((child) => child.hasError);
  return inner ? faultIn(inner) : node;
}
