import { functionsOf, type SourceFunction } from '../syntax/functions.ts';
import type { Node, Source } from '../syntax/source.ts';
import { asOperation, bare, field, has, ownNodes, partsOf, RETURNS, resultOf } from '../syntax/syntax.ts';
import { isTestCode } from '../syntax/tests.ts';
import type { Rule } from './rule.ts';

const SAYS_EQUAL = /(^|\.)(__eq__|eq|equals|isEqual|Equals?|asymmetricMatch)$/;
const ANY_OF_A_KIND = /^isinstance\(\w+, *\(?(str|int|float|list|dict|object)\b[^)]*\)+$/;
const SAYS_UNEQUAL = /(^|\.)(__ne__|ne)$/;

/** Tests may have such a thing, as a wildcard for a part of what they expect. */
export const equalsAnything: Rule = {
  id: 'equals-anything',
  remedy: 'Compare the values, or return a plain one.',
  find: (source) =>
    functionsOf(source)
      .filter((fn) => {
        const answer = SAYS_EQUAL.test(fn.name) ? 'true' : SAYS_UNEQUAL.test(fn.name) ? 'false' : null;
        return answer && alwaysGives(fn, answer) && !isTestCode(source, fn.node) && !hasOneValue(source, fn);
      })
      .map(({ node, name }) => ({ node, what: `makes a value equal to anything, in \`${name}\`` })),
};

function alwaysGives({ node, body }: SourceFunction, answer: string): boolean {
  const last = resultOf(body);
  const results = [last, ...ownNodes(node, RETURNS).map((exit) => partsOf(exit)[0] ?? null)];
  const is = (result: Node | null): boolean => {
    const either = result && asOperation(bare(result));
    if (either && answer === 'true' && /^(\|\||or)$/.test(either.operator)) return is(either.left) || is(either.right);
    return result?.text.toLowerCase() === answer || (answer === 'true' && ANY_OF_A_KIND.test(result?.text ?? ''));
  };
  return results.every(is) && !has(body, ['raise_statement', 'throw_statement']);
}

/** All values of a type without fields are rightly equal. */
function hasOneValue({ root }: Source, { name, node }: SourceFunction): boolean {
  const type = name.split('.').at(-2);
  const declaration = root
    .descendantsOfType(['struct_item', 'type_spec'])
    .find((item) => field(item, 'name')?.text === type);
  const isWithOwnKind = new RegExp(`\\b(Self|${type?.replace(/\W/g, '')})\\b`).test(
    field(node, 'parameters')?.text ?? '',
  );
  return !!declaration && isWithOwnKind && !/[({]\s*(?!\s|[)}]|PhantomData|\(\))/.test(declaration.text);
}
