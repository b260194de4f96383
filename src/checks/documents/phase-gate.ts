import type { Check, Gate } from '../../core/checks/check.ts';
import { isLifecycleDocument } from '../../core/checks/file-roles.ts';
import { citations, readEars } from '../../core/lifecycle/ears-requirements.ts';
import { pathOf } from '../../core/lifecycle/phases.ts';
import { findSections, saysSomething } from '../../core/lifecycle/sections.ts';
import { count, listSome, oneLine } from '../../core/text.ts';
import type { CheckContext } from '../context.ts';

const boxes = (text: string, mark: string): string[] =>
  text.match(new RegExp(`^[ \\t]*(?:[-*+]|\\d+[.)]) +\\[${mark}\\] .*`, 'gim')) ?? [];

const FORMS: Record<Gate['form'], (text: string, gate: Gate) => string[] | Promise<string[]>> = {
  prose: () => [],
  tasks: () => [],
  deployment: () => [],
  wireframes: (text) => (/^\s*(```|~~~)/m.test(text) ? [] : ['It has no wireframe in a fenced code block.']),
  ears(text, { mustCite = [] }) {
    const isCited = citations(text);
    const dropped = mustCite.filter((lines) => !lines.some(isCited)).map(([first]) => String(first));
    const lost = `It drops spec line ${listSome(dropped, 20)}. Cite each, as "(spec line N)", in a requirement or under "Out of scope".`;
    return [...readEars(text).problems, ...(dropped.length > 0 ? [lost] : [])];
  },
  async openapi(text) {
    const read = await (await import('./openapi.ts')).readOpenapi(text);
    return 'problem' in read ? [read.problem] : [];
  },
  checklist: (text) => [
    ...boxes(text, ' ').map((line) => `This is not done: ${oneLine(line, 120)}`),
    ...(boxes(text, '[x ]').length === 0 ? ['It has no item of the form "- [x] …".'] : []),
  ],
  backlog: (text) => (boxes(text, ' ').length === 0 ? ['It has no open item of the form "- [ ] …".'] : []),
};

export async function gateProblems(text: string | null, gate: Gate): Promise<string[]> {
  if (text === null) return ['It is missing.'];
  const sections = findSections(text, gate.sections);
  const problems = gate.sections.flatMap((title, at) => {
    const lines = sections[at]?.lines.map(({ line }) => line);
    if (!lines)
      return `It has no heading "${title}". If you translate, use exactly one "##" heading for each of these, in this order: ${gate.sections.join('; ')}.`;
    return saysSomething(lines)
      ? []
      : `"${title}" is empty, or holds only a placeholder. If it does not apply, say why.`;
  });
  const isEmpty = gate.form === 'prose' && gate.sections.length === 0 && !saysSomething(text.split('\n'));
  const empty = isEmpty ? ['It is empty, or holds only headings and placeholders.'] : [];
  return [...problems, ...empty, ...(await FORMS[gate.form](text, gate))];
}

/** A phase's documents have the content that its playbook asks for. Whether that is wise is for the judge and a person. */
export const gate: Check<CheckContext> = {
  id: 'gate',
  stages: ['document'],
  async run({ request: { gates = [], paths }, repo, trees }) {
    const problems: string[] = [];
    for (const each of gates) {
      const found = await gateProblems(await repo.read(trees.head, pathOf(each)), each);
      problems.push(...found.map((problem) => `${pathOf(each)}: ${problem}`));
    }
    const listing = await repo.list(trees.head);
    for (const file of paths?.filter((path) => !isLifecycleDocument(path)) ?? [])
      if (!listing.get(file)?.mode.startsWith('100')) problems.push(`${file}: It is missing, or is no plain file.`);
    return {
      summary: problems.length > 0 ? count(problems.length, 'problem') : `${count(gates.length, 'document')} in order`,
      problems,
    };
  },
};
