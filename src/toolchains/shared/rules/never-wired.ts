import { functionsOf } from '../syntax/functions.ts';
import { importsOf } from '../syntax/names.ts';
import type { Node, Source } from '../syntax/source.ts';
import { isForTests } from '../syntax/tests.ts';
import { wordsOf } from '../syntax/tokens.ts';
import type { Rule } from './rule.ts';

const GATHERS_EXPORTS = /(^|\/)(index\.\w+|__init__\.py|api\.py)$/;

/** Code imports a new function and never uses it, so the function's own tests say nothing about the product. */
export const neverWired: Rule = {
  id: 'never-wired',
  remedy: 'Use it and test the caller, or remove the import.',
  find(source, { changedNames }) {
    if (isForTests(source.file) || GATHERS_EXPORTS.test(source.file)) return [];
    // A module may be named after its function, so the name can stand twice in its import.
    return [...importsOf(source)]
      .filter(([name, { node }]) => changedNames.has(name) && timesIn(source.text, name) === timesIn(node.text, name))
      .filter(([name, { node }]) => !passesOn(source, name, node))
      .map(([name, { node }]) => ({ node, what: `imports \`${name}\` and never uses it`, key: `unused ${name}` }));
  },
};

/** Python exports whatever it imports, and has two ways of saying that this is meant. */
const passesOn = (source: Source, name: string, node: Node): boolean =>
  source.language.id === 'python' &&
  (functionsOf(source).length === 0 ||
    node.text.includes(`${name} as ${name}`) ||
    /# *noqa/.test(node.text + source.text.slice(node.endIndex).split('\n', 1)));

const timesIn = (text: string, name: string): number => wordsOf(text).filter((word) => word === name).length;
