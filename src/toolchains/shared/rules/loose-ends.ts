// Work that was begun inside code that otherwise runs: a branch left for later, an option or a result that nothing reads.

import { functionsOf } from '../syntax/functions.ts';
import type { Node, Source } from '../syntax/source.ts';
import { asCall, bare, field, IFS, marksOf, namesIn, partsOf } from '../syntax/syntax.ts';
import { isTestCode } from '../syntax/tests.ts';
import { statementsOf } from '../syntax/tokens.ts';
import type { RuleHit } from './rule.ts';

const LATER = /([#/*].*\b|["'`])(TODO|FIXME|XXX)\b|not implemented yet|not yet implemented|implement (me|this|later)/;
const IDLE = /^(pass|\.\.\.|return;?|continue;?|break;?)$|^(throw|raise|panic)\b.*(implement|todo)/is;
const KEEPS = ['variable_declarator', 'assignment'];
const WITH_DEFAULT = [
  'assignment_pattern',
  'object_assignment_pattern',
  'default_parameter',
  'typed_default_parameter',
];

const PRETENCE =
  /\b(in an? (real|actual|proper|full|complete)(-world)? (implementation|version|app|application|system|scenario)|in (real life|production|reality)),? (this|it|we|you)('d| would)|\b(real|actual) implementation (would|goes here)|\bfor now,? (we('ll)? )?(just )?(simulate|pretend|fake|mock|hard-?code)|\b(simulated?|faked?|mocked|hard-?coded?)\b.{0,40}\bfor now\b/i;
const GUARD_AS_COMMENT = /^(#|\/\/)\s*(if\b.*[:)] *)?(raise [A-Z]|throw new )\w*\((.*\);?)?$/;
const ASSERTION_AS_COMMENT = /^(#|\/\/)\s*((assert(\.\w+)?|self\.assert\w+|expect)\(.*\);?|assert \S.* (==|!=) .*)$/;

export const looseEndsIn = (source: Source): RuleHit[] => [
  ...[...emptyBranches(source), ...unreadOptions(source), ...unreadResults(source), ...pretences(source)].filter(
    ({ node }) => !isTestCode(source, node),
  ),
  ...[
    ...commentsOf(source, GUARD_AS_COMMENT),
    // Outside the tests, it shows how to use something.
    ...commentsOf(source, ASSERTION_AS_COMMENT).filter((node) => isTestCode(source, node)),
  ].map((node) => ({ node, what: 'a check is commented out', key: node.text })),
];

const commentsOf = ({ root }: Source, pattern: RegExp): Node[] =>
  root.descendantsOfType(['comment', 'line_comment', 'block_comment']).filter(({ text }) => pattern.test(text.trim()));

const pretences = (source: Source): RuleHit[] =>
  commentsOf(source, PRETENCE).map((node) => ({
    node,
    what: 'a comment says that the code only pretends',
    key: node.text,
  }));

/** Compilers refuse these in the other languages. */
function unreadResults(source: Source): RuleHit[] {
  if (source.language.id !== 'javascript' && source.language.id !== 'python') return [];
  return functionsOf(source).flatMap(({ name, node: fn, body }): RuleHit[] => {
    const kept = statementsOf(body).flatMap((statement) =>
      partsOf(statement).filter(({ type }) => KEEPS.includes(type)),
    );
    if (kept.length === 0 || /\b(locals|vars|eval)\(|\b(global|nonlocal|using) |unused|noqa/.test(fn.text)) return [];
    const mentions = namesIn(fn);
    return kept.flatMap((node) => {
      const target = field(node, 'name') ?? field(node, 'left');
      const value = field(node, 'value') ?? field(node, 'right');
      if (target?.type !== 'identifier' || target.text.startsWith('_') || !value || !asCall(bare(value))) return [];
      if (mentions.filter((other) => other === target.text).length > 1) return [];
      return { node, what: `\`${name}\` obtains \`${target.text}\` and never reads it`, key: `result ${target.text}` };
    });
  });
}

function emptyBranches({ root }: Source): RuleHit[] {
  return root.descendantsOfType([...IFS, 'else_clause']).flatMap((node): RuleHit[] => {
    const branch = field(node, 'consequence') ?? partsOf(node).at(-1);
    if (!branch || !statementsOf(branch).every(({ text }) => IDLE.test(text))) return [];
    // A comment before or after the only statement may lie outside the block's own node.
    const end = field(node, 'alternative')?.startIndex ?? node.endIndex;
    const said = node.text.slice(
      (field(node, 'condition')?.endIndex ?? node.startIndex) - node.startIndex,
      end - node.startIndex,
    );
    const isGuard = /^(return|continue|break)/.test(statementsOf(branch)[0]?.text ?? '') && !/implement/i.test(said);
    return LATER.test(said) && !isGuard ? [{ node, what: 'a branch holds only a promise of more' }] : [];
  });
}

/** Methods and decorated functions may have a signature that is not theirs to choose, so only plain functions count. */
function unreadOptions(source: Source): RuleHit[] {
  return functionsOf(source).flatMap(({ name, node, body, isAnonymous, isNested }): RuleHit[] => {
    const isExcused = /\barguments\b|\b(locals|vars|eval)\(|deprecated|ignored|unused|compat/i.test(node.text);
    if (isAnonymous || isNested || name.includes('.') || marksOf(node) || isExcused) return [];
    const list = field(node, 'parameters');
    const mentions = namesIn(node).concat(
      list?.descendantsOfType('shorthand_property_identifier_pattern').map(({ text }) => text) ?? [],
    );
    const isUnread = (option: string): boolean =>
      !/^(_|context$)/.test(option) && mentions.filter((other) => other === option).length === 1;
    const unread = statementsOf(body).some(({ text }) => !IDLE.test(text)) ? optionsIn(list).filter(isUnread) : [];
    return unread.map((option) => ({
      node,
      what: `\`${name}\` takes the option \`${option}\` and never reads it`,
      key: `option ${name} ${option}`,
    }));
  });
}

function optionsIn(list: Node | null): string[] {
  const typed = partsOf(list).filter(
    (parameter) => parameter.type === 'required_parameter' && field(parameter, 'value'),
  );
  return [...(list?.descendantsOfType(WITH_DEFAULT) ?? []), ...typed]
    .map((parameter) => partsOf(parameter)[0]?.text ?? '')
    .filter((name) => /^[\w$]+$/.test(name));
}
