import { ABOUT_CHECKS } from '../../core/checks/ids.ts';
import { block, describeCost, firstOf, indent, mark, paintHeadline, type Style, widest } from '../format.ts';
import { plainly } from '../plain.ts';
import { allowancesOf, type ReceiptItem, reasonsAgainst } from './outline.ts';
import type { Receipt, ReceiptResult } from './schema.ts';

function resultLines(results: readonly ReceiptResult[], style: Style): string[] {
  const width = widest(results.map(({ id }) => id));
  // A broken test of the base fails two facts, and the second quotes the first.
  const shown = new Set(results.flatMap(({ problems }) => firstOf(problems)));
  const withoutQuote = (problem: string): string => {
    const [, own = problem, quote = ''] = /^(.*?)\n\n(.*)$/s.exec(problem) ?? [];
    return shown.has(quote) ? own : problem;
  };
  return results.flatMap(({ id, status, summary, problems, notes }) => [
    `${mark(status, style)} ${id.padEnd(width)}  ${summary}`,
    ...firstOf(problems).map((problem) => indent(withoutQuote(problem), 4)),
    ...notes.map((note) => indent(style.dim(note), 4)),
  ]);
}

export function receiptText(unsafe: Receipt, style: Style): string {
  const receipt = plainly(unsafe);
  const requirements = receipt.requirements.flatMap(({ id, text, status, evidence }) => [
    `${mark(status, style)} ${id}  ${text}`,
    ...(evidence.length > 0 ? evidence : ['no evidence']).map((test) => indent(style.dim(test), 4)),
  ]);
  const gaps = receipt.gaps.map(({ id, reason, remedy }) =>
    [`${mark('gap', style)} ${id}`, indent(reason, 4), indent(style.dim(remedy), 4)].join('\n'),
  );
  const itemLines = ({ name, text, details }: ReceiptItem): string[] => [
    `${name}: ${text}`,
    ...details.map((detail) => indent(style.dim(detail.text), 4)),
  ];
  return [
    `${paintHeadline(receipt.headline, style)}  ${receipt.title}`,
    ...reasonsAgainst(receipt),
    '',
    ...block('Gaps', firstOf(gaps), style),
    ...block('Facts', resultLines(receipt.facts, style), style),
    ...block('Requirements', requirements, style),
    ...block('Assessments', resultLines(receipt.assessments, style), style),
    ...allowancesOf(receipt).flatMap(({ title, items }) => block(title, items.flatMap(itemLines), style)),
    `${style.dim('Run      ')}${receipt.run}, ${describeCost(receipt.cost)}`,
    `${style.dim('Commits  ')}${receipt.base.slice(0, 12)}..${receipt.head.slice(0, 12)}`,
    `${style.dim('Sandbox  ')}${receipt.isolation}`,
    ...[...receipt.caveats, ABOUT_CHECKS].map((caveat) => style.dim(caveat)),
  ].join('\n');
}
