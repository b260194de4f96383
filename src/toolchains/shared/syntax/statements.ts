import type { Node } from './source.ts';
import { isComment, isDocstring } from './tokens.ts';

/** The statements of a block or a file, without comments and docstrings. Anything else is its own only statement. */
export function statementsOf(body: Node): Node[] {
  if (!/^(statement_block|block|statement_list|program|module|source_file)$/.test(body.type)) return [body];
  return body.namedChildren
    .flatMap((child) => (child.type === 'statement_list' ? child.namedChildren : child))
    .filter((child) => !isComment(child) && !isDocstring(child));
}
