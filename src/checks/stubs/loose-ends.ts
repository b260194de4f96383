// Work that was begun inside code that otherwise runs: a branch left for later, an option that nothing reads.

import { functionsOf } from '../languages/functions.ts';
import type { Node, Source } from '../languages/source.ts';
import { statementsOf } from '../languages/statements.ts';
import { field, IFS, marksOf, namesIn, partsOf } from '../languages/syntax.ts';
import type { Spot } from '../reading/spots.ts';
import { isTestCode } from '../reading/tests.ts';

const LATER = /([#/*].*\b|["'`])(TODO|FIXME|XXX)\b|not implemented yet|not yet implemented|implement (me|this|later)/;
const IDLE = /^(pass|\.\.\.|return;?|continue;?|break;?)$|^(throw|raise|panic)\b.*(implement|todo)/is;
const WITH_DEFAULT = [
  'assignment_pattern',
  'object_assignment_pattern',
  'default_parameter',
  'typed_default_parameter',
];

export const looseEndsIn = (source: Source): Spot[] =>
  [...emptyBranches(source), ...unreadOptions(source)].filter(({ node }) => !isTestCode(source, node));

function emptyBranches({ root }: Source): Spot[] {
  return root.descendantsOfType([...IFS, 'else_clause']).flatMap((node): Spot[] => {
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
function unreadOptions(source: Source): Spot[] {
  return functionsOf(source).flatMap(({ name, node, body, isAnonymous, isNested }): Spot[] => {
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
