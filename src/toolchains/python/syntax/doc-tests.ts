// The examples in docstrings, which doctest runs as tests.
import type { Doc, Example } from '../../language.ts';
import { ancestorsOf, type Source } from '../../shared/syntax/source.ts';
import { field } from '../../shared/syntax/syntax.ts';
import { isDocstring } from '../../shared/syntax/tokens.ts';

export const docsIn = ({ root }: Source): Doc[] =>
  root
    .descendantsOfType('expression_statement')
    .filter(isDocstring)
    .map((node) => {
      const names = ancestorsOf(node).flatMap((outer) => field(outer, 'name')?.text ?? []);
      return { owner: names.reverse().join(' '), text: node.text };
    });

/** An example is a statement after `>>>`, and what it prints. A blank line or the next statement ends it. */
export function examplesIn(doc: string): Example[] {
  const [, ...parts] = doc.replace(/("""|''')$/, '').split(/^[ \t]*(?:[rRuU]?(?:"""|'''))?>>>/m);
  return parts.flatMap((part) => {
    const [code = ''] = part.trimEnd().split(/\n[ \t\r]*\n/);
    if (/doctest:.*\+SKIP|^\s*(import|from) /.test(code)) return [];
    const statesResult = /\n(?![ \t]*\.\.\.)/.test(code) || /^\s*assert\b/.test(code);
    return { code, checks: statesResult ? [code] : [] };
  });
}
