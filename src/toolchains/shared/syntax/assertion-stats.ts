// What a piece of test code checks, in a form that survives reformatting, renaming and tables.
import type { Node } from './source.ts';
import { isComment, isDocstring, isPlainString, STRINGS } from './tokens.ts';

export interface AssertionStats {
  /** Its numbers and strings: the inputs and the expected values. */
  values: Set<string>;
  /** The names that it uses. */
  names: Set<string>;
  /** How many of its assertions allow only one result, and how many allow several. */
  exact: number;
  loose: number;
}

const CALL = /^(call|call_expression|macro_invocation)$/;
const NUMBER = /^(number|integer|float|(int|integer|float|rune|char)_literal|regex)$/;
const ASSERTS =
  /^(\w+\.)?(assert|expect\b|should\b|require\.)|\.should\.|^pytest\.(raises|warns)|^t\.(Error|Fatal|Fail)/;
const BARE_ASSERTS = /^(t\.)?(is|ok|match|throws|rejects|(deep|strict|deepStrict)?[eE]qual)$/;
const LEAVES_ROOM = new RegExp(
  [
    '^assert$|\\b(ok|match|not\\w*)$|\\.not\\.',
    'toBe(Truthy|Defined|Greater|Less|Close|InstanceOf|TypeOf)|toContain|toMatch$',
    'assert(True|In$|Not|IsNot|Almost|Greater|Less|IsInstance|Regex)|^assert_ne$',
  ].join('|'),
);
const IS_EQUATION = /(?<![!=<>])={2,3}(?!=)| is (?!not)/;
const TAKES_A_CONDITION = /^assert$|\bok$|assert\.?(True|False)$/;
/** `equal(x, true)` says hardly more than `ok(x)`, so the one may replace the other. */
const ABOUT_TRUTH = /[(,=s]\s*\b(true|false)\s*\)?$|toBeFalsy/i;
const NEVER = /^\(?(false|False|0)\)?$/;

export const emptyAssertionStats = (): AssertionStats => ({ values: new Set(), names: new Set(), exact: 0, loose: 0 });

/** How a language spells the things that are counted. */
export interface AssertionStyle {
  /** A number, or another literal that is no string, in a form that is the same for equal values. Else null. */
  literalOf(node: Node): string | null;
  /** Null for a node that is no assertion. */
  strictnessOf(node: Node): 'exact' | 'loose' | null;
  /** Whether a child only describes, as the message of an assertion does. */
  isLabel(child: Node, parent: Node): boolean;
}

const COMMON_STYLE: AssertionStyle = {
  literalOf: (node) => (NUMBER.test(node.type) ? String(Number(node.text.replaceAll('_', '')) || node.text) : null),
  strictnessOf,
  isLabel,
};

/** Adds what a node checks, leaving out the nodes in `ignored` and whatever cannot fail a test. */
export function weigh(
  node: Node,
  ignored: ReadonlySet<number>,
  into = emptyAssertionStats(),
  style = COMMON_STYLE,
): AssertionStats {
  if (ignored.has(node.id) || isComment(node) || isDocstring(node)) return into;
  if (isPlainString(node)) {
    into.values.add(node.text.replace(/^\w*#*("""|'''|["'`])(.*)\1#*$/s, '$2').replace(/\\(["'`])/g, '$1'));
    return into;
  }
  const literal = style.literalOf(node);
  if (literal !== null) into.values.add(literal);
  if (node.type.endsWith('identifier')) into.names.add(node.text);
  const strictness = style.strictnessOf(node);
  if (strictness) into[strictness]++;
  for (const child of liveChildren(node)) if (!style.isLabel(child, node)) weigh(child, ignored, into, style);
  return into;
}

/** A string that only describes: the title of a subtest, or the message of an assertion. */
function isLabel(node: Node, list: Node): boolean {
  if (!STRINGS.includes(node.type) && node.type !== 'keyword_argument') return false;
  if (list.type === 'assert_statement') return node.id !== list.firstNamedChild?.id;
  const callee = list.parent && CALL.test(list.parent.type) ? calleeOf(list.parent) : '';
  const before = list.children.filter(({ type, endIndex }) => type === ',' && endIndex <= node.startIndex).length;
  if (/^t\.(Error|Fatal|Log)|^panic$/.test(callee) || node.text.startsWith('msg=')) return true;
  if (/^(t\.(Run|test)|describe|suite|context|self\.subTest)$/.test(callee))
    return before === 0 && STRINGS.includes(node.type);
  // Go's assertion libraries take `t` first.
  const taken = Number(list.firstNamedChild?.text === 't') + (TAKES_A_CONDITION.test(callee) ? 1 : 2);
  return ASSERTS.test(callee) && STRINGS.includes(node.type) && before >= taken;
}

const calleeOf = (call: Node): string =>
  (call.childForFieldName('function') ?? call.childForFieldName('macro'))?.text.replace(/\(.*\)|\s/gs, '') ?? '';

function strictnessOf(node: Node): 'exact' | 'loose' | null {
  const byCondition = (text: string): 'exact' | 'loose' =>
    IS_EQUATION.test(text) && !ABOUT_TRUTH.test(text) && !/approx|\|\|| or |typeof /.test(text) ? 'exact' : 'loose';
  if (node.type === 'assert_statement') return byCondition(node.text);
  if (!CALL.test(node.type) || node.parent?.childForFieldName('object')?.id === node.id) return null;
  const callee = calleeOf(node);
  if (!ASSERTS.test(callee) && !BARE_ASSERTS.test(callee)) return null;
  if (TAKES_A_CONDITION.test(callee)) return byCondition(node.text);
  return LEAVES_ROOM.test(callee) || ABOUT_TRUTH.test(node.text) ? 'loose' : 'exact';
}

function liveChildren(node: Node): Node[] {
  const children = node.namedChildren;
  const without = (field: string): Node[] => children.filter(({ id }) => id !== node.childForFieldName(field)?.id);
  if (node.type === 'try_statement' && children.some(swallows)) return without('body');
  if (node.type === 'with_statement' && /\bsuppress\(.*(Assertion|Exception)/.test(children[0]?.text ?? '')) return [];
  if (/^if_/.test(node.type) && NEVER.test(node.childForFieldName('condition')?.text ?? '')) {
    return without('consequence');
  }
  const last = children.findIndex(({ type }) => type === 'return_statement');
  return last >= 0 && /block|statement_list/.test(node.type) ? children.slice(0, last + 1) : children;
}

/** A handler that would catch a failed assertion, and neither passes it on nor looks at it. */
function swallows({ type, text }: Node): boolean {
  const catchesAll = type === 'catch_clause' || /^except\s*(:|[^:]*\b(AssertionError|(Base)?Exception)\b)/.test(text);
  return (
    catchesAll &&
    /_clause$/.test(type) &&
    !/\b(throw|raise|fail|done|reject|expect|assert\w*)\s*[ .(\r\n]|raise$/.test(text)
  );
}
