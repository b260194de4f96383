import globals from 'globals';
import type { Node, Source } from '../syntax/source.ts';
import { field } from '../syntax/syntax.ts';
import type { Rule } from './rule.ts';

const { builtin, node: nodeJs, browser, serviceworker, webextensions, jest, vitest, mocha, jasmine, qunit } = globals;
const JAVASCRIPT = new Set(
  [builtin, nodeJs, browser, serviceworker, webextensions, jest, vitest, mocha, jasmine, qunit].flatMap(Object.keys),
);

const PYTHON = new Set(
  `abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex
  copyright credits delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr
  globals hasattr hash help hex id input int isinstance issubclass iter len license list locals map max
  memoryview min next object oct open ord pow print property quit range repr reversed round set setattr slice
  sorted staticmethod str sum super tuple type vars zip`.split(/\s+/),
);

/** Python's exceptions, what bundlers and other runtimes define, and `await (…)`, which the grammar takes for a call. */
const ALSO_KNOWN =
  /^(__\w+|arguments|await|Bun|Deno|cy|Cypress|reveal_type|\w*(Error|Exception|Warning|Exit|Interrupt|Iteration|ExceptionGroup)|NotImplemented|Ellipsis)$/;

/** The file gets names from elsewhere, or means to miss one. */
const IS_OPEN =
  /import \*\s*$|\/\*\s*globals?\s|\b(globals\(\)|exec\(|eval\(|globalThis\b|global\.|builtins\b|ReferenceError|NameError)/m;

const ONLY_READS =
  /^(call(_expression)?|new_expression|argument(s|_list)|binary_(expression|operator)|(comparison|boolean)_operator|return_statement|member_expression|attribute|subscript(_expression)?|template_substitution|interpolation|await(_expression)?)$/;

/** A name that is used and never defined: a line that no test reaches, or a test that expects any error at all. */
export const undefinedName: Rule = {
  id: 'undefined-name',
  remedy: 'Define it, import it or correct its spelling, and test that line.',
  find(source, { isLinted }) {
    if (isLinted || !isSelfContained(source)) return [];
    const known = source.language.id === 'python' ? PYTHON : JAVASCRIPT;
    const names = source.root.descendantsOfType(['identifier', 'shorthand_property_identifier_pattern']);
    const candidates = names.filter(({ text }) => !known.has(text) && !ALSO_KNOWN.test(text));
    const defined = new Set(
      candidates.filter((name) => !ONLY_READS.test(name.parent?.type ?? '')).map(({ text }) => text),
    );
    const missing = new Map(
      candidates
        .filter((name) => !defined.has(name.text) && !isMember(name))
        .reverse()
        .map((name) => [name.text, name]),
    );
    return [...missing].map(([name, node]) => ({
      node,
      what: `uses \`${name}\`, which nothing defines`,
      key: `undefined ${name}`,
    }));
  },
};

/** A browser's plain script shares its names with others, and compilers check the remaining languages. */
function isSelfContained({ language, grammar, text, root }: Source): boolean {
  const isModule = grammar === 'tree-sitter-javascript' && /^\s*(import|export)\b|\brequire\(|\bexports\b/m.test(text);
  return (language.id === 'python' || isModule) && !root.hasError && !IS_OPEN.test(text);
}

const isMember = (name: Node): boolean => field(name.parent, 'attribute')?.id === name.id;
