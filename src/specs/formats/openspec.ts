import { DOTTED_ID, leafTasks, readBoxes } from '../box-tasks.ts';
import { chainOneByOne } from '../order.ts';
import { hasBox } from '../outline.ts';
import type { SpecReader } from '../reader.ts';
import { afterLabel, range, slug, unbold } from '../words.ts';

const REQUIREMENT = /^requirement ?[:：]/i;
const DELTA = /^(added|modified|removed|renamed)\b/i;
const INSTRUCTIONS: Record<string, string> = { modified: 'Change to: ', removed: 'Remove: ' };

export const openSpecTasks: SpecReader = {
  format: 'openspec',
  holds: 'tasks',
  companions: /^(proposal\.md|specs\/.*spec\.md)$/i,
  notes: /^design\.md$/i,
  recognises(document) {
    const boxes = document.outline.items.filter(hasBox);
    const isInChange = /[/\\]openspec[/\\]changes[/\\]/.test(document.file) || document.hasSibling('proposal.md');
    const isGrouped = boxes.some(({ text, heading }) => /^\d+[a-z]?\.\d/.test(text) && /^\d/.test(heading?.text ?? ''));
    return isGrouped || (boxes.length > 0 && isInChange && /tasks\.md$/i.test(document.name));
  },
  read(document, collector) {
    chainOneByOne(leafTasks(readBoxes(document, collector, { isTask: hasBox, id: DOTTED_ID })));
  },
};

export const openSpecDelta: SpecReader = {
  format: 'openspec',
  holds: 'requirements',
  leavesItems: true,
  recognises: ({ outline: { headings } }) =>
    headings.some(({ text }) => /^(added|modified|removed|renamed) requirements/i.test(text)) ||
    (headings.some(({ text }) => REQUIREMENT.test(text)) &&
      headings.some(({ text }) => /^scenario ?[:：]/i.test(text))),
  read(document, collector) {
    for (const { text, line, lastLine, parent } of document.outline.headings) {
      const label = REQUIREMENT.exec(text)?.[0];
      if (!label) continue;
      const name = afterLabel(text, label);
      const lines = range(line, lastLine);
      const instruction = INSTRUCTIONS[DELTA.exec(parent?.text ?? '')?.[0].toLowerCase() ?? ''] ?? '';
      const body = unbold(document.bodyOf(lines)).replaceAll('#### ', '');
      collector.addRequirement(slug(name, 8) || 'requirement', `${instruction}${name}. ${body}`, lines);
    }
  },
};

export const openSpecProposal: SpecReader = {
  format: 'openspec',
  holds: 'requirements',
  companions: /^specs\/.*spec\.md$/i,
  leavesItems: true,
  recognises: ({ outline: { headings } }) =>
    [/^why$/i, /^what changes$/i].every((title) => headings.some(({ text }) => title.test(text))),
  read(document, collector) {
    collector.title ||= document.title;
  },
};
