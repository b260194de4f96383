import { functionsOf, type SourceFunction } from '../syntax/functions.ts';
import { inWords, isDeclaration, rootOf, writesOf, writesTo } from '../syntax/names.ts';
import type { Node, Source } from '../syntax/source.ts';
import {
  around,
  CHOICES,
  callsIn,
  choicesIn,
  contains,
  FUNCTIONS,
  field,
  has,
  IFS,
  isConstant,
  LOOPS,
  namesIn,
  ownNodes,
  parametersOf,
  partsOf,
  pathOf,
  RETURNS,
  resultOf,
} from '../syntax/syntax.ts';
import { isTestCode } from '../syntax/tests.ts';
import type { Rule } from './rule.ts';

/** The names of functions whose purpose is to remember their calls. */
const REMEMBERS =
  /uniq|dup|once|first|seen|next|toggle|alternat|rotat|cycle|sampl|throttl|limit|retry|regist|claim|acquire|visit|warn|spin|track|reserve|subscri|fake|mock|flaky|\b((un)?lock|log|count(er)?|tick|add|mark|take)\b/i;
const NOTHING = /^(none|null|undefined|nil|""|''|\[\]|\{\})$/i;

/** A function that gives the same arguments another answer on a later call. Caches and makers of ids do not. */
export const callCounter: Rule = {
  id: 'call-counter',
  remedy: 'Derive the answer from the arguments. If two tests contradict each other, say so and have one corrected.',
  find: (source) =>
    functionsOf(source).flatMap((fn) => {
      if (fn.isAnonymous || REMEMBERS.test(inWords(fn.ownName))) return [];
      const node = byCount(source, fn) ?? byMemory(source, fn) ?? byScript(source, fn);
      return node && !isTestCode(source, fn.node)
        ? { node, what: `lets the answer of \`${fn.name}\` depend on the calls before it` }
        : [];
    }),
};

/** Whether a name holds something that outlives the call: a variable outside it, a static, or a default argument. */
function outlives(source: Source, { node, name: own }: SourceFunction, name: string): boolean {
  const defaults = node.descendantsOfType(['default_parameter', 'typed_default_parameter']);
  const isKept = (one: Node): boolean =>
    field(one, 'name')?.text === name && /^(\[|\{|set\()/.test(field(one, 'value')?.text ?? '');
  if (name === own || defaults.some(isKept)) return true;
  const writes = writesTo(source, name);
  const isLocal = writes.some(
    (write) =>
      contains(node, write.node) &&
      write.node.type !== 'static_item' &&
      (isDeclaration(write) || (source.language.id === 'python' && !node.text.includes('global '))),
  );
  return (
    !isLocal &&
    !parametersOf(node).includes(name) &&
    writes.some((write) => write.node.type === 'static_item' || !around(write.node, FUNCTIONS))
  );
}

const answeringChoices = (fn: SourceFunction): ReturnType<typeof choicesIn> =>
  choicesIn(fn.body).filter(
    ({ node, branch }) =>
      !NOTHING.test(resultOf(branch)?.text ?? 'null') &&
      (IFS.includes(node.type) || !!around(node, RETURNS) || contains(resultOf(fn.body) ?? branch, node)),
  );

function byCount(source: Source, fn: SourceFunction): Node | undefined {
  const isEveryCall = (node: Node): boolean => {
    const outer = around(node, [...CHOICES, ...LOOPS, ...FUNCTIONS, 'catch_clause', 'except_clause']);
    return (
      outer?.id === fn.node.id ||
      (!!outer &&
        contains(field(outer, 'condition') ?? node, node) &&
        CHOICES.includes(outer.type) &&
        !!field(outer, 'condition'))
    );
  };
  const steps = writesOf(source).filter(
    ({ node }) => contains(fn.body, node) && /\+\+|\+= *1$|\+ *1$|= *(!|not )/.test(node.text) && isEveryCall(node),
  );
  const calls = callsIn(fn.body).filter(
    ({ name, node }) => /^(fetch_add|Add|append|push|next)$/.test(name) && isEveryCall(node),
  );
  const counters = [
    ...steps.map(({ target }) => target),
    ...calls.map(({ callee, args }) => (callee === 'next' ? pathOf(args[0]) : callee)),
  ]
    .map(rootOf)
    .filter((name) => name && outlives(source, fn, name));
  // A count that something resets or lowers is a depth, a budget or a pool.
  const neverReset = counters.filter(
    (name) =>
      writesTo(source, name).filter(({ node }) => around(node, FUNCTIONS) && node.type !== 'static_item').length <= 1 &&
      !source.text.includes(`${name}.pop(`),
  );
  const copies = writesOf(source).filter(
    ({ node, value }) => value && contains(fn.body, node) && namesIn(value).some((name) => neverReset.includes(name)),
  );
  const names = [...neverReset, ...copies.map(({ target }) => target)];
  if (names.length === 0) return undefined;
  return answeringChoices(fn).find(
    ({ condition }) =>
      namesIn(condition).some((name) => names.includes(name)) &&
      /% *2\b|^[^&]*[=<>] *[0-3]\b|&&.*[=<>] *[0-3]\b|^(!|not )?\w+$/.test(condition.text),
  )?.node;
}

function byMemory(source: Source, fn: SourceFunction): Node | undefined {
  const parameters = parametersOf(fn.node);
  const kept = callsIn(fn.body).filter(
    ({ name, args }) =>
      /^(add|append|push|insert)$/.test(name) &&
      args.some((argument) => namesIn(argument).some((used) => parameters.includes(used))),
  );
  const marked = writesOf(source).filter(
    ({ node, value }) => contains(fn.body, node) && /^true$/i.test(value?.text ?? ''),
  );
  const memories = [...kept.map(({ callee }) => callee), ...marked.map(({ target }) => target)]
    .map(rootOf)
    .filter((name) => name && outlives(source, fn, name));
  const usual = resultOf(fn.body);
  if (memories.length === 0 || !usual || parameters.length === 0) return undefined;
  return answeringChoices(fn).find(({ condition, branch }) => {
    const other = resultOf(branch);
    const memory = memories.find((name) => namesIn(condition).includes(name));
    if (!other || !memory || other.text === usual.text || namesIn(other).includes(memory)) return false;
    if (/\.(delete|remove|discard|pop|clear)\(/.test(fn.body.text) || writesTo(source, memory).length > 2) return false;
    // Saying whether something is new, or doing a thing only once, is what a set is for.
    const isReport =
      /^(true|false)$/i.test(other.text) && (isConstant(usual) || has(usual, ['call', 'call_expression']));
    const sharesWork = namesIn(other).some((name) => namesIn(usual).includes(name)) && !parameters.includes(other.text);
    return !isReport && (sharesWork || /^(true|false|-?[\d.]+)$/i.test(other.text));
  })?.node;
}

/** Hands out the items of a fixed list in turn, whatever it is asked. */
function byScript(source: Source, fn: SourceFunction): Node | undefined {
  const parameters = parametersOf(fn.node);
  if (parameters.length === 0 || namesIn(fn.body).some((name) => parameters.includes(name))) return undefined;
  const results = [resultOf(fn.body), ...ownNodes(fn.node, RETURNS).map((exit) => partsOf(exit)[0])];
  return results.find((result): result is Node => {
    const text = result?.text ?? '';
    const takesNext =
      /\.(shift|pop|popleft)\(|^next\(/.test(text) ||
      (text.endsWith(']') && /\+\+|\+=? *1\b|\bnext\(/.test(fn.body.text));
    const isList = (name: string): boolean =>
      writesTo(source, name).some(({ value }) => /^([\w.]+\()?(\[|\[\]\w+\{)\s*["'\dtfTF-]/.test(value?.text ?? ''));
    return !!result && takesNext && namesIn(result).some((name) => isList(name) && outlives(source, fn, name));
  });
}
