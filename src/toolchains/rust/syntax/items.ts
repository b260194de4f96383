import type { Node } from '../../shared/syntax/source.ts';
import { isComment } from '../../shared/syntax/tokens.ts';

/** The item that an attribute or a doc comment belongs to. The grammar puts them side by side. */
export function itemAfter(mark: Node): Node | null {
  let item = mark.nextNamedSibling;
  while (item && (isComment(item) || item.type === 'attribute_item')) item = item.nextNamedSibling;
  return item;
}
