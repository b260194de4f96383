// The names that a file declares, and the places in which a test may use them.

import path from 'node:path';
import { inlineTestItems } from './declared-tests.ts';
import type { Node, Source } from './source.ts';
import { ancestorsOf } from './source.ts';

export const IDENTIFIERS = ['', 'property_', 'shorthand_property_', 'type_', 'field_', 'package_']
  .map((kind) => `${kind}identifier`)
  .concat('shorthand_property_identifier_pattern');
const DECLARES = /_(declaration|declarator|definition|item|spec|signature|variant)$|^(class|package_clause)$/;
const TAKES_A_NAME = /(require|import|[mM]ock\w*|patch(\.object)?|spyOn|stub|method|[gs]etattr)$/;

/** The names that a file offers to others. */
export function declaredNames(source: Source): Set<string> {
  const forTests = new Set(inlineTestItems(source).map(({ id }) => id));
  const isOffered = (node: Node): boolean => {
    const { parent } = node;
    if (!parent) return false;
    const isIn = (field: string): boolean => parent.childForFieldName(field)?.id === node.id;
    const isOwnField = /^(self|this)$/.test(parent.childForFieldName('object')?.text ?? '') && !isIn('object');
    if (isOwnField && /^assignment/.test(parent.parent?.type ?? '') && !parent.previousSibling) return true;
    const declares =
      (DECLARES.test(parent.type) && (isIn('name') || isIn('property') || parent.type === 'package_clause')) ||
      (parent.type === 'assignment' && isIn('left')) ||
      parent.type === 'export_specifier' ||
      (parent.type === 'pair' && isIn('key') && /function/.test(parent.lastChild?.type ?? '')) ||
      (isIn('property') && /^(module\.)?exports\.\w+$/.test(parent.text));
    const isLocal = (outer: Node): boolean => source.language.functionTypes.includes(outer.type);
    return declares && !ancestorsOf(parent).some((outer) => isLocal(outer) || forTests.has(outer.id));
  };
  return new Set(
    source.root
      .descendantsOfType(IDENTIFIERS)
      .filter(isOffered)
      .map(({ text }) => text),
  );
}

/** The name by which other files refer to this one. */
export function moduleNameOf(file: string): string {
  const { name, dir } = path.posix.parse(file);
  return /^(index|__init__|mod)$/.test(name) ? path.posix.basename(dir) : name;
}

/** The strings that name a module or a member, as in `mock.patch("cart.total")`. */
export const stringsThatName = ({ root }: Source): Node[] =>
  root
    .descendantsOfType('string')
    .filter((node) => TAKES_A_NAME.test(node.parent?.parent?.childForFieldName('function')?.text ?? ''));
