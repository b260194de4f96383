import type { Node } from '../syntax/source.ts';

const wordsIn = (code: string): string[] => code.match(/\w+|&&|\S/g) ?? [];

/**
 * Whether an expression probably has the type that it had as `old`, and calls the same functions in the same way.
 * If not, undoing it would cost a compile and show nothing. `conversion` matches the words that change a type.
 */
export function keepsItsType(node: Node, old: string, conversion: RegExp): boolean {
  const added = wordsIn(node.text);
  for (const word of wordsIn(old)) if (added.includes(word)) added.splice(added.indexOf(word), 1);
  if (added.some((word) => conversion.test(word))) return false;
  const list = node.childForFieldName('arguments') ?? node.childForFieldName('body');
  const callee = list && wordsIn(node.text.slice(0, list.startIndex + 1 - node.startIndex)).join('');
  const gainedArgument = callee && wordsIn(old).join('').startsWith(callee) && !added.includes('.');
  return !gainedArgument && !(list && added.filter((word) => word === ',').length > 0 && !added.includes('('));
}
