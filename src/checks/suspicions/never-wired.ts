import type { Node, Source } from '../languages/source.ts';
import { wordsOf } from '../reading/change.ts';
import { field } from '../reading/syntax.ts';
import { isForTests } from '../reading/tests.ts';
import type { Rule } from './rule.ts';

const GATHERS_EXPORTS = /(^|\/)(index\.\w+|__init__\.py|api\.py)$/;

/** Code imports a new function and never uses it, so the function's own tests say nothing about the product. */
export const neverWired: Rule = {
  id: 'never-wired',
  remedy: 'Use it and test the caller, or remove the import.',
  find(source, { subjects }) {
    if (isForTests(source.file) || GATHERS_EXPORTS.test(source.file)) return [];
    // A module may be named after its function, so the name can stand twice in its import.
    const imports = importsOf(source)
      .map(({ text }) => text)
      .join('\n');
    return importedNames(source)
      .filter(({ text }) => subjects.has(text) && timesIn(source.text, text) === timesIn(imports, text))
      .map((node) => ({ node, what: `imports \`${node.text}\` and never uses it`, key: `unused ${node.text}` }));
  },
};

function importsOf({ root, family }: Source): Node[] {
  if (family === 'python')
    return root.descendantsOfType('import_from_statement').filter(({ text }) => !/\bas\b/.test(text));
  const required = root
    .descendantsOfType('variable_declarator')
    .filter((node) => field(node, 'value')?.text.startsWith('require('));
  return [...root.descendantsOfType('import_statement'), ...required].filter(
    ({ text }) => !/\bas\b|\w\s*:\s*\w.*=/.test(text),
  );
}

const timesIn = (text: string, name: string): number => wordsOf(text).filter((word) => word === name).length;

function importedNames(source: Source): Node[] {
  return importsOf(source)
    .flatMap((node) =>
      source.family === 'python' || node.type === 'variable_declarator' ? node.childrenForFieldName('name') : [node],
    )
    .flatMap((node) => node.descendantsOfType(['identifier', 'shorthand_property_identifier_pattern']));
}
