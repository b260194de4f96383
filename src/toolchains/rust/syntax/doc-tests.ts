// The examples in doc comments, which rustdoc runs as tests.
import type { Doc, Example } from '../../language.ts';
import { ancestorsOf, type Node, type Source } from '../../shared/syntax/source.ts';
import { field } from '../../shared/syntax/syntax.ts';
import { commentsIn } from '../../shared/syntax/tokens.ts';
import { itemAfter } from './items.ts';

const OUTER = /^(\/\/\/(?!\/)|\/\*\*)/;
const INNER = /^\/[/*]!/;

export function docsIn({ root, text }: Source): Doc[] {
  const runs: Node[][] = [];
  for (const comment of commentsIn(root).filter((node) => OUTER.test(node.text) || INNER.test(node.text))) {
    const last = runs.at(-1)?.at(-1);
    const goesOn =
      last?.id === comment.previousSibling?.id && INNER.test(last?.text ?? '') === INNER.test(comment.text);
    if (last && goesOn) runs.at(-1)?.push(comment);
    else runs.push([comment]);
  }
  return runs.flatMap(([first, ...rest]) =>
    first ? { owner: ownerOf(first), text: text.slice(first.startIndex, (rest.at(-1) ?? first).endIndex) } : [],
  );
}

/** As in `#![doc = include_str!("../README.md")]`. */
export const includedIn = ({ root }: Source): { owner: string; path: string }[] =>
  root.descendantsOfType(['attribute_item', 'inner_attribute_item']).flatMap((attribute) => {
    const path = /\bdoc\s*=\s*include_str!\(\s*"([^"]+)"/.exec(attribute.text)?.[1];
    return path ? { owner: ownerOf(attribute), path } : [];
  });

function ownerOf(doc: Node): string {
  const item = OUTER.test(doc.text) || doc.type === 'attribute_item' ? itemAfter(doc) : null;
  const nameOf = (node: Node): string[] =>
    (node.type === 'impl_item' ? ['trait', 'type'] : ['name']).flatMap((name) => field(node, name)?.text ?? []);
  return [...ancestorsOf(doc).toReversed(), ...(item ? [item] : [])].flatMap(nameOf).join(' ');
}

/** A block with any other word after its fence is in another language, or is not run. */
const RUNS = /^(rust|should_panic|compile_fail|test_harness|standalone_crate|edition\d+|ignore-.+|E\d+)$/;

export function examplesIn(doc: string): Example[] {
  const text = doc.replace(/^[ \t]*(\/\/[/!]|\*(?= |$))/gm, '');
  return [...text.matchAll(/^[ \t]*(`{3,}|~{3,})(.*)\r?\n([\s\S]*?)^[ \t]*\1/gm)].flatMap(
    ([, , info = '', body = '']) => {
      const flags = info.split(/[\s,]+/).filter(Boolean);
      if (!flags.every((flag) => RUNS.test(flag))) return [];
      // A line that starts with `#` is hidden from readers, and still runs.
      const code = body.replace(/^[ \t]*#(?=\s)|(^|\s)\/\/.*/gm, '').replace(/^[ \t]*use\s[^;]*;/gm, '');
      const expectations = flags.filter((flag) => /^(should_panic|compile_fail)$/.test(flag));
      return {
        code: [...expectations, code].join(' '),
        checks: [...expectations, ...(code.match(/\bassert\w*![^;]*/g) ?? [])],
      };
    },
  );
}
