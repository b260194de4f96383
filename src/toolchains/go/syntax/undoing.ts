// Go has no conditional expression. So to undo a part of a condition or a statement, a switch chooses an edited copy of it.
import type { Wrap } from '../../mutation.ts';
import { wrapping } from '../../shared/mutation/wraps.ts';
import { ancestorsOf, type Node, type Source } from '../../shared/syntax/source.ts';
import { spliced } from '../../shared/syntax/splice.ts';
import { callsIn, field, has } from '../../shared/syntax/syntax.ts';
import { standsAlone } from './shapes.ts';

const COPIED = /^(expression|assignment|inc|dec|send|go|defer|return)_statement$/;
const WITHOUT_EFFECT =
  /^(len|cap|min|max|make|new|string|byte|rune|u?int\d*|float\d+|(strings|bytes|strconv|math|unicode|utf8|path)\.\w+|filepath\.(Join|Base|Dir|Ext|Clean)|fmt\.(Sprint\w*|Errorf)|time\.Duration)$/;

/** Null where no copy can stand: in a header, in a constant, or outside any function. */
export function undoing(node: Node, old: string, isOn: string, source: Source): Wrap | null {
  const host = [node, ...ancestorsOf(node)].find(
    (one) => isCondition(one) || /_(statement|declaration|case)$/.test(one.type),
  );
  const copy = host && copyOf(host, node, old, source);
  if (!host || !copy) return null;
  if (isCondition(host)) return wrapping(host, `(${isOn} && bool(${copy}) || !${isOn} && bool(`, '))');
  if (!standsAlone(host)) return null;
  if (COPIED.test(host.type)) return wrapping(host, `if ${isOn} { ${copy} } else { `, ' }');
  // The declaration must run to declare its names. A call that ran twice could fail a test all by itself.
  const canRepeat = callsIn(host).every(({ callee }) => WITHOUT_EFFECT.test(callee)) && !host.text.includes('<-');
  const left = field(host, 'left')?.descendantsOfType('identifier') ?? [];
  const readsOwnName = field(host, 'right')
    ?.descendantsOfType('identifier')
    .some((name) => left.some(({ text }) => text === name.text));
  if (host.type !== 'short_var_declaration' || !canRepeat || readsOwnName) return null;
  return wrapping(host, '', `; if ${isOn} { ${copy.replace(':=', '=')} }`);
}

function isCondition(node: Node): boolean {
  const { parent } = node;
  if (parent?.type === 'for_statement') return !/^(block|\w+_clause)$/.test(node.type);
  const list = parent?.parent;
  if (list?.type === 'expression_case' && parent?.type === 'expression_list') return !field(list.parent, 'value');
  return field(parent, 'condition')?.id === node.id;
}

/** The host on one line, with `old` for the node. Null if its line breaks mean something. */
function copyOf(host: Node, node: Node, old: string, { text }: Source): string | null {
  const hasLongString = host.descendantsOfType('raw_string_literal').some((one) => one.text.includes('\n'));
  if (hasLongString || old.includes('\n') || has(host, ['func_literal', 'field_declaration'])) return null;
  const isOutside = (one: Node): boolean => one.endIndex <= node.startIndex || one.startIndex >= node.endIndex;
  const edits = [node, ...host.descendantsOfType('comment').filter(isOutside)].map((one) => ({
    start: one.startIndex - host.startIndex,
    end: one.endIndex - host.startIndex,
    text: one === node ? old : ' ',
  }));
  return spliced(text.slice(host.startIndex, host.endIndex), edits).replace(/\s*\n\s*/g, ' ');
}
